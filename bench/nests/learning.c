/* Layers of neural networks. */
#include <math.h>
#include <stdint.h>

// 1 256 256 | 16 784 10 | 32 400 400 (held out)
void dense_relu(int batch, int n, int m, const float x[batch * n], const float w[m * n], const float bias[m], float y[batch * m]) {
  for (int b = 0; b < batch; b++)
    for (int o = 0; o < m; o++) {
      float s = bias[o];
      for (int i = 0; i < n; i++) s += w[o * n + i] * x[b * n + i];
      y[b * m + o] = s > 0 ? s : 0;
    }
}
// 256 256 | 2000 512 | 6000 4096
void dense_int8(int m, int n, const int8_t w[m * n], const int8_t x[n], int32_t y[m]) {
  for (int o = 0; o < m; o++) {
    int32_t s = 0;
    for (int i = 0; i < n; i++) s += w[o * n + i] * x[i];
    y[o] = s;
  }
}
// 64 1024 | 4000 49 | 256 12544
void bias_leaky(int channels, int n, const float bias[channels], const float x[channels * n], float y[channels * n]) {
  for (int c = 0; c < channels; c++)
    for (int i = 0; i < n; i++) {
      float v = x[c * n + i] - bias[c];
      y[c * n + i] = v > 0 ? v : 0.1f * v;
    }
}
// 1000 10 | 64 1000 | 1000 700
void softmax(int n, int m, const float x[n][m], float y[n][m]) {
  for (int i = 0; i < n; i++) {
    float most = x[i][0], s = 0;
    for (int j = 1; j < m; j++) most = x[i][j] > most ? x[i][j] : most;
    for (int j = 0; j < m; j++) s += y[i][j] = expf(x[i][j] - most);
    for (int j = 0; j < m; j++) y[i][j] /= s;
  }
}
// 128 512 | 4 40000 | 4000 768
void rms_norm(int n, int m, const float gain[m], const float x[n * m], float y[n * m]) {
  for (int i = 0; i < n; i++) {
    float s = 0;
    for (int j = 0; j < m; j++) s += x[i * m + j] * x[i * m + j];
    s = 1 / sqrtf(s / m + 1e-5f);
    for (int j = 0; j < m; j++) y[i * m + j] = gain[j] * s * x[i * m + j];
  }
}
// 100 14 | 32 56 | 64 112 (held out)
void max_pool(int channels, int n, const float x[channels][2 * n][2 * n], float y[channels][n][n]) {
  for (int c = 0; c < channels; c++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++) {
        float most = -1e30f;
        for (int a = 0; a < 2; a++)
          for (int b = 0; b < 2; b++)
            if (x[c][2 * i + a][2 * j + b] > most) most = x[c][2 * i + a][2 * j + b];
        y[c][i][j] = most;
      }
}
// 4 8 16 | 3 16 32 | 32 32 24
void convolve_planes(int in, int out, int n, const float w[out][in][3][3], const float x[in][n + 2][n + 2], float y[out][n][n]) {
  for (int o = 0; o < out; o++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++) {
        float s = 0;
        for (int c = 0; c < in; c++)
          for (int a = 0; a < 3; a++)
            for (int b = 0; b < 3; b++) s += w[o][c][a][b] * x[c][i + a][j + b];
        y[o][i][j] = s;
      }
}
// 16 32 | 100 3 | 112 96
void depthwise(int n, int channels, const float w[3][3][channels], const float x[n + 2][n + 2][channels], float y[n][n][channels]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int c = 0; c < channels; c++) {
        float s = 0;
        for (int a = 0; a < 3; a++)
          for (int b = 0; b < 3; b++) s += w[a][b][c] * x[i + a][j + b][c];
        y[i][j][c] = s;
      }
}
// 8 32 3 | 256 7 3 | 32 64 5
void image_to_columns(int channels, int n, int k, const float x[channels][n + k][n + k], float y[channels][k][k][n][n]) {
  for (int c = 0; c < channels; c++)
    for (int a = 0; a < k; a++)
      for (int b = 0; b < k; b++)
        for (int i = 0; i < n; i++)
          for (int j = 0; j < n; j++) y[c][a][b][i][j] = x[c][i + a][j + b];
}
// 62000 | 250000 | 2500000
void momentum(int n, float rate, const float gradient[n], float speed[n], float weight[n]) {
  for (int i = 0; i < n; i++) speed[i] = 0.9f * speed[i] + gradient[i], weight[i] -= rate * speed[i];
}
// 512 128 | 8000 24 | 4000 768 (held out)
void embed(int n, int m, const int token[n] /* < 500 */, const float table[500][m], const float place[n][m], float y[n][m]) {
  for (int t = 0; t < n; t++)
    for (int j = 0; j < m; j++) y[t][j] = table[token[t]][j] + place[t][j];
}
// 4 256 64 | 12 500 48 | 32 1024 128
void weigh_values(int heads, int n, int m, const float a[heads][n], const float v[n][heads][m], float y[heads][m]) {
  for (int h = 0; h < heads; h++) {
    for (int j = 0; j < m; j++) y[h][j] = 0;
    for (int t = 0; t < n; t++)
      for (int j = 0; j < m; j++) y[h][j] += a[h][t] * v[t][h][j];
  }
}
// 2 48 32 | 8 40 16 | 4 200 64
void causal_scores(int heads, int n, int m, const float q[heads][n][m], const float k[heads][n][m], float a[heads][n][n]) {
  for (int h = 0; h < heads; h++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j <= i; j++) {
        float s = 0;
        for (int d = 0; d < m; d++) s += q[h][i][d] * k[h][j][d];
        a[h][i][j] = 0.125f * s;
      }
}
// 2000 | 10000 | 100000
void quantize_groups(int n, const float x[n][32], float scale[n], int8_t q[n][32]) {
  for (int g = 0; g < n; g++) {
    float most = 0;
    for (int i = 0; i < 32; i++)
      if (fabsf(x[g][i]) > most) most = fabsf(x[g][i]);
    scale[g] = most / 127;
    for (int i = 0; i < 32; i++) q[g][i] = (int8_t)(x[g][i] / scale[g]);
  }
}
// 1280 49 | 64 3136 | 20000 196
void average_pool(int channels, int n, const float x[channels * n], float y[channels]) {
  for (int c = 0; c < channels; c++) {
    y[c] = 0;
    for (int i = 0; i < n; i++) y[c] += x[c * n + i];
    y[c] /= n;
  }
}
// 64 32 | 20 128 | 60 300 (held out)
void recurrent(int steps, int n, const float w[n][n], const float x[steps][n], float state[steps + 1][n]) {
  for (int t = 0; t < steps; t++)
    for (int i = 0; i < n; i++) {
      float s = x[t][i];
      for (int j = 0; j < n; j++) s += w[i][j] * state[t][j];
      state[t + 1][i] = s / (1 + fabsf(s));
    }
}
