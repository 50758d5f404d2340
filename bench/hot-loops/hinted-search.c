// A search for the best ratio marks its rare branch with __builtin_expect.
#include "bench.h"
#define unlikely(x) __builtin_expect(!!(x), 0)
void kernel(int rows, int n, const float *gain, const float *cost, int *choice) {
  for (int r = 0; r < rows; r++) {
    float top = 0, bottom = 1;
    int best = 0;
    for (int i = 0; i < n; i++) {
      float g = gain[r * n + i] * gain[r * n + i], c = 1 + cost[r * n + i];
      if (unlikely(bottom * g > c * top)) top = g, bottom = c, best = i;
    }
    choice[r] = best;
  }
}
int main(void) {
  int rows = 2000, n = 96, *choice = bench_i32(rows, 0, 100);
  float *gain = bench_f32(rows * n, 0.5, 1.5), *cost = bench_f32(rows * n, 0.5, 1.5);
  for (bench_start(500); bench_again();) kernel(rows, n, gain, cost, choice);
  bench_result(choice, sizeof *choice * rows);
}
