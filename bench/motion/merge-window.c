/* Merging conditions: counts the samples in a narrow window, behind a first test that no branch predictor can learn. */
#include "bench.h"

void count(int frames, int points, const float *x, const int32_t *bin, int32_t counts[][16], float low, float high) {
  for (int t = 0; t < frames; t++)
    for (int i = 0; i < points; i++)
      if (x[t * points + i] > low) {
        if (x[t * points + i] < high) counts[t][bin[i]]++;
      }
}

int main(void) {
  int frames = bench_size(200, 5), points = bench_size(4000, 7);
  float *x = bench_f32(frames * points, -1, 1);
  int32_t *bin = bench_i32(points, 0, 16), *counts = bench_i32(frames * 16, 0, 1);
  for (bench_start(bench_size(20, 1000)); bench_again();) count(frames, points, x, bin, (int32_t(*)[16])counts, 0, 0.02f);
  bench_result(counts, 4 * frames * 16);
}
