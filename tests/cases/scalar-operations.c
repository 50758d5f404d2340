// expect: parallel
// Roots, rounding and integer division keep compilers from making vectors. Ours must agree at halves, signs and limits.
#include "check.h"
#include <limits.h>
#include <math.h>
void kernel(int h, int w, const float *x, int *nearest, float *whole) {
  for (int i = 0; i < h; i++)
    for (int j = 0; j < w; j++) {
      float v = x[i * w + j];
      nearest[i * w + j] = (int)lrintf(v) ^ (int)((unsigned)lround(v) << 1);
      whole[i * w + j] = (float)round(v) + floorf(v) * 3 + ceilf(v) * 5 + truncf(v) * 7 + sqrtf(fabsf(v));
    }
}
void in_doubles(int n, const double *x, long *nearest, double *whole, double rate) {
  for (int i = 0; i < n; i++) {
    nearest[i] = lround(x[i] * pow(rate, 3));
    whole[i] = x[i] > 1 ? sqrt(x[i]) : round(x[i]);
  }
}
void lengths(int n, const double *x, const double *y, float *length) {
  for (int i = 0; i < n; i++) length[i] = hypot(x[i], y[i]);
}
void divide(int n, const int *a, int by, int *signed_parts, unsigned *unsigned_parts) {
  for (int i = 0; i < n; i++) {
    signed_parts[i] = a[i] / by ^ a[i] % by;
    unsigned_parts[i] = (unsigned)a[i] / (unsigned)by + 3 * ((unsigned)a[i] % (unsigned)by);
  }
}
int main(void) {
  enum { H = 21, W = 45, N = H * W };
  static const float edges[] = {-0.0f, 0.5f, -0.5f, 0.49999997f, -0.3f, 1.5f, 2.5f, -2.5f, 8388607.5f, 3e9f, -5e12f};
  static const int divisors[] = {1, 2, 3, 7, -2, -7, 641, 65536, 0x40000001, INT_MAX, INT_MIN, -1};
  float *x = new_f32(N), *whole = new_f32(N);
  double *y = new_f64(N), *wide = new_f64(N);
  int *a = new_i32(N), *b = new_i32(N), *c = new_i32(N);
  static long longs[N];
  for (volatile int i = 0; i < N; i++) {
    y[i] = x[i] = i % 7 ? (x[i] - 1) * 900 : edges[i / 7 % 11];
    a[i] = i % 5 ? (int)(2654435761u * (unsigned)i) : i % 2 ? INT_MAX - i / 10 : INT_MIN + i / 10;
  }
  kernel(H, W, x, b, whole);
  show(b, sizeof *b * N), show(whole, sizeof *whole * N);
  in_doubles(N, y, longs, wide, 1);
  show(longs, sizeof longs), show(wide, sizeof *wide * N);
  // Most of these lengths are within a few bits of halfway between two floats.
  static const double sides[][2] = {{0, -0.0}, {INFINITY, NAN}, {1e200, 1e200}, {1e-200, 0}, {3e-42, 4e-42}, {3, 4}};
  for (volatile int i = 0; i < N; i++) {
    const double halfway = 1 + (2 * i + 1) / 16777216.0;
    y[i] = i % 50 ? halfway * cos(i) : sides[i / 50 % 6][0];
    wide[i] = i % 50 ? halfway * sin(i) + (i > 600) : sides[i / 50 % 6][1];
  }
  lengths(N, y, wide, whole);
  show(whole, sizeof *whole * N);
  for (volatile int k = 0; k < 12; k++) {
    if (divisors[k] == -1) a[0] = 0;
    divide(N, a, divisors[k], b, (unsigned *)c);
    show(b, sizeof *b * N), show(c, sizeof *c * N);
  }
}
