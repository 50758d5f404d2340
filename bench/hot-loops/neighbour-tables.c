// A stencil finds its clamped neighbours in index tables, divides, and clamps what it stored, under `omp parallel for`.
#include "bench.h"
void kernel(int w, int h, const float *image, const int *left, const int *right, const int *up, const int *down, float *restrict slope, float *restrict gain) {
#pragma omp parallel for
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) {
      int at = x + w * y;
      float here = image[at];
      float across = image[left[x] + w * y] - image[right[x] + w * y], along = image[x + w * up[y]] - image[x + w * down[y]];
      slope[at] = (across * across + along * along) / (here * here);
      float edge = (across + along) / here;
      gain[at] = 1.0 / (1.0 + (slope[at] - 0.1f) / (1 + edge * edge));
      if (gain[at] < 0) gain[at] = 0;
      else if (gain[at] > 4) gain[at] = 4;
    }
}
int main(void) {
  int n = 500, *before = bench_i32(n, 0, 100), *after = bench_i32(n, 0, 100);
  for (int i = 0; i < n; i++) before[i] = i ? i - 1 : 0, after[i] = i < n - 1 ? i + 1 : i;
  float *image = bench_f32(n * n, 0.5, 1.5), *slope = bench_f32(n * n, 0.5, 1.5), *gain = bench_f32(n * n, 0.5, 1.5);
  for (bench_start(200); bench_again();) kernel(n, n, image, before, after, before, after, slope, gain);
  bench_result(gain, sizeof *gain * n * n);
  bench_result(slope, sizeof *slope * n * n);
}
