// Every channel runs its samples through a chain of recursive sections, so only the channels can fill vector lanes.
#include "bench.h"
void kernel(int channels, int n, int sections, const float *coef, float *state, const float *in, float *out) {
  for (int c = 0; c < channels; c++)
    for (int t = 0; t < n; t++) {
      float x = in[c * n + t];
      for (int s = 0; s < sections; s++) {
        float *z = state + (c * sections + s) * 2;
        float y = coef[5 * s] * x + z[0];
        z[0] = coef[5 * s + 1] * x - coef[5 * s + 3] * y + z[1];
        z[1] = coef[5 * s + 2] * x - coef[5 * s + 4] * y;
        x = y;
      }
      out[c * n + t] = x;
    }
}
int main(void) {
  int channels = 64, n = 4096, sections = 8;
  float *coef = bench_f32(5 * sections, 0.5, 1.5), *state = bench_f32(2 * channels * sections, 0.5, 1.5);
  float *in = bench_f32(channels * n, 0.5, 1.5), *out = bench_f32(channels * n, 0.5, 1.5);
  for (int i = 0; i < 5 * sections; i++) coef[i] *= 0.4f;
  for (bench_start(40); bench_again();) kernel(channels, n, sections, coef, state, in, out);
  bench_result(out, 4 * channels * n);
  bench_result(state, 8 * channels * sections);
}
