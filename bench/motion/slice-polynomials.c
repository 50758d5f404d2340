/* Slicing: four polynomials of each sample by Horner's rule, one after the other. */
#include "bench.h"

void evaluate(int n, const double *x, const double c[4][8], double *y) {
  for (int i = 0; i < n; i++) {
    double v = x[i], p = c[0][4], q = c[1][4], r = c[2][4], s = c[3][4];
    p = p * v + c[0][3], p = p * v + c[0][2], p = p * v + c[0][1], p = p * v + c[0][0];
    q = q * v + c[1][3], q = q * v + c[1][2], q = q * v + c[1][1], q = q * v + c[1][0];
    r = r * v + c[2][3], r = r * v + c[2][2], r = r * v + c[2][1], r = r * v + c[2][0];
    s = s * v + c[3][3], s = s * v + c[3][2], s = s * v + c[3][1], s = s * v + c[3][0];
    y[i] = p * q + r * s;
  }
}

int main(void) {
  int n = bench_size(100000, 9);
  double *x = bench_f64(n, -1, 1), *c = bench_f64(32, -1, 1), *y = bench_f64(n, 0, 0);
  for (bench_start(bench_size(400, 1000)); bench_again();) evaluate(n, x, (const double(*)[8])c, y);
  bench_result(y, 8 * n);
}
