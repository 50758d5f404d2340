/* Statistics of tables and series. */
#include <math.h>

// 4000 16 | 100000 4 | 20000 200
void column_means(int n, int m, const double x[n * m], double mean[m]) {
  for (int j = 0; j < m; j++) {
    double s = 0;
    for (int i = 0; i < n; i++) s += x[i * m + j];
    mean[j] = s / n;
  }
}
// 250 250 | 30000 10 | 3000 1000
void row_variances(int n, int m, const float x[n][m], float variance[n]) {
  for (int i = 0; i < n; i++) {
    float mean = 0, s = 0;
    for (int j = 0; j < m; j++) mean += x[i][j];
    mean /= m;
    for (int j = 0; j < m; j++) s += (x[i][j] - mean) * (x[i][j] - mean);
    variance[i] = s / (m - 1);
  }
}
// 2000 32 | 60000 5 | 20000 100
void standardize(int n, int m, const double mean[m], const double spread[m], const double x[n][m], double z[n][m]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) z[i][j] = (x[i][j] - mean[j]) / spread[j];
}
// 300 16 | 20000 4 | 3000 64 (held out)
void scatter_matrix(int n, int m, const double x[n][m], double s[m][m]) {
  for (int i = 0; i < n; i++)
    for (int a = 0; a < m; a++)
      for (int b = 0; b < m; b++) s[a][b] += x[i][a] * x[i][b];
}
// 65000 | 300000 | 4000000
void value_range(int n, const float x[n], float range[2]) {
  float low = x[0], high = x[0];
  for (int i = 1; i < n; i++) {
    if (x[i] < low) low = x[i];
    if (x[i] > high) high = x[i];
  }
  range[0] = low, range[1] = high;
}
// 6500 10 | 300 1000 | 40000 100
void row_winners(int n, int m, const float x[n * m], int winner[n]) {
  for (int i = 0; i < n; i++) {
    int best = 0;
    float most = x[i * m];
    for (int j = 1; j < m; j++)
      if (x[i * m + j] > most) most = x[i * m + j], best = j;
    winner[i] = best;
  }
}
// 65000 | 300000 | 3000000
void histogram(int n, const int bin[n] /* < 64 */, int count[64]) {
  for (int i = 0; i < n; i++) count[bin[i]]++;
}
// 4000 20 | 60000 5 | 30000 200
void moving_mean(int n, int width, const double x[n + width], double mean[n]) {
  for (int i = 0; i < n; i++) {
    double s = 0;
    for (int k = 0; k < width; k++) s += x[i + k];
    mean[i] = s / width;
  }
}
// 250 250 | 30000 12 | 1500 1500 (held out)
void running_totals(int n, int m, const double x[n][m], double total[n][m]) {
  for (int i = 0; i < n; i++) {
    double s = 0;
    for (int j = 0; j < m; j++) total[i][j] = s += x[i][j];
  }
}
// 64 20 | 400 2 | 300 64
void distances(int n, int d, const float x[n * d], float out[n * n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      float s = 0;
      for (int k = 0; k < d; k++) s += (x[i * d + k] - x[j * d + k]) * (x[i * d + k] - x[j * d + k]);
      out[i * n + j] = sqrtf(s);
    }
}
// 100 100 8 | 200 2000 1 | 100 20000 2
void kernel_total(int n, int m, int d, const double x[n * d], const double y[m * d], double out[1]) {
  double total = 0;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      double s = 1;
      for (int k = 0; k < d; k++) s += x[i * d + k] * y[j * d + k];
      total += s * s;
    }
  *out = total;
}
// 260 | 1000 | 5000
void ranks(int n, const float x[n], int rank[n]) {
  for (int i = 0; i < n; i++) {
    int below = 0;
    for (int j = 0; j < n; j++) below += x[j] < x[i];
    rank[i] = below;
  }
}
// 250 250 | 500 400 | 1500 1500
void chi_square(int n, int m, const double seen[n][m], const double row[n], const double column[m], double out[1]) {
  double s = 0;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      double expected = row[i] * column[j];
      s += (seen[i][j] - expected) * (seen[i][j] - expected) / expected;
    }
  *out = s;
}
// 62000 | 200000 | 2000000 (held out)
void line_fit(int n, const double x[n], const double y[n], double sums[4]) {
  double sx = 0, sy = 0, sxx = 0, sxy = 0;
  for (int i = 0; i < n; i++) sx += x[i], sy += y[i], sxx += x[i] * x[i], sxy += x[i] * y[i];
  sums[0] = sx, sums[1] = sy, sums[2] = sxx, sums[3] = sxy;
}
// 100 100 | 64 1000 | 200 4000
void density(int n, int m, const double at[n], const double x[m], double out[n]) {
  for (int i = 0; i < n; i++) {
    double s = 0;
    for (int j = 0; j < m; j++) s += exp(-8 * (at[i] - x[j]) * (at[i] - x[j]));
    out[i] = s / m;
  }
}
// 4000 16 | 100000 3 | 40000 100
void group_sums(int n, int m, const int group[n] /* < 10 */, const float x[n][m], float sum[10][m]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) sum[group[i]][j] += x[i][j];
}
