/* Simulation: Gaussian elimination and back substitution for a diagonally dominant system. */
#include "bench.h"

void solve(int n, const double *matrix, const double *rhs, double *a, double *x) {
  for (int i = 0; i < n; i++) {
    x[i] = rhs[i];
    for (int j = 0; j < n; j++) a[i * n + j] = matrix[i * n + j];
  }
  for (int k = 0; k < n - 1; k++) {
    for (int i = k + 1; i < n; i++) {
      double factor = a[i * n + k] / a[k * n + k];
      for (int j = k + 1; j < n; j++) a[i * n + j] -= factor * a[k * n + j];
      x[i] -= factor * x[k];
    }
  }
  for (int i = n - 1; i >= 0; i--) {
    for (int j = i + 1; j < n; j++) x[i] -= a[i * n + j] * x[j];
    x[i] /= a[i * n + i];
  }
}

int main(void) {
  int n = bench_side(1400, 10, 2);
  double *matrix = bench_f64(n * n, -1, 1), *a = bench_f64(n * n, 0, 0);
  double *rhs = bench_f64(n, -1, 1), *x = bench_f64(n, 0, 0);
  for (int i = 0; i < n * n; i += n + 1) matrix[i] += n;
  for (bench_start(bench_size(1, 10000)); bench_again();) solve(n, matrix, rhs, a, x);
  bench_work("f64", 2.0 / 3 * n * n * n, 16.0 * n * n);
  bench_result(x, 8 * n);
}
