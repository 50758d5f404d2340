void transpose(int n, double to[n][n], const double from[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) to[i][j] = from[j][i];
}

void product(int n, double c[n][n], const double a[n][n], const double b[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) c[i][j] += a[i][k] * b[k][j];
}

void scale(int n, float a[n][n]) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) a[i][j] *= 2;
}

#ifndef N
#define N 2000
#endif
void shift(int a[N][N]) {
  for (int j = 0; j < N; j++)
    for (int i = 1; i < N; i++) a[i][j] += a[i - 1][j];
}
