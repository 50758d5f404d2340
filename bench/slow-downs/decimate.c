// A decimating filter on stereo frames.
#include "bench.h"
#include <math.h>
typedef struct { int16_t l, r; } Frame;
void kernel(int n, int m, const Frame *x, const int16_t *h, Frame *y) {
  for (int i = 0; i < n; i++) {
    int l = 0, r = 0;
    for (int k = 0; k < m; k++) {
      l += h[k] * x[4 * i + k].l;
      r += h[k] * x[4 * i + k].r;
    }
    y[i].l = l >> 15;
    y[i].r = r >> 15;
  }
}
int main(void) {
  int n = 500000, m = 64;
  Frame *x = (Frame *)bench_i16(2 * (4 * n + m)), *y = (Frame *)bench_i16(2 * n);
  int16_t *h = bench_i16(m);
  for (int k = 0; k < m; k++) h[k] /= 128;
  __typeof__(kernel) *volatile call = kernel;
  for (bench_start(25); bench_again();) call(n, m, x, h, y);
  bench_result(y, 4 * n);
}
