// Sweeps stand under `omp for` inside one `omp parallel` block, and a line solve runs along the last index.
#include "bench.h"
void kernel(int n, double (*rhs)[n][n], const double (*lower)[n][n], const double (*upper)[n][n]) {
#pragma omp parallel
  {
#pragma omp for
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        for (int k = 1; k < n; k++) rhs[i][j][k] = (rhs[i][j][k] - 0.25 * lower[i][j][k] * rhs[i][j][k - 1]) / upper[i][j][k];
#pragma omp for nowait
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        for (int k = n - 2; k >= 0; k--) rhs[i][j][k] = 0.5 * rhs[i][j][k] + 0.25 * upper[i][j][k] * rhs[i][j][k + 1] + 1;
  }
}
int main(void) {
  int n = 62;
  double *rhs = bench_f64(n * n * n, 0.5, 1.5), *lower = bench_f64(n * n * n, 0.5, 1.5), *upper = bench_f64(n * n * n, 0.5, 1.5);
  for (bench_start(200); bench_again();) kernel(n, (void *)rhs, (void *)lower, (void *)upper);
  bench_result(rhs, sizeof *rhs * n * n * n);
}
