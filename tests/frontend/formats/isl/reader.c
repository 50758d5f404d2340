/* Reads records "kind text", each ended by a NUL, and prints one line for each: what isl makes of it, or "error".
   A set, a map or "yaml" is printed again. A "tree" must also survive code generation, and is printed as a flat map. */
#define _POSIX_C_SOURCE 200809L
#include <isl/ast_build.h>
#include <isl/ctx.h>
#include <isl/options.h>
#include <isl/schedule.h>
#include <isl/union_map.h>
#include <isl/union_set.h>
#include <stdio.h>
#include <string.h>

static char *flattened(isl_ctx *context, isl_schedule *tree) {
  if (!isl_ast_build_node_from_schedule(isl_ast_build_alloc(context), isl_schedule_copy(tree))) return NULL;
  return isl_union_map_to_str(isl_union_map_intersect_domain(isl_schedule_get_map(tree), isl_schedule_get_domain(tree)));
}

static char *answer(isl_ctx *context, const char *kind, const char *text) {
  if (!strcmp(kind, "set")) return isl_union_set_to_str(isl_union_set_read_from_str(context, text));
  if (!strcmp(kind, "map")) return isl_union_map_to_str(isl_union_map_read_from_str(context, text));
  isl_schedule *tree = isl_schedule_read_from_str(context, text);
  if (!tree) return NULL;
  if (!strcmp(kind, "yaml")) return isl_schedule_to_str(tree);
  return flattened(context, tree);
}

int main(void) {
  isl_ctx *context = isl_ctx_alloc();
  isl_options_set_on_error(context, ISL_ON_ERROR_CONTINUE);
  char *record = NULL;
  size_t capacity = 0;
  while (getdelim(&record, &capacity, '\0', stdin) > 0) {
    char *text = strchr(record, ' ');
    *text++ = '\0';
    const char *result = answer(context, record, text);
    puts(result ? result : "error");
    fflush(stdout);
  }
  return 0;
}
