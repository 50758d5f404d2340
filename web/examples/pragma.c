/* A pragma asks for one step, which is checked first.
   This one would read a cell before it is written.
   Change j + 1 to j - 1, and the swap is legal. */
void sweep(int n, double a[n][n]) {
#pragma omp interchange
  for (int i = 1; i < n; i++)
    for (int j = 1; j < n - 1; j++)
      a[i][j] += a[i - 1][j + 1];
}
