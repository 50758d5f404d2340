// Sums of padded rows with a length each.
#include "bench.h"
#include <math.h>
void kernel(int n, int m, const int *len, const float *a, float *o) {
  for (int i = 0; i < n; i++) {
    float s = 0;
    for (int j = 0; j < m; j++)
      if (j < len[i]) s += a[i * m + j];
    o[i] = s;
  }
}
int main(void) {
  int n = 20000, m = 200, *len = bench_i32(n, 0, 100);
  float *a = bench_f32(n * m, 0.5, 1.5), *o = bench_f32(n, 0.5, 1.5);
  __typeof__(kernel) *volatile call = kernel;
  for (bench_start(25); bench_again();) call(n, m, len, a, o);
  bench_result(o, 4 * n);
}
