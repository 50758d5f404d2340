/* Signal processing: a second-order recursive filter on each channel of a recording. */
#include "bench.h"

struct biquad {
  float b0, b1, b2, a1, a2;
};

void filter_channels(const struct biquad *f, const float *in, float *out, int channels, int samples) {
  for (int c = 0; c < channels; c++) {
    float z1 = 0, z2 = 0;
    for (int n = 0; n < samples; n++) {
      float x = in[c * samples + n];
      float y = f->b0 * x + z1;
      z1 = f->b1 * x - f->a1 * y + z2;
      z2 = f->b2 * x - f->a2 * y;
      out[c * samples + n] = y;
    }
  }
}

int main(void) {
  int channels = bench_side(64, 2, 2), samples = bench_side(48000, 64, 2);
  size_t n = (size_t)channels * samples;
  struct biquad low_pass = {0.0675f, 0.135f, 0.0675f, -1.143f, 0.413f};
  float *in = bench_f32(n, -1, 1), *out = bench_f32(n, 0, 0);
  for (bench_start(bench_size(15, 10000)); bench_again();) filter_channels(&low_pass, in, out, channels, samples);
  bench_work("f32", 9.0 * n, 8.0 * n);
  bench_result(out, 4 * n);
}
