/* Imaging: grey-scale dilation with a square window. */
#include "bench.h"

void dilate(const uint8_t *in, uint8_t *out, int width, int height, int stride, int size) {
  for (int y = 0; y + size <= height; y++) {
    for (int x = 0; x + size <= width; x++) {
      uint8_t best = 0;
      for (int j = 0; j < size; j++) {
        const uint8_t *row = in + (y + j) * stride;
        for (int i = 0; i < size; i++)
          if (row[x + i] > best) best = row[x + i];
      }
      out[y * stride + x] = best;
    }
  }
}

int main(void) {
  int width = bench_side(1920, 24, 2), height = bench_side(1080, 20, 2), size = bench_size(7, 3), stride = width + 16;
  size_t bytes = (size_t)stride * height;
  uint8_t *in = bench_u8(bytes), *out = bench_u8(bytes);
  for (bench_start(bench_size(3, 2000)); bench_again();) dilate(in, out, width, height, stride, size);
  bench_work("i8", 1.0 * size * size * (width - size + 1) * (height - size + 1), 2.0 * bytes);
  bench_result(out, bytes);
}
