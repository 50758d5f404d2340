// Forward substitution, called a few times: its threads meet at many barriers, so one late thread holds up the rest.
#include "bench.h"
__attribute__((noinline)) void kernel(int n, const double *lower, const double *b, double *x) {
  for (int i = 0; i < n; i++) {
    x[i] = b[i];
    for (int j = 0; j < i; j++) x[i] -= lower[i * n + j] * x[j];
    x[i] /= lower[i * n + i];
  }
}
int main(void) {
  volatile int n = 2000;
  double *lower = bench_f64(n * n, 0.5, 1.5), *b = bench_f64(n, 0.5, 1.5), *x = bench_f64(n, 0.5, 1.5);
  for (int i = 0; i < n; i++) lower[i * n + i] += n;
  for (bench_start(20); bench_again();) kernel(n, lower, b, x);
  bench_result(x, 8 * n);
}
