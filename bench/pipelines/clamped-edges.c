// Smooths and takes the gradient's size, with clamped coordinates. The smoothed image is the caller's, and must be written.
#include "bench.h"
#include <math.h>
#include <stdlib.h>
static inline int clamp(int v, int last) { return v < 0 ? 0 : v > last ? last : v; }
void smooth_rows(const float *in, float *out, int w, int h) {
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++)
      out[y * w + x] = 0.25f * in[y * w + clamp(x - 1, w - 1)] + 0.5f * in[y * w + x] + 0.25f * in[y * w + clamp(x + 1, w - 1)];
}
void smooth_columns(const float *in, float *out, int w, int h) {
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++)
      out[y * w + x] = 0.25f * in[clamp(y - 1, h - 1) * w + x] + 0.5f * in[y * w + x] + 0.25f * in[clamp(y + 1, h - 1) * w + x];
}
void steepness(const float *in, float *out, int w, int h) {
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++)
      out[y * w + x] = fabsf(in[y * w + clamp(x + 1, w - 1)] - in[y * w + clamp(x - 1, w - 1)]) +
                       fabsf(in[clamp(y + 1, h - 1) * w + x] - in[clamp(y - 1, h - 1) * w + x]);
}
void kernel(const float *in, float *smooth, float *edges, int w, int h) {
  float *rows = malloc(sizeof(float) * w * h);
  smooth_rows(in, rows, w, h);
  smooth_columns(rows, smooth, w, h);
  free(rows);
  steepness(smooth, edges, w, h);
}
int main(void) {
  int h = bench_side(2160, 12, 2), w = bench_side(3840, 16, 2);
  float *in = bench_f32(h * w, 0, 1), *smooth = bench_f32(h * w, 0, 1), *edges = bench_f32(h * w, 0, 1);
  for (bench_start(8); bench_again();) kernel(in, smooth, edges, w, h);
  bench_result(smooth, sizeof(float) * h * w);
  bench_result(edges, sizeof(float) * h * w);
}
