// A product that its author blocked by hand: eight rows at a time in a local array, which starts from an optional bias.
#include "bench.h"
void kernel(int batches, int tokens, int width, int outputs, const float *in, const float *w, const float *bias, float *out) {
  const int block = 8;
  for (int first = 0; first < batches * tokens; first += block)
    for (int o = 0; o < outputs; o++) {
      float sums[block];
      for (int r = 0; r < block; r++) sums[r] = bias ? bias[o] : 0;
      for (int c = 0; c < width; c++) {
        float weight = w[o * width + c];
        for (int r = 0; r < block; r++) sums[r] += in[(first + r) * width + c] * weight;
      }
      for (int r = 0; r < block; r++) out[(first + r) * outputs + o] = sums[r];
    }
}
int main(void) {
  int rows = 256, width = 384, outputs = 1536;
  float *in = bench_f32(rows * width, 0.5, 1.5), *w = bench_f32(outputs * width, 0.5, 1.5), *bias = bench_f32(outputs, 0.5, 1.5), *out = bench_f32(rows * outputs, 0.5, 1.5);
  bench_start(6);
  for (int pass = 0; bench_again(); pass++) kernel(4, rows / 4, width, outputs, in, w, pass % 2 ? bias : NULL, out);
  bench_result(out, sizeof *out * rows * outputs);
}
