// expect: modelled
// Extremes and their places, on data full of ties, zeros of both signs, infinities and NaNs. Each nest is a search.
#include "check.h"
#include <math.h>
#include <string.h>
#define MAX(a, b) ((a) > (b) ? (a) : (b))
typedef struct { float f; double d; long long at, other; } Found;
static Found found;

void kernel(int n, const float *x, float start) {
  float best = start;
  int at = -1;
  for (int i = 0; i < n; i++)
    if (x[i] > best) best = x[i], at = i;
  found.f = best, found.at = at;
}
static void last_least(int n, const double *x, double start) {
  double best = start;
  long at = -1;
  for (int i = 0; i < n; i++)
    if (best >= x[i]) best = x[i], at = 3L * i;
  found.d = best, found.at = at;
}
static void by_macro(int n, const float *x, float start) {
  float best = start;
  for (int i = 0; i < n; i++) best = MAX(best, x[i]);
  found.f = best;
}
static void by_library(int n, const float *x, float start) {
  float best = start;
  for (int i = 0; i < n; i++) best = fminf(best, fabs(x[i]));
  found.f = fabsf(best);
}
static void by_place(size_t n, const float *x) {
  size_t at = 0;
  for (size_t i = 0; i < n; i++)
    if (x[i] < x[at]) at = i;
  found.at = (long long)at;
}
static void among_some(int n, const float *x, const int *ok) {
  float best = -INFINITY;
  int at = -1, weight = 0;
  for (int i = 0; i < n; i++) {
    if (ok[i] <= 0) continue;
    float gain = x[i] * x[i] - x[i];
    if (gain >= best) best = gain, at = i, weight = 1000 / ok[i];
  }
  found.f = best, found.at = at, found.other = weight;
}
static void both_ends(int n, const uint8_t *level) {
  int low = 255, high = 0, low_at = -1, high_at = -1;
  for (int i = 0; i < n; i++) {
    if (level[i] <= low) low = level[i], low_at = i;
    if (level[i] > high) high = level[i], high_at = i;
  }
  found.at = low_at, found.other = high_at, found.d = low - high;
}
static void last_match(int n, const float *x, const int *ok) {
  int at = -1;
  for (int i = 0; i < n; i++)
    if (x[i] < 0 && ok[i] == 3) at = i;
  found.at = at;
}

enum { N = 4500 };
static float x[N];
static double wide[N];
static int ok[N];
static uint8_t level[N];
static unsigned state = 1;
static unsigned draw(unsigned below) { return ((state = state * 1103515245u + 12345u) >> 8) % below; }
static Found all[8 * 9 * 12];
static size_t kept;
static void keep(void) {
  if (isnan(found.f)) found.f = NAN;
  if (isnan(found.d)) found.d = NAN;
  memcpy(&all[kept++], &found, sizeof found);
}
int main(void) {
  static const float odd[] = {0.0f, -0.0f, -INFINITY, NAN, -1, 1, INFINITY};
  static const int sizes[] = {1, 47, 48, 63, 64, 65, 1025, 2051, N};
  for (volatile unsigned kind = 0; kind < 12; kind++)
    for (volatile int s = 0; s < 9; s++) {
      int n = sizes[s];
      for (volatile int i = 0; i < n; i++) {
        float plain = kind == 7 ? (float)i : (float)draw(2000) - 1000;
        x[i] = kind < 6 ? odd[draw(kind + 2)] : kind == 6 ? odd[2 + (draw(500) > 0)] : kind == 8 && !draw(300) ? NAN : plain;
        wide[i] = kind & 1 ? -x[i] : x[i];
        ok[i] = kind == 9 ? 0 : (int)draw(kind == 10 ? 900 : 5) - 1;
        level[i] = (uint8_t)(kind < 2 ? 255 * kind : draw(kind * 23));
      }
      float start = odd[draw(7)];
      kernel(n, x, start), keep();
      last_least(n, wide, start), keep();
      by_macro(n, x, start), keep();
      by_library(n, x, start), keep();
      by_place((size_t)n, x), keep();
      among_some(n, x, ok), keep();
      both_ends(n, level), keep();
      last_match(n, x, ok), keep();
    }
  show(all, sizeof all);
}
