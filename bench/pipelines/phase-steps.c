// Steps the Cahn-Hilliard equation. The time loop calls its sweeps and a boundary function, and swaps two fields.
#include "bench.h"
#include <stdlib.h>
static void potential(int n, const float *c, float *mu) {
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < n - 1; j++) {
      const float v = c[i * n + j];
      mu[i * n + j] = v * v * v - v - (c[(i - 1) * n + j] + c[(i + 1) * n + j] + c[i * n + j - 1] + c[i * n + j + 1] - 4 * v);
    }
}
static void no_flux(int n, float *f) {
  for (int j = 1; j < n - 1; j++) f[j] = f[n + j], f[(n - 1) * n + j] = f[(n - 2) * n + j];
  for (int i = 0; i < n; i++) f[i * n] = f[i * n + 1], f[i * n + n - 1] = f[i * n + n - 2];
}
static void advance(int n, const float *c, const float *mu, float *next) {
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < n - 1; j++)
      next[i * n + j] = c[i * n + j] + 0.01f * (mu[(i - 1) * n + j] + mu[(i + 1) * n + j] + mu[i * n + j - 1] + mu[i * n + j + 1] - 4 * mu[i * n + j]);
}
void kernel(int n, int steps, float *c, float *next) {
  float *mu = malloc(sizeof(float) * n * n);
  if (!mu) abort();
  for (int t = 0; t < steps; t++) {
    potential(n, c, mu);
    no_flux(n, mu);
    advance(n, c, mu, next);
    float *old = c;
    c = next, next = old;
  }
  free(mu);
}
int main(void) {
  int n = bench_side(3000, 12, 2), steps = bench_size(6, 2);
  float *c = bench_f32(n * n, -0.5, 0.5), *next = bench_f32(n * n, -0.5, 0.5);
  for (bench_start(2); bench_again();) kernel(n, steps, c, next);
  bench_result(c, sizeof(float) * n * n);
}
