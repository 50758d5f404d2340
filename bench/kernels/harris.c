/* Imaging: the Harris corner response, in three passes. */
#include "bench.h"

void harris(int rows, int cols, const float *img, float *gx, float *gy, float *response, float k) {
  for (int r = 1; r < rows - 1; r++)
    for (int c = 1; c < cols - 1; c++)
      gx[r * cols + c] = (img[(r - 1) * cols + c + 1] - img[(r - 1) * cols + c - 1]) +
                         2 * (img[r * cols + c + 1] - img[r * cols + c - 1]) +
                         (img[(r + 1) * cols + c + 1] - img[(r + 1) * cols + c - 1]);
  for (int r = 1; r < rows - 1; r++)
    for (int c = 1; c < cols - 1; c++)
      gy[r * cols + c] = (img[(r + 1) * cols + c - 1] - img[(r - 1) * cols + c - 1]) +
                         2 * (img[(r + 1) * cols + c] - img[(r - 1) * cols + c]) +
                         (img[(r + 1) * cols + c + 1] - img[(r - 1) * cols + c + 1]);
  for (int r = 2; r < rows - 2; r++) {
    for (int c = 2; c < cols - 2; c++) {
      float sxx = 0, syy = 0, sxy = 0;
      for (int dr = -1; dr <= 1; dr++) {
        for (int dc = -1; dc <= 1; dc++) {
          int at = (r + dr) * cols + c + dc;
          sxx += gx[at] * gx[at];
          syy += gy[at] * gy[at];
          sxy += gx[at] * gy[at];
        }
      }
      float trace = sxx + syy;
      response[r * cols + c] = sxx * syy - sxy * sxy - k * trace * trace;
    }
  }
}

int main(void) {
  int rows = bench_side(2160, 20, 2), cols = bench_side(3840, 24, 2);
  size_t pixels = (size_t)rows * cols;
  float *img = bench_f32(pixels, 0, 1), *gx = bench_f32(pixels, 0, 1), *gy = bench_f32(pixels, 0, 1);
  float *response = bench_f32(pixels, 0, 1);
  for (bench_start(bench_size(6, 4000)); bench_again();) harris(rows, cols, img, gx, gy, response, 0.04f);
  bench_work("f32", 73.0 * (rows - 4) * (cols - 4), 16.0 * pixels);
  bench_result(response, 4 * pixels);
}
