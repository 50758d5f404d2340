/* Each nest tempts us to compute what it does not. Only the last raises an exception other than inexact. */
#include <math.h>

static void guarded_root(int n, const float *a, const float *b, float *c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      if (b[i * n + j] > 0) c[i * n + j] = sqrtf(b[i * n + j]);
      else c[i * n + j] = 0;
    }
}

static void padded_quotient(int n, const float *a, const float *b, float *c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) c[i * n + j] += a[i * n + k] / a[k * n + j];
}

static void masked_sum(int n, const float *a, const float *b, float *c) {
  for (int i = 0; i < n; i++) {
    float s = 0;
    for (int j = 0; j < n; j++) {
      float d = a[j] - a[i], r2 = d * d;
      if (r2 > 0 && r2 < 0.2f) s += 1 / sqrtf(r2);
    }
    c[i] = s;
  }
}

static void unreached_overflow(int n, const float *a, const float *b, float *c) {
  const float huge = a[0] * 1e30f;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) c[i * n + j] = a[i * n + j] > 9 ? huge * huge : b[i * n + j];
}

static void unreached_test(int n, const float *a, const float *b, float *c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      if (a[i * n + j] > 9)
        if (a[i * n + j] * 1e30f * 1e30f > 1) c[i * n + j]++;
}

static void shared_zero(int n, const float *a, const float *b, float *c) {
  for (int i = 0; i < n * n; i++) c[i] = 0;
  const float zero = a[0] > 9;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) c[i * n + j] += zero * a[k * n + j];
}

static void real_trap(int n, const float *a, const float *b, float *c) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) c[i * n + j] = a[i * n + j] / (a[i * n + j] - a[20 * n + 30]);
}

void (*const kernels[])(int, const float *, const float *, float *) = {
  guarded_root, padded_quotient, masked_sum, unreached_overflow, unreached_test, shared_zero, real_trap, 0};
