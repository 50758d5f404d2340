/* Signal processing: the autocorrelation of 16-bit audio frames, as for linear prediction. */
#include "bench.h"

void autocorrelate(const int16_t *pcm, int frames, int frame_len, int lags, double *r) {
  for (int f = 0; f < frames; f++) {
    const int16_t *x = &pcm[f * frame_len];
    for (int lag = 0; lag < lags; lag++) {
      double sum = 0.0;
      for (int i = lag; i < frame_len; i++) sum += (double)x[i] * x[i - lag];
      r[f * lags + lag] = sum;
    }
  }
}

int main(void) {
  int frames = bench_side(1500, 2, 2), frame_len = bench_side(4096, 40, 2), lags = bench_size(33, 9);
  int16_t *pcm = bench_i16((size_t)frames * frame_len);
  double *r = bench_f64(frames * lags, 0, 0);
  for (bench_start(bench_size(1, 10000)); bench_again();) autocorrelate(pcm, frames, frame_len, lags, r);
  bench_work("f64", 1.0 * frames * lags * (2 * frame_len - lags + 1), 2.0 * frames * frame_len);
  bench_result(r, 8 * frames * lags);
}
