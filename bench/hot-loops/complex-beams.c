// Forms beams from antenna samples with C99 complex numbers.
#include "bench.h"
#include <complex.h>
void kernel(int beams, int antennas, int n, const float complex *weight, const float complex *sample, float complex *out) {
  for (int b = 0; b < beams; b++)
    for (int t = 0; t < n; t++) {
      float complex sum = 0;
      for (int a = 0; a < antennas; a++) sum += weight[b * antennas + a] * sample[a * n + t];
      out[b * n + t] = sum;
    }
}
int main(void) {
  int beams = 128, antennas = 128, n = 6000;
  void *weight = bench_f32(2 * beams * antennas, 0.5, 1.5), *sample = bench_f32(2 * antennas * n, 0.5, 1.5), *out = bench_f32(2 * beams * n, 0.5, 1.5);
  bench_start(1);
  kernel(beams, antennas, n, weight, sample, out);
  bench_stop();
  bench_result(out, 8 * beams * n);
}
