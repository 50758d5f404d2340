// Thresholds an image, then opens and closes the mask. Two masks take turns, and structs are passed by value.
#include "bench.h"
#include <stdlib.h>
struct mask {
  unsigned char *bits;
  int rows, columns;
};
static struct mask make_mask(int rows, int columns) {
  struct mask m;
  m.rows = rows;
  m.columns = columns;
  m.bits = calloc(rows, columns);
  return m;
}
static void threshold(struct mask grey, struct mask to, int level) {
  for (int r = 1; r < to.rows - 1; r++)
    for (int c = 1; c < to.columns - 1; c++) to.bits[r * to.columns + c] = grey.bits[r * grey.columns + c] > level ? 255 : 0;
}
static void erode(struct mask from, struct mask to) {
  const int n = from.columns;
  for (int r = 1; r < from.rows - 1; r++)
    for (int c = 1; c < n - 1; c++) {
      const unsigned char *p = from.bits + r * n + c;
      to.bits[r * to.columns + c] = p[-n] & p[-1] & p[0] & p[1] & p[n];
    }
}
static void dilate(struct mask from, struct mask to) {
  const int n = from.columns;
  for (int r = 1; r < from.rows - 1; r++)
    for (int c = 1; c < n - 1; c++) {
      const unsigned char *p = from.bits + r * n + c;
      to.bits[r * to.columns + c] = p[-n] | p[-1] | p[0] | p[1] | p[n];
    }
}
void kernel(struct mask grey, struct mask result, int level) {
  struct mask a = make_mask(grey.rows, grey.columns);
  struct mask b = make_mask(grey.rows, grey.columns);
  threshold(grey, a, level);
  erode(a, b);
  dilate(b, a);
  dilate(a, b);
  erode(b, result);
  free(a.bits);
  free(b.bits);
}
int main(void) {
  int h = bench_side(4000, 12, 2), w = bench_side(6000, 16, 2);
  struct mask grey = {bench_u8(h * w), h, w}, result = {bench_u8(h * w), h, w};
  for (bench_start(10); bench_again();) kernel(grey, result, 60);
  bench_result(result.bits, h * w);
}
