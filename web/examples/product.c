/* A textbook matrix product. Its inner loop walks down
   a column of b, against the order of memory. */
void product(int n, double c[n][n],
             const double a[n][n], const double b[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      c[i][j] = 0;
      for (int k = 0; k < n; k++)
        c[i][j] += a[i][k] * b[k][j];
    }
}
