// Sharpens three colour planes by their luminance. Each pass is a function on plain pointers, and the windows are loops.
#include "bench.h"
#include <stdio.h>
#include <stdlib.h>
static const float WEIGHTS[5] = {0.0625f, 0.25f, 0.375f, 0.25f, 0.0625f};
static void *checked_malloc(size_t bytes) {
  void *memory = malloc(bytes);
  if (!memory) {
    fprintf(stderr, "out of memory\n");
    exit(EXIT_FAILURE);
  }
  return memory;
}
static void luminance(int n, int m, const float *r, const float *g, const float *b, float *grey) {
  for (int i = 0; i < n * m; i++) grey[i] = 0.299f * r[i] + 0.587f * g[i] + 0.114f * b[i];
}
static void blur_down(int n, int m, const float *from, float *to) {
  for (int i = 2; i < n - 2; i++)
    for (int j = 0; j < m; j++) {
      float sum = 0;
      for (int k = -2; k <= 2; k++) sum += WEIGHTS[k + 2] * from[(i + k) * m + j];
      to[i * m + j] = sum;
    }
}
static void blur_across(int n, int m, const float *from, float *to) {
  for (int i = 2; i < n - 2; i++)
    for (int j = 2; j < m - 2; j++) {
      float sum = 0;
      for (int k = -2; k <= 2; k++) sum += WEIGHTS[k + 2] * from[i * m + j + k];
      to[i * m + j] = sum;
    }
}
static void gain_of(int n, int m, const float *grey, const float *soft, float *gain) {
  for (int i = 2; i < n - 2; i++)
    for (int j = 2; j < m - 2; j++) gain[i * m + j] = (2 * grey[i * m + j] - soft[i * m + j]) / grey[i * m + j];
}
static void scale(int n, int m, const float *plane, const float *gain, float *out) {
  for (int i = 2; i < n - 2; i++)
    for (int j = 2; j < m - 2; j++) out[i * m + j] = gain[i * m + j] * plane[i * m + j];
}
void kernel(int n, int m, const float *r, const float *g, const float *b, float *r2, float *g2, float *b2) {
  const size_t bytes = sizeof(float) * n * m;
  float *grey = checked_malloc(bytes), *half = checked_malloc(bytes);
  float *soft = checked_malloc(bytes), *gain = checked_malloc(bytes);
  luminance(n, m, r, g, b, grey);
  blur_down(n, m, grey, half);
  blur_across(n, m, half, soft);
  gain_of(n, m, grey, soft, gain);
  scale(n, m, r, gain, r2);
  scale(n, m, g, gain, g2);
  scale(n, m, b, gain, b2);
  free(grey);
  free(half);
  free(soft);
  free(gain);
}
int main(void) {
  int n = bench_side(1536, 12, 2), m = bench_side(2560, 16, 2);
  float *in[3], *out[3];
  for (int c = 0; c < 3; c++) in[c] = bench_f32(n * m, 0.1, 1), out[c] = bench_f32(n * m, 0, 1);
  for (bench_start(8); bench_again();) kernel(n, m, in[0], in[1], in[2], out[0], out[1], out[2]);
  for (int c = 0; c < 3; c++) bench_result(out[c], sizeof(float) * n * m);
}
