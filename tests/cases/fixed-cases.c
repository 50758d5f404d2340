// expect: parallel
// A switch on a value that never changes: in a function that returns from it, in one that stores, and in the loop.
#include "check.h"
#include <math.h>
typedef enum { PLAIN, LEAKY, SMOOTH, BOUNDED, COARSE, SQUARED, OTHER } Curve;
static float curved(float x, Curve curve) {
  switch (curve) {
    case PLAIN: return x;
    case LEAKY: return x > 1 ? x : 0.25f * x;
    case SMOOTH: return 1 / (1 + expf(-x));
    case BOUNDED:
      if (x > 1.25f) return 1.25f;
      else return x;
    case COARSE: x = floorf(8 * x); break;
    case SQUARED: { float square = x * x; return square; }
    default: break;
  }
  return -x;
}
static void combine(int *into, int value, int how) {
  switch (how) {
    case 0: *into += value; break;
    case 1:
    case 5: *into ^= value; break;
    case 2: *into = value; return;
    case 3: *into /= how + 2; break;
  }
  *into &= 0xffff;
}
void kernel(int n, float *x, Curve curve) {
  for (int i = 0; i < n; i++) x[i] = curved(x[i], curve);
}
void merge(int n, int *a, const int *b, int how) {
  for (int i = 0; i < n; i++) combine(&a[i], b[i], how);
}
void shade(int h, int w, float *x, int mode, float gain) {
  for (int i = 0; i < h; i++)
    for (int j = 0; j < w; j++) {
      float v = x[i * w + j];
      switch (mode) {
        case 1: v = sqrtf(v); break;
        case 2: v = tanhf(v); break;
        case 4: v *= v; break;
        default: v = -v;
      }
      x[i * w + j] = gain > 1 ? v * gain : v;
    }
}
int main(void) {
  enum { H = 19, W = 37, N = H * W };
  for (volatile int k = 0; k <= OTHER; k++) {
    float *x = new_f32(N), *y = new_f32(N);
    int *a = new_i32(N), *b = new_i32(N);
    kernel(N, x, (Curve)k);
    merge(N, a, b, k);
    shade(H, W, y, k, 0.5f * (float)k);
    show(x, sizeof *x * N), show(a, sizeof *a * N), show(y, sizeof *y * N);
  }
}
