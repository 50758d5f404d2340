/* The driver ends a lap after each call; a whole program has one. Each nest's shortest lap is written at exit. */
#undef _POSIX_C_SOURCE
#define _POSIX_C_SOURCE 200809L
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include "driver-stopwatch.h"
#ifndef LWT_NESTS
#define LWT_NESTS 1
#endif

static long long lwt_totals[LWT_NESTS], lwt_shortest[LWT_NESTS];
static int lwt_laps;
long long lwt_now(void) {
  struct timespec lwt_time;
  clock_gettime(CLOCK_MONOTONIC, &lwt_time);
  return lwt_time.tv_sec * 1000000000LL + lwt_time.tv_nsec;
}
void lwt_stop(struct lwt_watch *lwt_it) {
  __atomic_add_fetch(&lwt_totals[lwt_it->nest], lwt_now() - lwt_it->started, __ATOMIC_RELAXED);
}
void lwv_lap(void) {
  for (int lwt_i = 0; lwt_i < LWT_NESTS; lwt_totals[lwt_i++] = 0)
    if (!lwt_laps || lwt_totals[lwt_i] < lwt_shortest[lwt_i]) lwt_shortest[lwt_i] = lwt_totals[lwt_i];
  lwt_laps++;
}
__attribute__((destructor)) static void lwt_write(void) {
  FILE *lwt_file = fopen(getenv("LOOPWRIGHT_TIMES"), "w");
  if (!lwt_file) return;
  if (!lwt_laps) lwv_lap();
  for (int lwt_i = 0; lwt_i < LWT_NESTS; lwt_i++) fprintf(lwt_file, "%lld ", lwt_shortest[lwt_i]);
  fclose(lwt_file);
}
