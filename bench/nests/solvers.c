/* Solvers and other numerical methods. */
#include <math.h>

// 360 | 800 | 2400
void back_substitute(int n, const double u[n][n], const double b[n], double x[n]) {
  for (int i = n - 1; i >= 0; i--) {
    double s = b[i];
    for (int j = i + 1; j < n; j++) s -= u[i][j] * x[j];
    x[i] = s / (n + u[i][i]);
  }
}
// 360 | 1000 | 2400
void substitute_by_columns(int n, const double l[n * n], const double b[n], double x[n]) {
  for (int i = 0; i < n; i++) x[i] = b[i];
  for (int j = 0; j < n; j++) {
    x[j] /= n + l[j * n + j];
    for (int i = j + 1; i < n; i++) x[i] -= l[j * n + i] * x[j];
  }
}
// 64 | 150 | 400 (held out)
void eliminate(int n, double a[n][n]) {
  for (int k = 0; k < n; k++)
    for (int i = k + 1; i < n; i++) {
      a[i][k] /= n + a[k][k];
      for (int j = k + 1; j < n; j++) a[i][j] -= a[i][k] * a[k][j];
    }
}
// 75 | 140 | 320
void factor_symmetric(int n, const double a[n * n], double l[n * n]) {
  for (int j = 0; j < n; j++) {
    double d = a[j * n + j] + 2 * n;
    for (int k = 0; k < j; k++) d -= l[j * n + k] * l[j * n + k];
    l[j * n + j] = sqrt(d);
    for (int i = j + 1; i < n; i++) {
      double s = a[i * n + j];
      for (int k = 0; k < j; k++) s -= l[i * n + k] * l[j * n + k];
      l[i * n + j] = s / l[j * n + j];
    }
  }
}
// 64 40 | 400 3 | 250 200
void solve_many(int n, int m, const float l[n][n], const float b[n][m], float x[n][m]) {
  for (int c = 0; c < m; c++)
    for (int i = 0; i < n; i++) {
      float s = b[i][c];
      for (int j = 0; j < i; j++) s -= l[i][j] * x[j][c];
      x[i][c] = s / (n + l[i][i]);
    }
}
// 250 250 | 4 30000 | 800 800
void tridiagonal_lines(int lines, int n, const double a[lines][n], const double b[lines][n], double c[lines][n], double x[lines][n]) {
  for (int l = 0; l < lines; l++) {
    for (int i = 1; i < n; i++) c[l][i] = a[l][i] / (4 - a[l][i] * c[l][i - 1]);
    for (int i = n - 2; i >= 0; i--) x[l][i] = b[l][i] - c[l][i] * x[l][i + 1];
  }
}
// 250 | 600 | 1800
void jacobi_step(int n, const double a[n][n], const double b[n], const double x[n], double next[n]) {
  for (int i = 0; i < n; i++) {
    double s = b[i];
    for (int j = 0; j < n; j++)
      if (j != i) s -= a[i][j] * x[j];
    next[i] = s / a[i][i];
  }
}
// 62000 | 200000 | 1200000 (held out)
void gradient_update(int n, double step, const double p[n], const double q[n], double x[n], double r[n], double norm[1]) {
  double s = 0;
  for (int i = 0; i < n; i++) x[i] += step * p[i];
  for (int i = 0; i < n; i++) r[i] -= step * q[i];
  for (int i = 0; i < n; i++) s += r[i] * r[i];
  *norm = s;
}
// 250 250 | 800 400 | 1500 1500
void reflect(int n, int m, const double v[n], double a[n][m]) {
  for (int j = 0; j < m; j++) {
    double s = 0;
    for (int i = 0; i < n; i++) s += v[i] * a[i][j];
    for (int i = 0; i < n; i++) a[i][j] -= s / n * v[i];
  }
}
// 250 250 | 60 6000 | 1800 1800
void rotate_rows(int n, int m, double a[n][m]) {
  for (int i = 0; i < n - 1; i++)
    for (int j = 0; j < m; j++) {
      double x = a[i][j], y = a[i + 1][j];
      a[i][j] = 0.6 * x + 0.8 * y, a[i + 1][j] = 0.6 * y - 0.8 * x;
    }
}
// 8000 8 | 100000 3 | 200000 20
void horner(int n, int degree, const double c[degree + 1], const double x[n], double y[n]) {
  for (int i = 0; i < n; i++) {
    double s = c[degree];
    for (int k = degree - 1; k >= 0; k--) s = s * x[i] + c[k];
    y[i] = s;
  }
}
// 20 200 | 6 10000 | 30 3000
void lagrange(int n, int m, const double y[n], const double at[m], double out[m]) {
  for (int p = 0; p < m; p++) {
    double s = 0;
    for (int i = 0; i < n; i++) {
      double term = y[i];
      for (int j = 0; j < n; j++)
        if (j != i) term *= (at[p] - j) / (i - j);
      s += term;
    }
    out[p] = s;
  }
}
// 62000 | 200000 | 2000000 (held out)
void midpoint_rule(int n, double area[1]) {
  double s = 0;
  for (int i = 0; i < n; i++) {
    double x = (i + 0.5) / n;
    s += sqrt(1 - x * x) / (1 + x);
  }
  *area = s / n;
}
// 12000 5 | 20000 27 | 400000 7
void sparse_fixed_rows(int n, int m, const int column[n][m] /* < n */, const float a[n][m], const float x[n], float y[n]) {
  for (int i = 0; i < n; i++) {
    float s = 0;
    for (int k = 0; k < m; k++) s += a[i][k] * x[column[i][k]];
    y[i] = s;
  }
}
// 360 | 1000 | 4000
void option_tree(int n, const double payoff[n + 1], double value[n + 1]) {
  for (int i = 0; i <= n; i++) value[i] = payoff[i];
  for (int t = n - 1; t >= 0; t--)
    for (int i = 0; i <= t; i++) value[i] = 0.49 * value[i] + 0.5 * value[i + 1];
}
// 10000 | 50000 | 600000
void newton_roots(int n, const float a[n], float root[n]) {
  for (int i = 0; i < n; i++) {
    float x = a[i];
    for (int k = 0; k < 6; k++) x = (2 * x + a[i] / (x * x)) / 3;
    root[i] = x;
  }
}
