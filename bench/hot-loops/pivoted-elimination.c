// Elimination with pivoting swaps row pointers, and then updates the rest of the matrix with one row.
#include "bench.h"
#include <math.h>
#include <stdlib.h>
int kernel(int n, double **a) {
  for (int p = 0; p < n; p++) {
    int best = p;
    for (int r = p + 1; r < n; r++)
      if (fabs(a[r][p]) > fabs(a[best][p])) best = r;
    if (a[best][p] == 0) return 0;
    double *chosen = a[best];
    a[best] = a[p];
    a[p] = chosen;
    for (int r = p + 1; r < n; r++) a[r][p] /= chosen[p];
    if (p < n - 1)
      for (int r = p + 1; r < n; r++) {
        double *row = a[r], *pivot = a[p], factor = row[p];
        for (int c = p + 1; c < n; c++) row[c] -= factor * pivot[c];
      }
  }
  return 1;
}
int main(void) {
  int n = 1500;
  double **a = malloc(n * sizeof *a), *cells = bench_f64(n * n, 0.5, 1.5);
  for (int r = 0; r < n; r++) a[r] = cells + r * n;
  bench_start(1);
  int regular = kernel(n, a);
  bench_stop();
  bench_result(&regular, sizeof regular);
  bench_result(cells, sizeof *cells * n * n);
}
