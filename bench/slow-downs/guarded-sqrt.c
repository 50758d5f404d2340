// The speculated sqrtf of each negative value calls libm to set errno, and the loop is not vectorized.
#include "bench.h"
#include <math.h>
void kernel(int h, int w, const float *a, float *c) {
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) {
      float v = a[y * w + x];
      if (v > 0) c[y * w + x] = sqrtf(v);
      else c[y * w + x] = 0;
    }
}
int main(void) {
  int n = 4000000;
  float *a = bench_f32(n, 0.5, 1.5), *c = bench_f32(n, 0.5, 1.5);
  for (int i = n / 2; i < n; i++) a[i] = -a[i];
  __typeof__(kernel) *volatile call = kernel;
  for (bench_start(25); bench_again();) call(2000, 2000, a, c);
  bench_result(c, 4 * n);
}
