// An RGB filter with clamped neighbours. The 3-trip channel loop becomes the vector loop, with the clamps inside it.
#include "bench.h"
#include <math.h>
static inline uint8_t sat(int v) { return v < 0 ? 0 : v > 255 ? 255 : v; }
void kernel(int h, int w, int st, const uint8_t *in, uint8_t *out) {
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++)
      for (int c = 0; c < 3; c++) {
        int l = x > 0 ? x - 1 : 0, r = x < w - 1 ? x + 1 : x, u = y > 0 ? y - 1 : 0, d = y < h - 1 ? y + 1 : y;
        out[y * st + 3 * x + c] = sat(5 * in[y * st + 3 * x + c] - in[y * st + 3 * l + c] - in[y * st + 3 * r + c] -
                                      in[u * st + 3 * x + c] - in[d * st + 3 * x + c]);
      }
}
int main(void) {
  int h = 1080, w = 1920;
  uint8_t *a = bench_u8(3 * h * w), *b = bench_u8(3 * h * w);
  __typeof__(kernel) *volatile call = kernel;
  for (bench_start(25); bench_again();) call(h, w, 3 * w, a, b);
  bench_result(b, 3 * h * w);
}
