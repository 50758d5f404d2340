/* Nobody knows what weigh does, so its calls must keep
   their order. Replace weigh(a[i][j]) with a[i][j] * 2. */
double weigh(double x);

void apply(int n, double a[n][n]) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      a[i][j] = weigh(a[i][j]);
}
