// A smooth activation calls tanhf once for each element; without threads nothing is done for it.
#include "bench.h"
#include <math.h>
void kernel(int n, float *out, const float *in) {
  for (int i = 0; i < n; i++) out[i] = in[i] * (0.5f + 0.5f * tanhf(0.8f * in[i] + 0.04f * in[i] * in[i] * in[i]));
}
int main(void) {
  int n = 65536;
  float *in = bench_f32(n, 0.5, 1.5), *out = bench_f32(n, 0.5, 1.5);
  for (bench_start(200); bench_again();) kernel(n, out, in);
  bench_result(out, sizeof *out * n);
}
