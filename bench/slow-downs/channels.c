// A clamped 3 x 3 blur with the number of channels in a variable.
#include "bench.h"
#include <math.h>
static inline int clamp(int v, int lo, int hi) { return v < lo ? lo : v > hi ? hi : v; }
void kernel(int h, int w, int nc, const float *in, float *out) {
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++)
      for (int c = 0; c < nc; c++) {
        float s = 0;
        for (int u = -1; u <= 1; u++)
          for (int v = -1; v <= 1; v++) s += in[(clamp(y + u, 0, h - 1) * w + clamp(x + v, 0, w - 1)) * nc + c];
        out[(y * w + x) * nc + c] = s * (1.f / 9);
      }
}
int main(void) {
  int h = 1080, w = 1920;
  float *a = bench_f32(3 * h * w, 0.5, 1.5), *b = bench_f32(3 * h * w, 0.5, 1.5);
  __typeof__(kernel) *volatile call = kernel;
  for (bench_start(25); bench_again();) call(h, w, 3, a, b);
  bench_result(b, 12 * h * w);
}
