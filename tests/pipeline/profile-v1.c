void filter(int n, int taps, float *y, const float *x, const float *w) {
  for (int i = 0; i < n; i++) {
    float sum = 0;
    for (int k = 0; k < taps; k++) sum += x[i + k] * w[k];
    y[i] = sum;
  }
}

void column_sums(int rows, int columns, float *sums, const float *a) {
  for (int j = 0; j < columns; j++) {
    float sum = 0;
    for (int i = 0; i < rows; i++) sum += a[i * columns + j];
    sums[j] = sum;
  }
}

void scale(int n, double a[n][n]) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) a[i][j] *= 2;
}
