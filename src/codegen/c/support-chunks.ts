/** Definitions that the two OpenMP libraries share. Both are asked for numbers of trips, never for a counter's values. */
import type { Definition } from "./support.js";

export const OMP_QUERIES: Definition = {
  name: "omp_queries",
  repeatable: true,
  text: "int omp_get_max_threads(void);\nint omp_get_thread_num(void);",
};

export const TRIPS: Definition = {
  name: "trips",
  text: `
/* A loop from first up to, but not including, end. */
typedef struct { long long $first, $end, $step, $count; } $trips;
FUNCTION $trips $trips_of(long long $first, long long $end, long long $step) {
  $trips $loop = {$first, $end, $step, $first < $end ? ($end - $first - 1) / $step + 1 : 0};
  return $loop;
}
/* The counter's values in the trips from low up to, but not including, high. */
FUNCTION int $chunk(const $trips *$loop, long long $low, long long $high, long long *$from, long long *$to) {
  *$from = $loop->$first + $low * $loop->$step;
  *$to = $high < $loop->$count ? $loop->$first + $high * $loop->$step : $loop->$end;
  return 1;
}`,
};
