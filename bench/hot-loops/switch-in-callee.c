// Every element goes through a function that picks one of many formulas by a code that never changes.
#include "bench.h"
#include <math.h>
typedef enum { SAME, HALF, RAMP, LEAK, SOFT, BELL, STEP, CLIP, SIGN, CUBE, FOLD, EASE, GROW, DROP } Shape;
float shaped(float x, Shape shape) {
  switch (shape) {
    case SAME: return x;
    case HALF: return x / 2;
    case RAMP: return x > 0 ? x : 0;
    case LEAK: return x > 0 ? x : 0.1f * x;
    case SOFT: return 1 / (1 + exp(-x));
    case BELL: return exp(-x * x);
    case STEP: return floor(x);
    case CLIP: return x > 1 ? 1 : x;
    case SIGN: return x > 0 ? 1 : -1;
    case CUBE: return x * x * x;
    case FOLD: return fabs(x);
    case EASE: return tanh(x);
    case GROW: return x < 0 ? exp(x) - 1 : x;
    case DROP: return -x;
  }
  return 0;
}
void kernel(int n, float *out, const float *in, Shape shape) {
  for (int i = 0; i < n; i++) out[i] = shaped(in[i], shape);
}
int main(int argc, char **argv) {
  int n = 200000;
  float *in = bench_f32(n, 0.5, 1.5), *out = bench_f32(n, 0.5, 1.5);
  (void)argv;
  for (int i = 0; i < n; i++) in[i] -= 1;
  for (bench_start(200); bench_again();) kernel(n, out, in, (Shape)(LEAK * argc));
  bench_result(out, sizeof *out * n);
}
