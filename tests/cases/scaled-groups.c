// expect: modelled
// fallback: 1 run, where a row is not made of whole groups.
// 8-bit sums in groups of a run-time length, each with a scale whose subscript divides by that length.
#include "check.h"
void kernel(int rows, int cols, int size, const int8_t *m, const int8_t *v, const float *scale, float *out) {
  for (int r = 0; r < rows; r++) {
    float total = 0;
    int32_t dot = 0;
    for (int start = 0; start <= cols - size; start += size) {
      for (int e = 0; e < size; e++) dot += m[r * cols + start + e] * v[start + e];
      total += (float)dot * scale[(r * cols + start) / size] * scale[start / size];
      dot = 0;
    }
    out[r] = total;
  }
}
int main(void) {
  static const int sizes[] = {1, 32, 40, 64, 48};
  int8_t *m = new_i8(39 * 320), *v = new_i8(320);
  float *scale = new_f32(39 * 320), *out = new_f32(39);
  for (volatile int at = 0; at < 5; at++) {
    kernel(39, 320, sizes[at], m, v, scale, out);
    show(out, sizeof *out * 39);
  }
}
