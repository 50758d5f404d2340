#include <math.h>
#define EACH(i, n) for (int i = 0; i < n; i++)

void columns(int n, int m, float *a, const float *b) {
  EACH(j, m) EACH(i, n) a[i * m + j] += 2 * b[i * m + j];
}
void integers(int n, int m, int *a, const short *b) {
  EACH(j, m) EACH(i, n) a[i * m + j] += 3 * b[i * m + j];
}
void clamped(int n, int m, float *a, const float *b) {
  EACH(j, m) EACH(i, n) a[i * m + j] = b[i * m + j] > 1 ? 1 : b[i * m + j] * 2;
}
void window(int n, int m, float *a, const float *b, const float *w) {
  EACH(i, n) EACH(j, m) EACH(y, 3) EACH(x, 3) a[i * m + j] += w[3 * y + x] * b[(i + y) * (m + 2) + j + x];
}
void product(int n, float *c, const float *a, const float *b) {
  EACH(i, n) EACH(j, n) EACH(k, n) c[i * n + j] += a[i * n + k] * b[k * n + j];
}
void row_sums(int n, int m, float *y, const float *a, const float *x) {
  EACH(i, n) EACH(j, m) y[i] += a[i * m + j] * x[j];
}
void roots(int n, float *a, const float *b) { EACH(i, n) a[i] = sqrtf(b[i]) / (1 + b[i]); }
double sum_of_roots(int n, const double *b) {
  double s = 0;
  EACH(i, n) s += sqrt(b[i]);
  return s;
}
int place_of_maximum(int n, const float *a) {
  int at = 0;
  EACH(i, n) if (a[i] > a[at]) at = i;
  return at;
}
void escape_times(int n, int *out, const float *c) {
  EACH(i, n) {
    float z = 0;
    int k = 0;
    while (z < c[i]) z = z * z + 1, k++;
    out[i] = k;
  }
}
void limited_escape_times(int n, int *out, const float *c) {
  EACH(i, n) {
    float z = 0;
    int k = 0;
    while (k < 100 && z * z < 4) z = z * z + c[i], k++;
    out[i] = k;
  }
}
void alternating_escape_times(int n, int *out, const float *c, const float *d) {
  EACH(i, n) {
    float z = 0;
    int k = 0;
    while (k < 100 && z * z < 4) z = z * z + (k & 1 ? c[i] : d[i]), k++;
    out[i] = k;
  }
}
void lazily_tested_escape_times(int n, int *out, const float *c) {
  EACH(i, n) {
    float z = 0;
    int k = 0;
    while (k < 100 && (z < 4 || z < c[i])) z = z * z + 1, k++;
    out[i] = k;
  }
}
void pairs(int n, int m, int *y, const short *a, const short *x) {
  EACH(i, n) EACH(j, m) y[i] += a[i * m + j] * x[j];
}
void fractions(int n, float *a, const float *b) {
  EACH(i, n) a[i] = 1 / (1 + 1 / (2 + 1 / (3 + 1 / (4 + 1 / b[i]))));
}

/* Their new inner loops are independent, and at least one compiler leaves them scalar. */
void scalar_strides(int n, int m, int s, double *a, const double *b) {
  EACH(j, m) EACH(i, n) a[(i * m + j) * s] += b[(i * m + j) * s];
}
void scalar_quotients(int n, int m, long *a, const long *b) {
  EACH(j, m) EACH(i, n) a[i * m + j] /= b[i * m + j];
}
void scalar_conversions(int n, int m, double *a, const long *b) {
  EACH(j, m) EACH(i, n) a[i * m + j] = b[i * m + j];
}
void scalar_extended(int n, int m, long double *a, const long double *b) {
  EACH(j, m) EACH(i, n) a[i * m + j] += b[i * m + j];
}
