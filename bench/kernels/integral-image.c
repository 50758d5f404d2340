/* Imaging: a summed-area table by rows and by columns, and a box filter from it. */
#include "bench.h"

void box_filter(const float *src, double *table, float *dst, int w, int h, int r) {
  for (int y = 0; y < h; y++) {
    double run = 0;
    for (int x = 0; x < w; x++) {
      run += src[y * w + x];
      table[y * w + x] = run;
    }
  }
  for (int x = 0; x < w; x++)
    for (int y = 1; y < h; y++) table[y * w + x] += table[(y - 1) * w + x];
  double scale = 1.0 / ((2 * r + 1) * (2 * r + 1));
  for (int y = r + 1; y < h - r; y++) {
    const double *top = table + (y - r - 1) * w, *bottom = table + (y + r) * w;
    for (int x = r + 1; x < w - r; x++)
      dst[y * w + x] = (float)(scale * (bottom[x + r] - bottom[x - r - 1] - top[x + r] + top[x - r - 1]));
  }
}

int main(void) {
  int w = bench_side(3840, 24, 2), h = bench_side(2160, 20, 2), r = bench_size(9, 2);
  size_t pixels = (size_t)w * h;
  float *src = bench_f32(pixels, 0, 1), *dst = bench_f32(pixels, 0, 1);
  double *table = bench_f64(pixels, 0, 1);
  for (bench_start(bench_size(4, 10000)); bench_again();) box_filter(src, table, dst, w, h, r);
  bench_work("f64", 6.0 * pixels, 16.0 * pixels);
  bench_result(dst, 4 * pixels);
}
