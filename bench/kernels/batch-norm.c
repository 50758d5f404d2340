/* Machine learning: batch normalization of a samples-by-features matrix. */
#include "bench.h"
#include <math.h>

void batch_norm(const float *x, float *y, const float *gamma, const float *beta, int samples, int features) {
  for (int f = 0; f < features; f++) {
    float mean = 0.0f, var = 0.0f;
    for (int s = 0; s < samples; s++) mean += x[s * features + f];
    mean /= samples;
    for (int s = 0; s < samples; s++) {
      float d = x[s * features + f] - mean;
      var += d * d;
    }
    float inv = 1.0f / sqrtf(var / samples + 1e-5f);
    for (int s = 0; s < samples; s++) y[s * features + f] = gamma[f] * (x[s * features + f] - mean) * inv + beta[f];
  }
}

int main(void) {
  int samples = bench_side(4000, 16, 2), features = bench_side(1000, 12, 2);
  size_t n = (size_t)samples * features;
  float *x = bench_f32(n, -1, 1), *y = bench_f32(n, 0, 0);
  float *gamma = bench_f32(features, 0.5, 2), *beta = bench_f32(features, -1, 1);
  for (bench_start(bench_size(5, 10000)); bench_again();) batch_norm(x, y, gamma, beta, samples, features);
  bench_work("f32", 8.0 * n, 8.0 * n);
  bench_result(y, 4 * n);
}
