/* Each function is one region. The sizes are no multiples of a work-group's, and every array is hashed whole. */
#include <math.h>
#include <stdlib.h>

struct particle { char tag; float mass; double position; };
unsigned char table[256];

void product(int n, int m, int ld, float alpha, const float *a, const float *b, float *c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= i; j++) {
      float sum = 0;
      for (int k = 0; k < m; k++) sum += a[i * ld + k] * b[k * ld + j];
      c[i * ld + j] = sqrtf(sum) / alpha + sum * alpha;
    }
}

void stencil(int steps, size_t n, double **now, double **next) {
  for (int t = 0; t < steps; t++) {
    for (size_t i = 1; i < n - 1; i++)
      for (size_t j = 1; j < n - 1; j++) next[i][j] = 0.25 * (now[i - 1][j] + now[i + 1][j] + now[i][j - 1] + now[i][j + 1]);
    for (size_t i = 1; i < n - 1; i++)
      for (size_t j = 1; j < n - 1; j++) now[i][j] = next[i][j];
  }
}

void wavefront(int n, int a[n][n]) {
  for (int i = 1; i < n; i++)
    for (int j = 1; j < n; j++) a[i][j] = (a[i - 1][j] + 3 * a[i][j - 1]) % 1009;
}

void keywords(int global, const char *constant, const double *half, _Bool *local, long *float4, double kernel) {
  for (int barrier = 0; barrier < global; barrier++) {
    local[barrier] = constant[barrier] & 6;
    float4[barrier] = (constant[barrier] < '\xf0') + table[(unsigned char)constant[barrier]] * 5000000000LL
        + lround(half[barrier] * exp(kernel) * 1e12) + abs(constant[barrier]) - 200 + (half[barrier] ? 1 : 2);
  }
}

void fields(int n, struct particle *p) {
  for (int i = 0; i < n; i += 3) p[i].position += p[i].mass * 1e-39f;
}

void sometimes(int n, const int *wanted, int *out) {
  for (int i = 0; i < n; i++)
    if (wanted[i] > 0) out[i] = wanted[i] + i;
}

void scratch(int n, int m, double a[n][m]) {
  for (int i = 0; i < n; i++) {
    double row[m];
    for (int j = 0; j < m; j++) row[j] = a[i][j] + (j > 0 ? row[j - 1] : 0);
    for (int j = 0; j < m; j++) a[i][j] = row[m - 1 - j];
  }
}

double serial(int n, const double *x, int *last) {
  double sum = 0.5;
  int i;
  for (i = 0; i < n; i++) sum = sum * 0.75 + x[i];
  *last = i;
  return sum;
}

