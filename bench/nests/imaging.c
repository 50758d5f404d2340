/* Images of floats. */
#include <math.h>

// 300 240 | 800 600 | 2560 1600
void brighten(int w, int h, float gain, const float in[h * w], float out[h * w]) {
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) out[y * w + x] = fminf(gain * in[y * w + x] + 0.1f, 1);
}
// 200 150 | 640 480 | 1920 1080
void luminance(int w, int h, const float rgb[h][w][3], float grey[h][w]) {
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) grey[y][x] = 0.3f * rgb[y][x][0] + 0.59f * rgb[y][x][1] + 0.11f * rgb[y][x][2];
}
// 10000 | 100000 | 1500000
void colour_matrix(int n, const float m[3][3], const float in[n][3], float out[n][3]) {
  for (int p = 0; p < n; p++)
    for (int r = 0; r < 3; r++) {
      float s = 0;
      for (int c = 0; c < 3; c++) s += m[r][c] * in[p][c];
      out[p][r] = s;
    }
}
// 160 150 3 | 400 300 4 | 1280 1000 3 (held out)
void white_balance(int w, int h, int channels, const float gain[channels], const float in[h * w * channels], float out[h * w * channels]) {
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++)
      for (int c = 0; c < channels; c++) out[(y * w + x) * channels + c] = gain[c] * in[(y * w + x) * channels + c];
}
// 300 240 | 640 480 | 2560 1600
void sobel(int w, int h, const float p[h][w], float edge[h][w]) {
  for (int y = 1; y < h - 1; y++)
    for (int x = 1; x < w - 1; x++) {
      float gx = p[y - 1][x + 1] + 2 * p[y][x + 1] + p[y + 1][x + 1] - p[y - 1][x - 1] - 2 * p[y][x - 1] - p[y + 1][x - 1];
      float gy = p[y + 1][x - 1] + 2 * p[y + 1][x] + p[y + 1][x + 1] - p[y - 1][x - 1] - 2 * p[y - 1][x] - p[y - 1][x + 1];
      edge[y][x] = fabsf(gx) + fabsf(gy);
    }
}
// 100 100 | 400 300 | 1920 1080
void filter_5x5(int w, int h, const float k[5][5], const float in[h + 4][w + 4], float out[h][w]) {
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) {
      float s = 0;
      for (int j = 0; j < 5; j++)
        for (int i = 0; i < 5; i++) s += k[j][i] * in[y + j][x + i];
      out[y][x] = s;
    }
}
// 120 100 3 | 200 150 7 | 800 600 3
void filter_any(int w, int h, int n, const float k[n * n], const float in[h * w], float out[h * w]) {
  for (int y = 0; y <= h - n; y++)
    for (int x = 0; x <= w - n; x++) {
      float s = 0;
      for (int j = 0; j < n; j++)
        for (int i = 0; i < n; i++) s += k[j * n + i] * in[(y + j) * w + x + i];
      out[y * w + x] = s;
    }
}
// 128 100 5 | 400 300 9 | 1024 768 5
void blur_columns(int w, int h, int n, const float k[n], const float in[h + n][w], float out[h][w]) {
  for (int x = 0; x < w; x++)
    for (int y = 0; y < h; y++) {
      float s = 0;
      for (int t = 0; t < n; t++) s += k[t] * in[y + t][x];
      out[y][x] = s;
    }
}
// 300 240 | 640 480 | 2048 1500 (held out)
void box_two_passes(int w, int h, const float in[h][w], float mid[h][w], float out[h][w]) {
  for (int y = 0; y < h; y++)
    for (int x = 1; x < w - 1; x++) mid[y][x] = (in[y][x - 1] + in[y][x] + in[y][x + 1]) / 3;
  for (int y = 1; y < h - 1; y++)
    for (int x = 1; x < w - 1; x++) out[y][x] = (mid[y - 1][x] + mid[y][x] + mid[y + 1][x]) / 3;
}
// 100 90 | 320 240 | 1000 700
void blur_clamped(int w, int h, const float in[h * w], float out[h * w]) {
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) {
      float s = 0;
      for (int d = -3; d <= 3; d++) s += in[y * w + (x + d < 0 ? 0 : x + d >= w ? w - 1 : x + d)];
      out[y * w + x] = s / 7;
    }
}
// 300 220 | 500 400 | 1500 1000
void halve(int w, int h, const float in[2 * h][2 * w], float out[h][w]) {
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++)
      out[y][x] = 0.25f * (in[2 * y][2 * x] + in[2 * y][2 * x + 1] + in[2 * y + 1][2 * x] + in[2 * y + 1][2 * x + 1]);
}
// 150 120 | 400 300 | 1400 1000
void enlarge(int w, int h, const float in[h][w], float out[2 * h][2 * w]) {
  for (int y = 0; y < 2 * h; y++)
    for (int x = 0; x < 2 * w; x++) out[y][x] = in[y / 2][x / 2];
}
// 300 240 | 512 512 | 2000 1500
void rotate_quarter(int w, int h, const float in[h * w], float out[w * h]) {
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) out[x * h + (h - 1 - y)] = in[y * w + x];
}
// 20000 | 100000 | 1000000 (held out)
void composite(int n, const float top[n][4], const float under[n][4], float out[n][4]) {
  for (int p = 0; p < n; p++)
    for (int c = 0; c < 4; c++) out[p][c] = top[p][c] + (1 - top[p][3]) * under[p][c];
}
// 25000 3 | 100000 4 | 1500000 3
void to_planes(int n, int channels, const float in[n * channels], float out[channels * n]) {
  for (int p = 0; p < n; p++)
    for (int c = 0; c < channels; c++) out[c * n + p] = in[p * channels + c];
}
// 300 240 | 640 480 | 2000 1500
void vignette(int w, int h, const float in[h][w], float out[h][w]) {
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) {
      float dx = x - 0.5f * w, dy = y - 0.5f * h;
      out[y][x] = in[y][x] / (1 + 0.001f * sqrtf(dx * dx + dy * dy));
    }
}
