// Converts a frame whose two colour planes have half the width and height to clamped interleaved bytes.
#include "bench.h"
static inline uint8_t byte(int v) { return v < 0 ? 0 : v > 255 ? 255 : v; }
void kernel(int w, int h, const uint8_t *luma, const uint8_t *cb, const uint8_t *cr, int cpitch, uint8_t *rgb) {
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) {
      int l = luma[y * w + x], b = cb[y / 2 * cpitch + x / 2] - 128, r = cr[y / 2 * cpitch + x / 2] - 128;
      rgb[(y * w + x) * 3] = byte(l + ((359 * r) >> 8));
      rgb[(y * w + x) * 3 + 1] = byte(l - ((88 * b + 183 * r) >> 8));
      rgb[(y * w + x) * 3 + 2] = byte(l + ((454 * b) >> 8));
    }
}
int main(void) {
  int w = 1920, h = 1080;
  uint8_t *luma = bench_u8(w * h), *cb = bench_u8(w * h / 4), *cr = bench_u8(w * h / 4);
  uint8_t *rgb = bench_u8(3 * w * h);
  bench_start(20);
  for (int k = 0; bench_again(); k++) kernel(w, h, luma, cb, cr, w / 2, rgb), luma[k] = rgb[k];
  bench_result(rgb, 3 * w * h);
}
