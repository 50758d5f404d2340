/* Follows the text of strips.c. */
#include <stdio.h>
enum { N = 203 };
double x[N], y[N], steps[N];
float a[N], b[N], out[N];
Cell cells[N];
int wet[N];
int main(void) {
  for (int i = 0; i < N; i++) {
    x[i] = i * 37 % 11 + 0.3, y[i] = i * 17 % 13 + 0.7, a[i] = (float)x[i] / 3, b[i] = (float)y[i] / 7;
    for (int k = 0; k < 9; k++) cells[i].f[k] = (float)((i + 3 * k) % 7 + 1) / 9;
    /* Stretches in which all, none, most and few take the branch. */
    wet[i] = i < 32 || (i >= 64 && (i < 144 ? i % 16 != i / 16 - 4 : i % 7 == 0));
  }
  smooth(N, out, a, b);
  printf("%a %a %a\n", length(N, x, y), out[N - 1], speed(N, cells, wet));
  printf("%a\n", adapt(N, steps, x, y));
  refine(N, x, y, wet);
  refine(N, x, y, wet);
  a[5] = b[40] = NAN, a[70] = b[70] = -0.0f;
  limit(N, out, a, b);
  for (int i = 0; i < N; i++) printf("%a %d %a\n", x[i], wet[i], out[i]);
}
