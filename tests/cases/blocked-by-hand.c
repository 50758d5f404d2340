// expect: modelled
// Eight rows of a product accumulate in a local array, which starts from an optional bias.
#include "check.h"
void kernel(int rows, int depth, int cols, const float *in, const float *w, const float *bias, float *out) {
  for (int first = 0; first < rows; first += 8)
    for (int o = 0; o < cols; o++) {
      float sums[8];
      for (int r = 0; r < 8; r++) sums[r] = bias ? bias[o] : 0;
      for (int c = 0; c < depth; c++) {
        float weight = w[o * depth + c];
        for (int r = 0; r < 8; r++) sums[r] += in[(first + r) * depth + c] * weight;
      }
      for (int r = 0; r < 8; r++) out[(first + r) * cols + o] = sums[r];
    }
}
int main(void) {
  float *in = new_f32(24 * 37), *w = new_f32(53 * 37), *out = new_f32(24 * 53);
  kernel(24, 37, 53, in, w, NULL, out);
  show(out, sizeof *out * 24 * 53);
  kernel(17, 37, 53, in, w, new_f32(53), out);
  show(out, sizeof *out * 24 * 53);
}
