// 16-bit products with 64-bit sums.
#include "bench.h"
#include <math.h>
void kernel(int n, const int16_t *a, const int16_t *b, int64_t *c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      int64_t s = 0;
      for (int k = 0; k < n; k++) s += a[i * n + k] * b[j * n + k];
      c[i * n + j] = s;
    }
}
int main(void) {
  int n = 500;
  int16_t *a = bench_i16(n * n), *b = bench_i16(n * n);
  int64_t *c = (int64_t *)bench_f64(n * n, 0.5, 1.5);
  __typeof__(kernel) *volatile call = kernel;
  for (bench_start(25); bench_again();) call(n, a, b, c);
  bench_result(c, 8 * n * n);
}
