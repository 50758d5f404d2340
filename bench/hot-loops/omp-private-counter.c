// Two `omp parallel for` loops share a private counter that nothing reads afterwards, and each holds an `omp simd` loop.
#include "bench.h"
void kernel(int n, float *a, const float *b, const float *c) {
  int row;
#pragma omp parallel for private(row)
  for (row = 0; row < n; row++) {
#pragma omp simd
    for (int col = 0; col < n; col++) a[row * n + col] *= 0.5f;
  }
#pragma omp parallel for private(row)
  for (row = 0; row < n; row++)
    for (int k = 0; k < n; k++) {
#pragma omp simd
      for (int col = 0; col < n; col++) a[row * n + col] -= b[row * n + k] * c[k * n + col];
    }
}
int main(void) {
  int n = 1000;
  float *a = bench_f32(n * n, 0.5, 1.5), *b = bench_f32(n * n, 0.5, 1.5), *c = bench_f32(n * n, 0.5, 1.5);
  for (bench_start(3); bench_again();) kernel(n, a, b, c);
  bench_result(a, sizeof *a * n * n);
}
