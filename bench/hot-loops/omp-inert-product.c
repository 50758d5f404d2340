// A matrix product under `omp parallel for`, built without -fopenmp, where the pragma does nothing.
#include "bench.h"
void kernel(int rows, int cols, int depth, float scale, const float *a, const float *b, float *c) {
#pragma omp parallel for
  for (int r = 0; r < rows; r++)
    for (int d = 0; d < depth; d++) {
      float factor = scale * a[r * depth + d];
      for (int x = 0; x < cols; x++) c[r * cols + x] += factor * b[d * cols + x];
    }
}
int main(void) {
  int rows = 256, cols = 3136, depth = 576;
  float *a = bench_f32(rows * depth, 0.5, 1.5), *b = bench_f32(depth * cols, 0.5, 1.5), *c = bench_f32(rows * cols, 0.5, 1.5);
  for (bench_start(6); bench_again();) kernel(rows, cols, depth, 0.5f, a, b, c);
  bench_result(c, sizeof *c * rows * cols);
}
