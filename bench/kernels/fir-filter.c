/* Signal processing: a finite impulse response filter. */
#include "bench.h"

void fir(float *restrict out, const float *restrict in, size_t length, const float *restrict taps, size_t ntaps) {
  for (size_t n = ntaps - 1; n < length; n++) {
    float acc = 0.0f;
    for (size_t k = 0; k < ntaps; k++) acc += taps[k] * in[n - k];
    *out++ = acc;
  }
}

int main(void) {
  size_t length = bench_side(2000000, 80, 1), ntaps = bench_size(127, 9);
  float *in = bench_f32(length, -1, 1), *out = bench_f32(length, 0, 0), *taps = bench_f32(ntaps, -0.1, 0.1);
  for (bench_start(bench_size(1, 10000)); bench_again();) fir(out, in, length, taps, ntaps);
  bench_work("f32", 2.0 * (length - ntaps + 1) * ntaps, 8.0 * length);
  bench_result(out, 4 * length);
}
