/* Imaging: the sum of squared differences between a patch and each window of an 8-bit image. */
#include "bench.h"

typedef struct {
  int width, height;
  uint8_t *pixels;
} Image;

void match_template(const Image *image, const Image *patch, int32_t *restrict score) {
  int out_w = image->width - patch->width + 1;
  int out_h = image->height - patch->height + 1;
  for (int y = 0; y < out_h; y++) {
    for (int x = 0; x < out_w; x++) {
      int32_t ssd = 0;
      for (int v = 0; v < patch->height; v++) {
        for (int u = 0; u < patch->width; u++) {
          int d = image->pixels[(y + v) * image->width + x + u] - patch->pixels[v * patch->width + u];
          ssd += d * d;
        }
      }
      score[y * out_w + x] = ssd;
    }
  }
}

int main(void) {
  int width = bench_side(1280, 20, 2), height = bench_side(720, 16, 2), side = bench_size(21, 5);
  Image image = {width, height, bench_u8(width * height)}, patch = {side, side, bench_u8(side * side)};
  size_t windows = (size_t)(width - side + 1) * (height - side + 1);
  int32_t *score = bench_i32(windows, 0, 1);
  for (bench_start(bench_size(2, 2000)); bench_again();) match_template(&image, &patch, score);
  bench_work("i8", 3.0 * windows * side * side, width * height + 4.0 * windows);
  bench_result(score, 4 * windows);
}
