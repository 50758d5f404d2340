/* Simulation: successive over-relaxation for a pressure field, in place. */
#include "bench.h"

void relax(int n, int m, double *p, const double *rhs, double omega, int sweeps) {
  for (int sweep = 0; sweep < sweeps; sweep++) {
    for (int i = 1; i < n - 1; i++) {
      for (int j = 1; j < m - 1; j++) {
        int c = i * m + j;
        double mean = 0.25 * (p[c - m] + p[c + m] + p[c - 1] + p[c + 1] - rhs[c]);
        p[c] += omega * (mean - p[c]);
      }
    }
  }
}

int main(void) {
  int n = bench_side(1000, 16, 2), m = bench_side(1200, 18, 2), sweeps = bench_size(30, 4);
  size_t cells = (size_t)n * m;
  double *p = bench_f64(cells, 0, 1), *rhs = bench_f64(cells, -0.01, 0.01);
  for (bench_start(bench_size(1, 2000)); bench_again();) relax(n, m, p, rhs, 1.7, sweeps);
  bench_work("f64", 8.0 * (n - 2) * (m - 2) * sweeps, 16.0 * cells);
  bench_result(p, 8 * cells);
}
