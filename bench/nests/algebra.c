/* Vectors and matrices. */
#include <math.h>

// 65000 | 300000 | 3000000 (held out)
void axpy(int n, double a, const double x[n], double y[n]) {
  for (int i = 0; i < n; i++) y[i] += a * x[i];
}
// 65000 | 300000 | 2000000
void dot(int n, const double x[n], const double y[n], double out[1]) {
  double s = 0;
  for (int i = 0; i < n; i++) s += x[i] * y[i];
  *out = s;
}
// 256 256 | 30000 12 | 2000 3000
void matrix_vector(int n, int m, const float a[n * m], const float x[m], float y[n]) {
  for (int i = 0; i < n; i++) {
    float s = 0;
    for (int j = 0; j < m; j++) s += a[i * m + j] * x[j];
    y[i] = s;
  }
}
// 250 250 | 12 30000 | 1800 1800
void transposed_vector(int n, int m, const double a[n * m], const double x[n], double y[m]) {
  for (int j = 0; j < m; j++) {
    double s = 0;
    for (int i = 0; i < n; i++) s += a[i * m + j] * x[i];
    y[j] = s;
  }
}
// 250 250 | 600 500 | 2000 2000
void rank_one(int n, int m, const double x[n], const double y[m], double a[n][m]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) a[i][j] += x[i] * y[j];
}
// 48 48 48 | 2000 8 30 | 200 200 200 (held out)
void product(int n, int m, int l, const float a[n * l], const float b[l * m], float c[n * m]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      float s = 0;
      for (int k = 0; k < l; k++) s += a[i * l + k] * b[k * m + j];
      c[i * m + j] = s;
    }
}
// 70 70 70 | 300 300 4 | 300 300 300
void product_by_rows(int n, int m, int l, const double a[n][l], const double b[l][m], double c[n][m]) {
  for (int i = 0; i < n; i++)
    for (int k = 0; k < l; k++)
      for (int j = 0; j < m; j++) c[i][j] += a[i][k] * b[k][j];
}
// 1000 | 10000 | 150000
void many_4x4(int n, const float a[n][4][4], const float b[n][4][4], float c[n][4][4]) {
  for (int p = 0; p < n; p++)
    for (int i = 0; i < 4; i++)
      for (int j = 0; j < 4; j++) {
        float s = 0;
        for (int k = 0; k < 4; k++) s += a[p][i][k] * b[p][k][j];
        c[p][i][j] = s;
      }
}
// 32 200 | 8 10000 | 150 500
void gram(int n, int m, const double a[n][m], double g[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= i; j++) {
      double s = 0;
      for (int k = 0; k < m; k++) s += a[i][k] * a[j][k];
      g[i][j] = s;
    }
}
// 250 | 512 | 1500
void symmetrize(int n, const double a[n][n], double s[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) s[i][j] = 0.5 * (a[i][j] + a[j][i]);
}
// 360 | 700 | 2000 (held out)
void transpose_in_place(int n, float a[n * n]) {
  for (int i = 0; i < n; i++)
    for (int j = i + 1; j < n; j++) {
      float t = a[i * n + j];
      a[i * n + j] = a[j * n + i], a[j * n + i] = t;
    }
}
// 360 | 800 | 2400
void symmetric_vector(int n, const double a[n][n], const double x[n], double y[n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < i; j++) y[i] += a[i][j] * x[j], y[j] += a[i][j] * x[i];
}
// 10000 7 | 20000 21 | 400000 9
void band_vector(int n, int band, const double a[n][band], const double x[n + band], double y[n]) {
  for (int i = 0; i < n; i++) {
    y[i] = 0;
    for (int k = 0; k < band; k++) y[i] += a[i][k] * x[i + k];
  }
}
// 16 16 | 100 6 | 30 60
void kronecker(int n, int m, const float a[n][n], const float b[m][m], float c[n][m][n][m]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < m; k++)
        for (int l = 0; l < m; l++) c[i][k][j][l] = a[i][j] * b[k][l];
}
// 250 250 | 40000 8 | 1800 1800
void one_norm(int n, int m, const double a[n][m], double out[1]) {
  double most = 0;
  for (int j = 0; j < m; j++) {
    double s = 0;
    for (int i = 0; i < n; i++) s += fabs(a[i][j]);
    if (s > most) most = s;
  }
  *out = most;
}
// 250 250 | 700 500 | 1800 1800 (held out)
void quadratic_form(int n, int m, const double a[n][m], const double x[n], const double y[m], double out[1]) {
  double total = 0;
  for (int i = 0; i < n; i++) {
    double s = 0;
    for (int j = 0; j < m; j++) s += a[i][j] * y[j];
    total += x[i] * s;
  }
  *out = total;
}
