/* Signal processing: complex weights turn antenna samples into beams. */
#include "bench.h"

typedef struct {
  float re, im;
} cfloat;

void beamform(const cfloat *weights, const cfloat *samples, cfloat *beams, int n_beams, int n_antennas, int n_times) {
  for (int b = 0; b < n_beams; b++) {
    for (int t = 0; t < n_times; t++) {
      float re = 0, im = 0;
      for (int a = 0; a < n_antennas; a++) {
        const cfloat *w = &weights[b * n_antennas + a], *s = &samples[a * n_times + t];
        re += w->re * s->re - w->im * s->im;
        im += w->re * s->im + w->im * s->re;
      }
      beams[b * n_times + t].re = re;
      beams[b * n_times + t].im = im;
    }
  }
}

int main(void) {
  int n_beams = bench_side(120, 4, 2), n_antennas = bench_side(96, 6, 2), n_times = bench_side(10000, 16, 2);
  cfloat *weights = (cfloat *)bench_f32(2 * n_beams * n_antennas, -1, 1);
  cfloat *samples = (cfloat *)bench_f32(2 * n_antennas * n_times, -1, 1);
  cfloat *beams = (cfloat *)bench_f32(2 * n_beams * n_times, 0, 0);
  for (bench_start(bench_size(1, 10000)); bench_again();)
    beamform(weights, samples, beams, n_beams, n_antennas, n_times);
  bench_work("f32", 8.0 * n_beams * n_antennas * n_times, 8.0 * (n_beams + n_antennas) * n_times);
  bench_result(beams, 8 * n_beams * n_times);
}
