// Goes down two levels of a pyramid and up again, and boosts what the image has beyond that. The borders stay zero.
#include "bench.h"
#include <stdlib.h>
/* `h` and `w` are the sizes of the smaller image. */
static void reduce(const float *fine, float *coarse, int h, int w) {
  for (int y = 1; y < h; y++)
    for (int x = 1; x < w; x++) {
      const float *up = fine + (2 * y - 1) * 2 * w + 2 * x, *mid = up + 2 * w, *low = mid + 2 * w;
      coarse[y * w + x] = (up[-1] + 2 * up[0] + up[1] + 2 * (mid[-1] + 2 * mid[0] + mid[1]) + low[-1] + 2 * low[0] + low[1]) / 16;
    }
}
static void expand(const float *coarse, float *fine, int h, int w) {
  for (int y = 0; y < h - 1; y++)
    for (int x = 0; x < w - 1; x++) {
      const float *c = coarse + y * w + x;
      float *f = fine + 2 * y * 2 * w + 2 * x;
      f[0] = c[0];
      f[1] = 0.5f * (c[0] + c[1]);
      f[2 * w] = 0.5f * (c[0] + c[w]);
      f[2 * w + 1] = 0.25f * (c[0] + c[1] + c[w] + c[w + 1]);
    }
}
/* The image has 4h x 4w pixels. */
void kernel(const float *in, float *out, int h, int w, float boost) {
  float *half = calloc(4 * h * w, sizeof(float)), *quarter = calloc(h * w, sizeof(float));
  float *smooth_half = calloc(4 * h * w, sizeof(float)), *smooth = calloc(16 * h * w, sizeof(float));
  reduce(in, half, 2 * h, 2 * w);
  reduce(half, quarter, h, w);
  expand(quarter, smooth_half, h, w);
  expand(smooth_half, smooth, 2 * h, 2 * w);
  for (int y = 0; y < 4 * h; y++)
    for (int x = 0; x < 4 * w; x++) out[y * 4 * w + x] = smooth[y * 4 * w + x] + boost * (in[y * 4 * w + x] - smooth[y * 4 * w + x]);
  free(half), free(quarter), free(smooth_half), free(smooth);
}
int main(void) {
  int h = bench_side(540, 4, 2), w = bench_side(960, 6, 2);
  float *in = bench_f32(16 * h * w, 0, 1), *out = bench_f32(16 * h * w, 0, 1);
  for (bench_start(8); bench_again();) kernel(in, out, h, w, 1.5f);
  bench_result(out, sizeof(float) * 16 * h * w);
}
