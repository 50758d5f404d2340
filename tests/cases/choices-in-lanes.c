// expect: parallel
// Inner loops that choose by data, around which the iterations are lanes. Windows hang over the edges of the image.
#include "check.h"
#include <float.h>
void kernel(int side, int outside, int size, int stride, int pad, const float *in, float *out, int *where) {
  for (int y = 0; y < outside; y++)
    for (int x = 0; x < outside; x++) {
      float best = -FLT_MAX;
      int place = -1;
      for (int dy = 0; dy < size; dy++)
        for (int dx = 0; dx < size; dx++) {
          int row = y * stride + dy - pad, col = x * stride + dx - pad, at = col + side * row;
          float value = row >= 0 && row < side && col >= 0 && col < side ? in[at] : -FLT_MAX;
          place = value > best ? at : place;
          best = value > best ? value : best;
        }
      out[x + outside * y] = best;
      where[x + outside * y] = place;
    }
}
static void best_ratio(int rows, int n, const float *gain, const float *cost, int *choice) {
  for (int r = 0; r < rows; r++) {
    float top = 0, bottom = 1;
    int best = 0;
    for (int i = 0; i < n; i++) {
      float g = gain[r * n + i], c = 2 + cost[r * n + i];
      if (bottom * g > c * top) top = g, bottom = c, best = i;
    }
    choice[r] = best;
  }
}
static void nearest_word(int n, int m, const uint64_t *a, const uint64_t *b, int *nearest) {
  for (int i = 0; i < n; i++) {
    int least = 999, at = -1;
    for (int j = 0; j < m; j++) {
      int bits = 0;
      for (int w = 0; w < 2; w++) bits += __builtin_popcountll(a[2 * i + w] ^ b[2 * j + w]);
      if (bits < least) least = bits, at = j;
    }
    nearest[i] = at;
  }
}
int main(void) {
  int *where = new_i32(45 * 45);
  float *in = new_f32(90 * 90), *cost = new_f32(90 * 90), *out = new_f32(45 * 45);
  void *a = new_i8(16 * 77), *b = new_i8(16 * 50);
  kernel(89, 45, 3, 2, 1, in, out, where);
  show(out, sizeof *out * 45 * 45);
  show(where, sizeof *where * 45 * 45);
  best_ratio(85, 37, in, cost, where);
  show(where, sizeof *where * 85);
  nearest_word(77, 50, a, b, where);
  show(where, sizeof *where * 77);
}
