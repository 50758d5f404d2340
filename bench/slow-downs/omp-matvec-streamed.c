// A float matrix of 61 MB with short rows times a vector, under `omp parallel for`; build it with -fopenmp.
#include "bench.h"
void kernel(int rows, int cols, const float *m, const float *v, float *out) {
#pragma omp parallel for
  for (int r = 0; r < rows; r++) {
    float total = 0;
    for (int c = 0; c < cols; c++) total += m[r * cols + c] * v[c];
    out[r] = total;
  }
}
int main(void) {
  int rows = 53000, cols = 288;
  float *m = bench_f32(rows * cols, 0.5, 1.5), *v = bench_f32(cols + 8, 0.5, 1.5), *out = bench_f32(rows, 0.5, 1.5);
  bench_start(40);
  for (int pass = 0; bench_again(); pass++) kernel(rows, cols, m, v + pass % 8, out);
  bench_result(out, sizeof *out * rows);
}
