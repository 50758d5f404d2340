/* Machine learning: one step of gradient descent for logistic regression. */
#include "bench.h"
#include <math.h>

void logistic_step(int n, int d, const double *x, const double *target, double *w, double *error, double *grad,
                   double rate) {
  int i, j;
  for (i = 0; i < n; i++) {
    double z = 0.0;
    for (j = 0; j < d; j++) z += x[i * d + j] * w[j];
    error[i] = 1.0 / (1.0 + exp(-z)) - target[i];
  }
  for (j = 0; j < d; j++) {
    grad[j] = 0.0;
    for (i = 0; i < n; i++) grad[j] += error[i] * x[i * d + j];
  }
  for (j = 0; j < d; j++) w[j] -= rate * grad[j] / n;
}

int main(void) {
  int n = bench_side(20000, 30, 2), d = bench_side(500, 8, 2);
  double *x = bench_f64((size_t)n * d, -1, 1), *target = bench_f64(n, 0, 1), *w = bench_f64(d, -0.1, 0.1);
  double *error = bench_f64(n, 0, 0), *grad = bench_f64(d, 0, 0);
  for (bench_start(bench_size(5, 10000)); bench_again();) logistic_step(n, d, x, target, w, error, grad, 0.1);
  bench_work("f64", 4.0 * n * d, 8.0 * n * d);
  bench_result(w, 8 * d);
}
