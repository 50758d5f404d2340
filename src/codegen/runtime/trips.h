/* The trips of a loop from first up to, but not including, end. */
#pragma once

typedef struct {
  long long first, end, step, count;
} trips;

static inline trips trips_of(long long first, long long end, long long step) {
  trips loop = {first, end, step, first < end ? (end - first - 1) / step + 1 : 0};
  return loop;
}

/* The counter's values in the trips from low up to, but not including, high. */
static inline int chunk(const trips *loop, long long low, long long high, long long *from, long long *to) {
  *from = loop->first + low * loop->step;
  *to = high < loop->count ? loop->first + high * loop->step : loop->end;
  return 1;
}
