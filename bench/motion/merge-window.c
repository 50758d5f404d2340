/* Merging conditions: marks the points in a window, with tests that no branch predictor can learn. */
#include "bench.h"

void mark(int frames, int points, const float *x, int32_t *last_seen, float low, float high) {
  for (int t = 0; t < frames; t++)
    for (int i = 0; i < points; i++)
      if (x[t * points + i] > low) {
        if (x[t * points + i] < high) last_seen[i] = t;
      }
}

int main(void) {
  int frames = bench_size(200, 5), points = bench_size(4000, 7);
  float *x = bench_f32(frames * points, -1, 1);
  int32_t *last_seen = bench_i32(points, -1, 0);
  for (bench_start(bench_size(40, 1000)); bench_again();) mark(frames, points, x, last_seen, 0, 0.02f);
  bench_result(last_seen, 4 * points);
}
