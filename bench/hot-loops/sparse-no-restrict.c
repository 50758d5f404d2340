// A sparse matrix times a vector, with no `restrict` on any pointer.
#include "bench.h"
void kernel(int rows, const int *begin, const int *column, const double *value, const double *x, double *y) {
  for (int r = 0; r < rows; r++) {
    double total = 0;
    for (int e = begin[r]; e < begin[r + 1]; e++) total += value[e] * x[column[e]];
    y[r] += total;
  }
}
int main(void) {
  int rows = 14000, each = 130, *begin = bench_i32(rows + 1, 0, 100), *column = bench_i32(rows * each, 0, 100);
  for (int r = 0; r <= rows; r++) begin[r] = r * each;
  for (int e = 0; e < rows * each; e++) column[e] += e % each * 100;
  double *value = bench_f64(rows * each, 0.5, 1.5), *x = bench_f64(rows, 0.5, 1.5), *y = bench_f64(rows, 0.5, 1.5);
  for (bench_start(100); bench_again();) kernel(rows, begin, column, value, x, y);
  bench_result(y, sizeof *y * rows);
}
