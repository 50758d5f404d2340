// One point is compared with a few centres behind row pointers, in a function that is called for every point.
#include "bench.h"
static float apart(const float *p, const float *q, int dims) {
  float total = 0;
  for (int d = 0; d < dims; d++) total += (p[d] - q[d]) * (p[d] - q[d]);
  return total;
}
int kernel(const float *point, int dims, float **centre, int centres) {
  int best = 0;
  float least = 1e30f;
  for (int c = 0; c < centres; c++) {
    float distance = apart(point, centre[c], dims);
    if (distance < least) least = distance, best = c;
  }
  return best;
}
int main(int argc, char **argv) {
  int points = 12000, dims = 33 + argc, centres = 15 + argc, *owner = bench_i32(points, 0, 100);
  (void)argv;
  float *all = bench_f32(points * dims, 0.5, 1.5), *centre[64];
  for (int c = 0; c < centres; c++) centre[c] = bench_f32(dims, 0.5, 1.5);
  for (bench_start(100); bench_again();)
    for (volatile int p = 0; p < points; p++) owner[p] += kernel(all + p * dims, dims, centre, centres);
  bench_result(owner, sizeof *owner * points);
}
