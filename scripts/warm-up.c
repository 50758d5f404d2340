/* The build runs the optimizer on this file, and keeps the bytecode of the functions that ran: those that most sources need. */
#include "warm-up.h"
#ifndef LIMIT
#define LIMIT 8
#endif
#define MAX(a, b) ((a) > (b) ? (a) : (b))

enum mode { PLAIN, SCALED = 2 };
typedef struct layer {
  int width, height;
  float *cells, bias[LIMIT];
  enum mode mode;
  void (*done)(struct layer *);
} layer;

extern void show(const char *format, ...) __attribute__((nonnull(1)));

static inline float positive(float x) { return MAX(x, 0.0f); }

float work(layer *l, const float *in, int n) {
  float sum = 0;
  int i = 0;
  for (int y = 0; y < l->height; ++y) {
    for (int x = 0; x < l->width; x++) l->cells[y * l->width + x] += positive(in[x]) * 2;
    show("%d", y);
  }
  while (i < n && in[i] != 0) i += (int)sizeof(short);
  for (i = 1; i < n; i++)
    if (l->mode == SCALED) sum = sum * in[i - 1] + 1;
  return sum;
}

void filter(sample *out, const sample *in, state *s, int n) {
  int i, k, least = 0;
  sample last[ORDER];
  memset(last, 0, sizeof last);
  for (i = 0; i < ORDER - 1; i++) {
    s->taps[i] = (sample)ROUND(s->taps[i] * s->gain, 16);
    s->gain += ROUND(s->gain * 3, 4);
  }
  for (k = n - 1; k >= 0; k--) {
    if (in[k] < least) least = in[k];
    else if (!(in[k] & 1) || k % 2) continue;
    *out++ = clamp(least);
  }
  for (i = 0; i < n; i += 2) {
    int sum = 0;
    for (k = 0; k < ORDER; k++) sum += in[i - k] * last[k];
    CHECK(sum > 0);
    switch (s->gain) {
      case 0: break;
      default: out[i / 2] = -sum;
    }
  }
  do out[--n] = 0;
  while (n > 0);
}
