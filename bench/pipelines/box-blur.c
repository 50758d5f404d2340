// A 3x3 box blur of 16-bit pixels in two passes, with a temporary that the function allocates.
#include "bench.h"
#include <stdlib.h>
int kernel(int h, int w, const uint16_t *in, uint16_t *out) {
  uint16_t *across = malloc((size_t)h * w * sizeof *across);
  if (across == NULL) return -1;
  for (int y = 0; y < h; y++)
    for (int x = 1; x < w - 1; x++) across[y * w + x] = (in[y * w + x - 1] + in[y * w + x] + in[y * w + x + 1]) / 3;
  for (int y = 1; y < h - 1; y++)
    for (int x = 1; x < w - 1; x++)
      out[y * w + x] = (across[(y - 1) * w + x] + across[y * w + x] + across[(y + 1) * w + x]) / 3;
  free(across);
  return 0;
}
int main(void) {
  int h = bench_side(3000, 12, 2), w = bench_side(4000, 16, 2);
  uint16_t *in = (uint16_t *)bench_i16(h * w), *out = (uint16_t *)bench_i16(h * w);
  for (bench_start(10); bench_again();) kernel(h, w, in, out);
  bench_result(out, sizeof *out * h * w);
}
