// Takes a square root in each pixel and rounds it, which compilers leave scalar for the sake of errno.
#include "bench.h"
#include <math.h>
void kernel(int h, int w, const float *gx, const float *gy, int *length) {
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) length[y * w + x] = (int)lrintf(100 * sqrtf(gx[y * w + x] * gx[y * w + x] + gy[y * w + x] * gy[y * w + x]));
}
int main(void) {
  int h = 480, w = 640, *length = bench_i32(h * w, 0, 100);
  float *gx = bench_f32(h * w, 0.5, 1.5), *gy = bench_f32(h * w, 0.5, 1.5);
  bench_start(200);
  for (int k = 0; bench_again(); k++) kernel(h, w, gx, gy, length), gx[k] = length[k];
  bench_result(length, 4 * h * w);
}
