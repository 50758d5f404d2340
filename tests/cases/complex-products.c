// expect: parallel
// fallback: 1 run, where a factor is infinite, and C recovers a product that the usual formula makes NaN.
// Complex numbers in flat and nested arrays, in locals and in a parameter, with real operands and conjugates.
#include "check.h"
#include <complex.h>
#include <math.h>
void kernel(int n, int m, double complex shift, const float complex *a, float complex b[n][m], double complex *c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      float complex sum = 0;
      for (int k = 0; k < n; k++) {
        float complex weight = conjf(a[i * n + k]);
        sum -= weight * b[k][j];
      }
      c[i * m + j] += 2 - sum / 3 + 0.5f * shift;
      c[i * m + j] = cimag(c[i * m + j]) - conj(c[i * m + j]) * crealf(b[i][j]);
    }
}
int main(void) {
  int n = 23, m = 37;
  float *a = new_f32(2 * 23 * 23), *b = new_f32(2 * 23 * 37);
  double *c = new_f64(2 * 23 * 37);
  kernel(n, m, 1 + 2 * I, (void *)a, (void *)b, (void *)c);
  show(c, 16 * 23 * 37);
  a[0] = a[1] = INFINITY, b[1] = 0;
  kernel(n, m, 3, (void *)a, (void *)b, (void *)c);
  for (int k = 0; k < 2 * 23 * 37; k++) c[k] = isnan(c[k]) ? 0 : c[k];
  show(c, 16 * 23 * 37);
}
