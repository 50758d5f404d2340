// Divides 32-bit integers by a number that is only known at run time but never changes in the nest.
#include "bench.h"
void kernel(int h, int w, int count, const int *total, int *mean) {
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) mean[y * w + x] = (total[y * w + x] + count / 2) / count;
}
int main(void) {
  int h = 600, w = 800, *total = bench_i32(h * w, 0, 100), *mean = bench_i32(h * w, 0, 100);
  for (int i = 0; i < h * w; i++) total[i] *= 40001;
  bench_start(200);
  for (int count = 3; bench_again(); count++) kernel(h, w, count, total, mean), total[count] += mean[count];
  bench_result(mean, 4 * h * w);
  bench_result(total, 4 * h * w);
}
