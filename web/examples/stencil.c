/* Heat spreads along a rod. Each step sweeps both arrays,
   so a long rod never stays in the cache. */
void heat(int steps, int n, double a[n], double b[n]) {
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      b[i] = 0.33 * (a[i - 1] + a[i] + a[i + 1]);
    for (int i = 1; i < n - 1; i++)
      a[i] = 0.33 * (b[i - 1] + b[i] + b[i + 1]);
  }
}
