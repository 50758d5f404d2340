/* Hoisting: each row decays at its own rate, except for one cell. */
#include <math.h>

#include "bench.h"

void decay(int rows, int columns, double *level, const double *rate, const int32_t *pinned, double time) {
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < columns; j++)
      if (j != pinned[i]) level[i * columns + j] *= exp(-rate[i] * time);
}

int main(void) {
  int rows = bench_size(400, 5), columns = bench_size(1000, 7);
  double *level = bench_f64(rows * columns, 1, 2), *rate = bench_f64(rows, 0, 1);
  int32_t *pinned = bench_i32(rows, 0, columns);
  for (bench_start(bench_size(40, 1000)); bench_again();) decay(rows, columns, level, rate, pinned, 0.01);
  bench_result(level, 8 * rows * columns);
}
