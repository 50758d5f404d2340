/* A matrix product as a textbook writes it. Try: loopwright verify examples/matmul.c --size n=1000 */
void matmul(int n, double c[n][n], const double a[n][n], const double b[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      c[i][j] = 0;
      for (int k = 0; k < n; k++) c[i][j] += a[i][k] * b[k][j];
    }
}
