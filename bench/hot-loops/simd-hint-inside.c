// A contraction whose innermost loop already has an omp simd hint, which says nothing about the loops around it.
#include "bench.h"
void kernel(int n, const double *restrict basis, const double *restrict in, double *restrict out) {
  for (int p = 0; p < n; p++)
    for (int q = 0; q < n; q++) {
#pragma omp simd
      for (int e = 0; e < n; e++) out[p * n + e] += basis[p * n + q] * in[q * n + e];
    }
}
int main(void) {
  int n = 1000;
  double *basis = bench_f64(n * n, 0.5, 1.5), *in = bench_f64(n * n, 0.5, 1.5), *out = bench_f64(n * n, 0.5, 1.5);
  bench_start(1);
  kernel(n, basis, in, out);
  bench_stop();
  bench_result(out, 8 * n * n);
}
