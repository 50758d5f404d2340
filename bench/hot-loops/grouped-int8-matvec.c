// An 8-bit matrix times a vector, in groups of a run-time length that each have a float scale, under `omp parallel for`.
#include "bench.h"
typedef struct { int8_t *value; float *scale; } Packed;
int group;
void kernel(int rows, int cols, const Packed *m, const Packed *v, float *out) {
#pragma omp parallel for
  for (int r = 0; r < rows; r++) {
    float total = 0;
    for (int start = 0; start + group <= cols; start += group) {
      int32_t dot = 0;
      for (int e = 0; e < group; e++) dot += m->value[r * cols + start + e] * v->value[start + e];
      total += (float)dot * m->scale[(r * cols + start) / group] * v->scale[start / group];
    }
    out[r] = total;
  }
}
int main(int argc, char **argv) {
  int rows = 768, cols = 288;
  (void)argv;
  group = 32 * argc;
  Packed m = {(int8_t *)bench_u8(rows * cols), bench_f32(rows * cols / 32, 0.5, 1.5)}, v = {(int8_t *)bench_u8(cols), bench_f32(cols / 32, 0.5, 1.5)};
  float *out = bench_f32(rows, 0.5, 1.5);
  bench_start(4000);
  for (int pass = 0; bench_again(); pass++) v.value[0] = (int8_t)(pass % 100), kernel(rows, cols, &m, &v, out);
  bench_result(out, sizeof *out * rows);
}
