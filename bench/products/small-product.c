/* A product of run-time size, called again and again on 6 by 6 matrices: what the guards cost a small call. */
#include "bench.h"

void multiply(int n, const double *a, const double *b, double *c) {
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < n; j++) {
      double sum = 0.0;
      for (int k = 0; k < n; k++) sum += a[i * n + k] * b[k * n + j];
      c[i * n + j] = sum;
    }
  }
}

int main(void) {
  int n = bench_size(6, 6);
  double *a = bench_f64(n * n, -1, 1), *b = bench_f64(n * n, -1, 1), *c = bench_f64(n * n, 0, 0);
  for (bench_start(bench_size(1000000, 20000)); bench_again();) multiply(n, a, b, c);
  bench_result(c, 8 * n * n);
}
