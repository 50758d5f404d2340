// A signal through pre-emphasis, a filter, a rectifier and a moving average. Its stages have one dimension.
#include "bench.h"
#include <math.h>
#include <stdlib.h>
enum { TAPS = 8 };
static void emphasize(size_t n, const float *x, float *y) {
  for (size_t i = 0; i + 1 < n; i++) y[i] = x[i + 1] - 0.97f * x[i];
}
static void filter(size_t n, const float *x, const float *taps, float *y) {
  for (size_t i = 0; i + TAPS <= n; i++) {
    float sum = 0;
    for (int k = 0; k < TAPS; k++) sum += taps[k] * x[i + k];
    y[i] = sum;
  }
}
static void rectify(size_t n, const float *x, float *y) {
  for (size_t i = 0; i < n; i++) y[i] = fabsf(x[i]);
}
static void average(size_t n, const float *x, float *y) {
  for (size_t i = 0; i + 3 < n; i++) y[i] = 0.25f * (x[i] + x[i + 1] + x[i + 2] + x[i + 3]);
}
void kernel(size_t n, const float *signal, const float *taps, float *envelope) {
  if (n < 16) return;
  float *bright = malloc(n * sizeof *bright), *band = malloc(n * sizeof *band), *level = malloc(n * sizeof *level);
  emphasize(n, signal, bright);
  filter(n - 1, bright, taps, band);
  rectify(n - TAPS, band, level);
  average(n - TAPS, level, envelope);
  free(level);
  free(band);
  free(bright);
}
int main(void) {
  size_t n = bench_side(8000000, 100, 1);
  float *signal = bench_f32(n, -1, 1), *taps = bench_f32(TAPS, -1, 1), *envelope = bench_f32(n, 0, 1);
  for (bench_start(8); bench_again();) kernel(n, signal, taps, envelope);
  bench_result(envelope, sizeof(float) * n);
}
