// A short sweep without a directive, in a file that has one elsewhere. Beside a busy process, OpenMP's barriers wait for time slices.
#include "bench.h"
void kernel(int n, const double *u, double *v) {
  for (int i = 1; i < n; i++)
    for (int j = 1; j < n; j++) v[i * n + j] = 0.5 * u[i * n + j] + 0.25 * (u[(i - 1) * n + j] + u[i * n + j - 1]);
}
int main(void) {
  int n = 700;
  double *u = bench_f64(n * n, 0.5, 1.5), *v = bench_f64(n * n, 0.5, 1.5);
#pragma omp parallel for
  for (int i = 0; i < n; i++) v[i] = u[i];
  __typeof__(kernel) *volatile call = kernel;
  for (bench_start(4000); bench_again();) call(n, u, v);
  bench_result(v, 8 * n * n);
}
