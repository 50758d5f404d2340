/* Machine learning: the nearest centre of each point. */
#include "bench.h"
#include <float.h>

void assign_clusters(const double *points, size_t n, const double *centres, size_t k, size_t dims, int *label) {
  for (size_t p = 0; p < n; p++) {
    double nearest = DBL_MAX;
    int best = 0;
    for (size_t c = 0; c < k; c++) {
      double dist = 0;
      for (size_t d = 0; d < dims; d++) {
        double diff = points[p * dims + d] - centres[c * dims + d];
        dist += diff * diff;
      }
      if (dist < nearest) {
        nearest = dist;
        best = (int)c;
      }
    }
    label[p] = best;
  }
}

int main(void) {
  size_t n = bench_side(50000, 30, 2), k = bench_size(100, 4), dims = bench_side(50, 5, 2);
  double *points = bench_f64(n * dims, 0, 1), *centres = bench_f64(k * dims, 0, 1);
  int *label = bench_i32(n, 0, 1);
  for (bench_start(bench_size(1, 10000)); bench_again();) assign_clusters(points, n, centres, k, dims, label);
  bench_work("f64", 3.0 * n * k * dims, 8.0 * (n + k) * dims);
  bench_result(label, 4 * n);
}
