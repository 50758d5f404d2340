// Butterfly stages whose span doubles, with the twiddle loop outside and a large run-time stride inside.
#include "bench.h"
void kernel(int n, int stages, double *restrict z, const double *restrict turn) {
  for (int stage = 0, span = 1; stage < stages; stage++, span *= 2)
    for (int t = 0; t < span; t++) {
      double c = turn[2 * t] - 0.5, s = turn[2 * t + 1] - 0.5;
      for (int base = 0; base < n; base += 2 * span) {
        int lo = 2 * (base + t), hi = 2 * (base + t + span);
        double re = c * z[hi] - s * z[hi + 1], im = c * z[hi + 1] + s * z[hi];
        z[hi] = z[lo] - re;
        z[hi + 1] = z[lo + 1] - im;
        z[lo] += re;
        z[lo + 1] += im;
      }
    }
}
int main(void) {
  int n = 1 << 20;
  double *z = bench_f64(2 * n, 0.5, 1.5), *turn = bench_f64(n, 0.5, 1.5);
  bench_start(1);
  kernel(n, 20, z, turn);
  bench_stop();
  bench_result(z, sizeof *z * 2 * n);
}
