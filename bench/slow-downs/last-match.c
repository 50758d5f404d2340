// The last match in each row. gcc vectorizes the source with AVX-512. In the output `at` lives in last[y], a conditional store, and stays scalar.
#include "bench.h"
#include <math.h>
void kernel(int h, int w, const float *a, float limit, int *last) {
  for (int y = 1; y < h; y++) {
    int at = 0;
    for (int x = 0; x < w; x++)
      if (a[(y - 1) * w + x] < limit && a[(y - 1) * w + x] != a[y * w + x]) at = x;
    last[y] = at;
  }
}
int main(void) {
  int n = 2000, *z = bench_i32(n, 0, 100);
  float *a = bench_f32(n * n, 0.5, 1.5);
  __typeof__(kernel) *volatile call = kernel;
  for (bench_start(25); bench_again();) call(n, n, a, 1, z);
  bench_result(z, 4 * n);
}
