/* Signal processing: the dynamic time warping table of two series. */
#include "bench.h"
#include <math.h>

static float min3(float a, float b, float c) {
  float m = a < b ? a : b;
  return m < c ? m : c;
}

void time_warp(const float *a, int n, const float *b, int m, float *cost) {
  cost[0] = 0;
  for (int j = 1; j <= m; j++) cost[j] = 1e30f;
  for (int i = 1; i <= n; i++) {
    cost[i * (m + 1)] = 1e30f;
    for (int j = 1; j <= m; j++)
      cost[i * (m + 1) + j] = fabsf(a[i - 1] - b[j - 1]) + min3(cost[(i - 1) * (m + 1) + j], cost[i * (m + 1) + j - 1],
                                                                cost[(i - 1) * (m + 1) + j - 1]);
  }
}

int main(void) {
  int n = bench_side(4000, 20, 2), m = bench_side(3500, 18, 2);
  size_t cells = (size_t)(n + 1) * (m + 1);
  float *a = bench_f32(n, -1, 1), *b = bench_f32(m, -1, 1), *cost = bench_f32(cells, 0, 0);
  for (bench_start(bench_size(6, 10000)); bench_again();) time_warp(a, n, b, m, cost);
  bench_work("f32", 5.0 * n * m, 4.0 * cells);
  bench_result(cost, 4 * cells);
}
