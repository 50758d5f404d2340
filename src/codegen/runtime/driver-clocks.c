/* Each reading of a clock is 10 ms after the last, so timings and seeds agree between runs. */
#undef _POSIX_C_SOURCE
#define _POSIX_C_SOURCE 200809L
#include <sys/time.h>
#include <time.h>
#include "driver-stand-in.h"

static long long microseconds(void) {
  static long long now;
  return __atomic_add_fetch(&now, 10000, __ATOMIC_RELAXED);
}
STAND_IN(clock_t, clock, (void)) { return (clock_t)(microseconds() * CLOCKS_PER_SEC / 1000000); }
STAND_IN(double, omp_get_wtime, (void)) { return (double)microseconds() / 1e6; }
STAND_IN(time_t, time, (time_t *into)) {
  time_t now = (time_t)(microseconds() / 1000000);
  return into ? (*into = now) : now;
}
STAND_IN(int, gettimeofday, (struct timeval *into, void *zone)) {
  long long now = microseconds();
  (void)zone;
  into->tv_sec = now / 1000000, into->tv_usec = now % 1000000;
  return 0;
}
STAND_IN(int, clock_gettime, (clockid_t which, struct timespec *into)) {
  long long now = microseconds();
  (void)which;
  into->tv_sec = now / 1000000, into->tv_nsec = now % 1000000 * 1000;
  return 0;
}
int lw_timespec_get(void *, int) LABEL(__USER_LABEL_PREFIX__, timespec_get);
int lwv_true_clock(int which, void *into) { return which == 0 && lw_timespec_get(into, 1) ? 0 : -1; }
