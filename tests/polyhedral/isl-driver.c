/* Reads lines "operation <tab> map [<tab> map]" and prints isl's result for each, or "gave up" past a work limit. */
#define _POSIX_C_SOURCE 200809L
#include <isl/ctx.h>
#include <isl/map.h>
#include <isl/options.h>
#include <isl/set.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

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

static const char *answer(char *line) {
  isl_ctx *context = isl_ctx_alloc();
  isl_options_set_on_error(context, ISL_ON_ERROR_CONTINUE);
  isl_ctx_set_max_operations(context, 100000);
  const char *operation = strtok(line, "\t\n");
  isl_map *a = isl_map_read_from_str(context, strtok(NULL, "\t\n"));
  const char *second = strtok(NULL, "\t\n");
  isl_map *b = second ? isl_map_read_from_str(context, second) : NULL;
  const char *text;
  if (!strcmp(operation, "empty") || !strcmp(operation, "equal")) {
    isl_bool holds = second ? isl_map_is_equal(a, b) : isl_map_is_empty(a);
    text = holds == isl_bool_error ? NULL : holds ? "true" : "false";
  } else {
    text = isl_map_to_str(compute(operation, a, b));
  }
  return isl_ctx_last_error(context) == isl_error_quota ? "gave up" : text ? text : "error";
}

/* Each question gets its own process, so one that makes isl abort or hang costs only its own answer. */
int main(void) {
  char *line = NULL;
  size_t capacity = 0;
  while (getline(&line, &capacity, stdin) > 0) {
    pid_t child = fork();
    if (child < 0) return 1;
    if (child == 0) {
      alarm(5);
      puts(answer(line));
      _exit(fflush(stdout) != 0);
    }
    int status;
    if (waitpid(child, &status, 0) < 0 || status != 0) puts("gave up");
    fflush(stdout);
  }
  return 0;
}
