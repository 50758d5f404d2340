/* Imaging: a separable Gaussian blur, rows first and then columns. */
#include "bench.h"

void gaussian_blur(const float *src, float *tmp, float *dst, int width, int height, const float *weights, int radius) {
  for (int y = 0; y < height; y++) {
    for (int x = radius; x < width - radius; x++) {
      float sum = 0.0f;
      for (int k = -radius; k <= radius; k++) sum += weights[k + radius] * src[y * width + x + k];
      tmp[y * width + x] = sum;
    }
  }
  for (int y = radius; y < height - radius; y++) {
    for (int x = radius; x < width - radius; x++) {
      float sum = 0.0f;
      for (int k = -radius; k <= radius; k++) sum += weights[k + radius] * tmp[(y + k) * width + x];
      dst[y * width + x] = sum;
    }
  }
}

int main(void) {
  int width = bench_side(1920, 24, 2), height = bench_side(1080, 20, 2), radius = bench_size(7, 2);
  size_t pixels = (size_t)width * height;
  float *src = bench_f32(pixels, 0, 1), *tmp = bench_f32(pixels, 0, 1), *dst = bench_f32(pixels, 0, 1);
  float *weights = bench_f32(2 * radius + 1, 0, 0.13);
  for (bench_start(bench_size(5, 4000)); bench_again();) gaussian_blur(src, tmp, dst, width, height, weights, radius);
  bench_work("f32", 2.0 * (2 * radius + 1) * (width - 2 * radius) * (2 * height - 2 * radius), 12.0 * pixels);
  bench_result(dst, 4 * pixels);
}
