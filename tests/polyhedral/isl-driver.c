/* Reads lines "operation <tab> map [<tab> map]" and prints isl's result for each, or "gave up" past a work limit. */
#define _POSIX_C_SOURCE 200809L
#include <isl/ctx.h>
#include <isl/map.h>
#include <isl/options.h>
#include <isl/set.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static isl_map *compute(const char *operation, isl_map *a, isl_map *b) {
  if (!strcmp(operation, "intersect")) return isl_map_intersect(a, b);
  if (!strcmp(operation, "subtract")) return isl_map_subtract(a, b);
  if (!strcmp(operation, "compose")) return isl_map_apply_range(a, b);
  isl_map_free(b);
  if (!strcmp(operation, "lexmin")) return isl_map_lexmin(a);
  if (!strcmp(operation, "lexmax")) return isl_map_lexmax(a);
  if (!strcmp(operation, "domain")) return isl_map_from_domain(isl_map_domain(a));
  if (!strcmp(operation, "deltas")) return isl_map_from_domain(isl_map_deltas(a));
  return a;
}

int main(void) {
  isl_ctx *context = isl_ctx_alloc();
  isl_options_set_on_error(context, ISL_ON_ERROR_CONTINUE);
  isl_ctx_set_max_operations(context, 100000);
  char *line = NULL;
  size_t capacity = 0;
  while (getline(&line, &capacity, stdin) > 0) {
    isl_ctx_reset_operations(context);
    isl_ctx_reset_error(context);
    const char *operation = strtok(line, "\t\n");
    isl_map *a = isl_map_read_from_str(context, strtok(NULL, "\t\n"));
    const char *second = strtok(NULL, "\t\n");
    isl_map *b = second ? isl_map_read_from_str(context, second) : NULL;
    char *text = NULL;
    if (!strcmp(operation, "empty") || !strcmp(operation, "equal")) {
      isl_bool answer = second ? isl_map_is_equal(a, b) : isl_map_is_empty(a);
      if (answer != isl_bool_error) text = strdup(answer ? "true" : "false");
      isl_map_free(b);
    } else {
      a = compute(operation, a, b);
      text = isl_map_to_str(a);
    }
    puts(isl_ctx_last_error(context) == isl_error_quota ? "gave up" : text ? text : "error");
    free(text);
    isl_map_free(a);
  }
  free(line);
  isl_ctx_free(context);
  return 0;
}
