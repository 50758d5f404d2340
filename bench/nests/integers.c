/* Dynamic programs, graphs, hashes and other work on integers. */
#include <stdint.h>

// 250 250 | 20 10000 | 1400 1400
void edit_distance(int n, int m, const char a[n], const char b[m], int d[n + 1][m + 1]) {
  for (int i = 1; i <= n; i++)
    for (int j = 1; j <= m; j++) {
      int best = d[i - 1][j - 1] + (a[i - 1] != b[j - 1]);
      if (d[i - 1][j] + 1 < best) best = d[i - 1][j] + 1;
      if (d[i][j - 1] + 1 < best) best = d[i][j - 1] + 1;
      d[i][j] = best;
    }
}
// 320 240 | 800 600 | 2400 1600
void cheapest_seam(int w, int h, const int energy[h][w], int cost[h][w]) {
  for (int y = 1; y < h; y++)
    for (int x = 1; x < w - 1; x++) {
      int least = cost[y - 1][x];
      if (cost[y - 1][x - 1] < least) least = cost[y - 1][x - 1];
      if (cost[y - 1][x + 1] < least) least = cost[y - 1][x + 1];
      cost[y][x] = energy[y][x] + least;
    }
}
// 42 | 90 | 200
void shortest_paths(int n, int d[n * n]) {
  for (int k = 0; k < n; k++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        if (d[i * n + k] + d[k * n + j] < d[i * n + j]) d[i * n + j] = d[i * n + k] + d[k * n + j];
}
// 250 16 | 20000 4 | 400 100
void best_states(int steps, int n, const int move[n][n], const int emit[steps][n], int score[steps][n]) {
  for (int t = 1; t < steps; t++)
    for (int j = 0; j < n; j++) {
      int best = 0;
      for (int i = 0; i < n; i++)
        if (score[t - 1][i] + move[i][j] > best) best = score[t - 1][i] + move[i][j];
      score[t][j] = best + emit[t][j];
    }
}
// 72 | 130 | 320 (held out)
void cheapest_splits(int n, const int weight[n], int cost[n][n]) {
  for (int length = 2; length < n; length++)
    for (int i = 0; i + length < n; i++) {
      int best = 1 << 30;
      for (int k = i + 1; k < i + length; k++)
        if (cost[i][k] + cost[k][i + length] < best) best = cost[i][k] + cost[k][i + length];
      cost[i][i + length] = best + weight[i];
    }
}
// 360 | 900 | 3000
void pascal_rows(int n, uint32_t c[n][n]) {
  for (int i = 1; i < n; i++)
    for (int j = 1; j <= i; j++) c[i][j] = c[i - 1][j - 1] + c[i - 1][j];
}
// 360 | 900 | 2600
void longest_rise(int n, const int x[n], int length[n]) {
  for (int i = 0; i < n; i++) {
    length[i] = 1;
    for (int j = 0; j < i; j++)
      if (x[j] < x[i] && length[j] + 1 > length[i]) length[i] = length[j] + 1;
  }
}
// 4000 16 | 300 1000 | 50000 64
void hash_keys(int n, int m, const uint8_t key[n * m], uint32_t hash[n]) {
  for (int i = 0; i < n; i++) {
    uint32_t h = 2166136261u;
    for (int j = 0; j < m; j++) h = (h ^ key[i * m + j]) * 16777619u;
    hash[i] = h;
  }
}
// 62000 | 250000 | 2500000
void scramble(int n, const uint64_t x[n], uint64_t y[n]) {
  for (int i = 0; i < n; i++) {
    uint64_t v = (x[i] ^ x[i] >> 31) * 0x9e3779b97f4a7c15u;
    y[i] = v ^ v >> 29;
  }
}
// 70000 | 500000 | 8000000 (held out)
void checksum(int n, const uint16_t word[n], uint32_t out[1]) {
  uint32_t s = 0;
  for (int i = 0; i < n; i++) s += word[i];
  *out = s;
}
// 42 | 80 | 180
void product_modulo(int n, const uint32_t a[n][n], const uint32_t b[n][n], uint32_t c[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      uint64_t s = 0;
      for (int k = 0; k < n; k++) s += (uint64_t)a[i][k] * b[k][j];
      c[i][j] = s % 1000003;
    }
}
// 64 16 | 300 4 | 300 100
void shared_bits(int n, int words, const uint64_t set[n][words], uint8_t meets[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      uint64_t common = 0;
      for (int k = 0; k < words; k++) common |= set[i][k] & set[j][k];
      meets[i][j] = common != 0;
    }
}
// 260 | 1000 | 4000
void degrees(int n, const uint8_t edge[n][n], int out[n], int in[n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) out[i] += edge[i][j] & 1, in[j] += edge[i][j] & 1;
}
// 8000 8 | 100000 4 | 100000 40
void mismatches(int n, int m, const char text[n + m], const char pattern[m], int count[n]) {
  for (int i = 0; i < n; i++) {
    int s = 0;
    for (int j = 0; j < m; j++) s += text[i + j] != pattern[j];
    count[i] = s;
  }
}
// 260 260 | 12 30000 | 2000 2000 (held out)
void diagonal_sums(int n, int m, const int a[n][m], unsigned sum[n + m]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) sum[i + j] += a[i][j];
}
// 150 | 1000 | 15000
void transform_blocks(int n, const int16_t basis[8][8], const int16_t in[n][8][8], int16_t out[n][8][8]) {
  for (int b = 0; b < n; b++)
    for (int y = 0; y < 8; y++)
      for (int u = 0; u < 8; u++) {
        int s = 0;
        for (int x = 0; x < 8; x++) s += basis[u][x] * in[b][y][x];
        out[b][y][u] = s >> 12;
      }
}
