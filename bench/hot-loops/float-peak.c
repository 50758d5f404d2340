// Finds the largest magnitude in an array of floats, which needs no sum to be reordered.
#include "bench.h"
#include <math.h>
float kernel(int n, const float *x) {
  float peak = 0;
  for (int i = 0; i < n; i++)
    if (fabsf(x[i]) > peak) peak = fabsf(x[i]);
  return peak;
}
int main(void) {
  int n = 1000000;
  float *x = bench_f32(n, 0.5, 1.5), peaks[200] = {0};
  bench_start(200);
  for (int k = 0; bench_again(); k++) x[k * 4001] = -1.4f - 0.001f * k, peaks[k] = kernel(n, x);
  bench_result(peaks, sizeof peaks);
}
