// A convolution with the taps outside. The gather keeps the long loop as its taps.
#include "bench.h"
#include <math.h>
void kernel(int n, int m, const float *x, const float *h, float *y) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++) y[i + j] += x[i] * h[j];
}
int main(void) {
  int n = 200000, m = 16;
  float *x = bench_f32(n, 0.5, 1.5), *h = bench_f32(m, 0.5, 1.5), *y = bench_f32(n + m, 0.5, 1.5);
  __typeof__(kernel) *volatile call = kernel;
  for (bench_start(300); bench_again();) call(n, m, x, h, y);
  bench_result(y, 4 * (n + m));
}
