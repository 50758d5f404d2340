/* `product FORM N`: a matrix product as three plain loops, or by OpenBLAS under -DUSE_CBLAS. In the form (nn, nt, tn
 * or tt), t marks a transposed operand. Inputs are small integers, so that any order of the sums gives the same bits. */
#include "bench.h"
#include <stdio.h>
#include <stdlib.h>

#ifdef SINGLE
typedef float real;
#else
typedef double real;
#endif

#ifdef USE_CBLAS
#include <cblas.h>

static void multiply(int a_transposed, int b_transposed, int n, const real *a, const real *b, real *c) {
  _Generic(*c, float: cblas_sgemm, double: cblas_dgemm)(CblasRowMajor, a_transposed ? CblasTrans : CblasNoTrans,
                                                        b_transposed ? CblasTrans : CblasNoTrans, n, n, n, 1, a, n, b,
                                                        n, 1, c, n);
}

static void describe(void) { printf("note %s\n", openblas_get_config()); }
#else
void product_nn(int n, const real *a, const real *b, real *c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) c[i * n + j] += a[i * n + k] * b[k * n + j];
}

void product_nt(int n, const real *a, const real *b, real *c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) c[i * n + j] += a[i * n + k] * b[j * n + k];
}

void product_tn(int n, const real *a, const real *b, real *c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) c[i * n + j] += a[k * n + i] * b[k * n + j];
}

void product_tt(int n, const real *a, const real *b, real *c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) c[i * n + j] += a[k * n + i] * b[j * n + k];
}

static void multiply(int a_transposed, int b_transposed, int n, const real *a, const real *b, real *c) {
  if (a_transposed) (b_transposed ? product_tt : product_tn)(n, a, b, c);
  else (b_transposed ? product_nt : product_nn)(n, a, b, c);
}

static void describe(void) {}
#endif

static real *new_matrix(int n) {
  int32_t *values = bench_i32((size_t)n * n, 1, 64);
  real *matrix = malloc(sizeof(real) * n * n);
  if (!matrix) perror("malloc"), exit(1);
  for (int i = 0; i < n * n; i++) matrix[i] = (real)values[i];
  free(values);
  return matrix;
}

int main(int argc, char **argv) {
  if (argc != 3) return fputs("usage: product nn|nt|tn|tt N\n", stderr), 2;
  int n = bench_size(atoi(argv[2]), atoi(argv[2]) / 100);
  real *a = new_matrix(n), *b = new_matrix(n), *c = new_matrix(n);
  for (bench_start(bench_size(1, 100)); bench_again();) multiply(argv[1][0] == 't', argv[1][1] == 't', n, a, b, c);
  bench_work(sizeof(real) == 4 ? "f32" : "f64", 2.0 * n * n * n, 3.0 * sizeof(real) * n * n);
  bench_result(c, sizeof(real) * n * n);
  describe();
}
