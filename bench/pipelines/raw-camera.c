// From a Bayer mosaic to 8-bit colour at half the size: hot pixels, binning, a colour matrix and a tone curve. In C89.
#include "bench.h"
#include <stdlib.h>
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
static int tone(int value) {
  int v = MIN(MAX(value, 0), 1023);
  return v * (2046 - v) >> 12;
}
int kernel(int rows, int cols, const uint16_t *raw, uint8_t *red, uint8_t *green, uint8_t *blue) {
  int i, j, pitch = 2 * cols;
  uint16_t *clean, *r, *g, *b;
  clean = (uint16_t *)malloc(sizeof(uint16_t) * 4 * rows * cols);
  r = (uint16_t *)malloc(sizeof(uint16_t) * rows * cols);
  g = (uint16_t *)malloc(sizeof(uint16_t) * rows * cols);
  b = (uint16_t *)malloc(sizeof(uint16_t) * rows * cols);
  if (clean == NULL || r == NULL || g == NULL || b == NULL) {
    free(clean), free(r), free(g), free(b);
    return 1;
  }
  for (i = 2; i < 2 * rows - 2; i++)
    for (j = 2; j < pitch - 2; j++) {
      const uint16_t *p = &raw[i * pitch + j];
      uint16_t across = MAX(p[-2], p[2]), down = MAX(p[-2 * pitch], p[2 * pitch]), most = MAX(across, down);
      clean[i * pitch + j] = MIN(p[0], most) >> 6;
    }
  for (i = 1; i < rows - 1; i++)
    for (j = 1; j < cols - 1; j++) {
      r[i * cols + j] = clean[2 * i * pitch + 2 * j];
      g[i * cols + j] = (clean[2 * i * pitch + 2 * j + 1] + clean[(2 * i + 1) * pitch + 2 * j] + 1) >> 1;
      b[i * cols + j] = clean[(2 * i + 1) * pitch + 2 * j + 1];
    }
  for (i = 1; i < rows - 1; i++)
    for (j = 1; j < cols - 1; j++) {
      int k = i * cols + j;
      red[k] = tone((420 * r[k] - 120 * g[k] - 44 * b[k]) >> 8);
      green[k] = tone((380 * g[k] - 70 * r[k] - 54 * b[k]) >> 8);
      blue[k] = tone((440 * b[k] - 24 * r[k] - 160 * g[k]) >> 8);
    }
  free(clean);
  free(r);
  free(g);
  free(b);
  return 0;
}
int main(void) {
  int rows = bench_side(1500, 12, 2), cols = bench_side(2000, 16, 2), c;
  uint16_t *raw = (uint16_t *)bench_i16(4 * rows * cols);
  uint8_t *out[3];
  for (c = 0; c < 3; c++) out[c] = bench_u8(rows * cols);
  for (bench_start(10); bench_again();) kernel(rows, cols, raw, out[0], out[1], out[2]);
  for (c = 0; c < 3; c++) bench_result(out[c], rows * cols);
}
