/* Machine learning: causal multi-head attention. */
#include "bench.h"
#include <math.h>

void attention(float *restrict out, float *restrict att, const float *q, const float *k, const float *v, int heads,
               int len, int dim) {
  float scale = 1.0f / sqrtf((float)dim);
  for (int h = 0; h < heads; h++) {
    for (int t = 0; t < len; t++) {
      float *row = att + (h * len + t) * len;
      float top = -1e30f;
      for (int s = 0; s <= t; s++) {
        float dot = 0.0f;
        for (int d = 0; d < dim; d++) dot += q[(h * len + t) * dim + d] * k[(h * len + s) * dim + d];
        row[s] = dot * scale;
        if (row[s] > top) top = row[s];
      }
      float total = 0.0f;
      for (int s = 0; s <= t; s++) {
        row[s] = expf(row[s] - top);
        total += row[s];
      }
      for (int d = 0; d < dim; d++) {
        float sum = 0.0f;
        for (int s = 0; s <= t; s++) sum += row[s] * v[(h * len + s) * dim + d];
        out[(h * len + t) * dim + d] = sum / total;
      }
    }
  }
}

int main(void) {
  int heads = bench_side(12, 2, 3), len = bench_side(600, 8, 3), dim = bench_side(64, 8, 3);
  size_t n = (size_t)heads * len * dim, scores = (size_t)heads * len * len;
  float *q = bench_f32(n, -1, 1), *k = bench_f32(n, -1, 1), *v = bench_f32(n, -1, 1);
  float *out = bench_f32(n, 0, 0), *att = bench_f32(scores, 0, 0);
  for (bench_start(bench_size(1, 5000)); bench_again();) attention(out, att, q, k, v, heads, len, dim);
  bench_work("f32", 2.0 * scores * dim, 16.0 * n + 2.0 * scores);
  bench_result(out, 4 * n);
}
