/* Signal processing: a bank of 16-bit finite impulse response filters over one signal, rounded and saturated. */
#include "bench.h"

void fir_bank(int16_t *restrict out, const int16_t *restrict in, int length, const int16_t *restrict taps, int filters,
              int ntaps) {
  for (int f = 0; f < filters; f++) {
    for (int n = 0; n < length; n++) {
      int32_t acc = 1 << 14;
      for (int k = 0; k < ntaps; k++) acc += taps[f * ntaps + k] * in[n + ntaps - 1 - k];
      acc >>= 15;
      out[f * length + n] = acc > INT16_MAX ? INT16_MAX : acc < INT16_MIN ? INT16_MIN : acc;
    }
  }
}

int main(void) {
  int length = bench_side(48000, 40, 2), filters = bench_side(32, 2, 2), ntaps = bench_size(128, 9);
  int16_t *in = bench_i16(length + ntaps - 1), *taps = bench_i16(filters * ntaps), *out = bench_i16(filters * length);
  for (int k = 0; k < filters * ntaps; k++) taps[k] /= 128;
  for (bench_start(bench_size(10, 10000)); bench_again();) fir_bank(out, in, length, taps, filters, ntaps);
  bench_work("i8", 2.0 * filters * length * ntaps, 2.0 * length * (filters + 1));
  bench_result(out, 2 * filters * length);
}
