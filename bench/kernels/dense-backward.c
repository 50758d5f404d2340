/* Machine learning: the gradients of a fully connected layer over a batch. */
#include "bench.h"

void dense_backward(float *d_in, float *d_weight, float *d_bias, const float *d_out, const float *in,
                    const float *weight, int batch, int n_in, int n_out) {
  for (int b = 0; b < batch; b++) {
    const float *grad = d_out + b * n_out;
    for (int i = 0; i < n_in; i++) {
      float sum = 0.0f;
      for (int o = 0; o < n_out; o++) sum += grad[o] * weight[o * n_in + i];
      d_in[b * n_in + i] = sum;
    }
    for (int o = 0; o < n_out; o++) {
      d_bias[o] += grad[o];
      for (int i = 0; i < n_in; i++) d_weight[o * n_in + i] += grad[o] * in[b * n_in + i];
    }
  }
}

int main(void) {
  int batch = bench_side(384, 4, 2), n_in = bench_side(784, 16, 2), n_out = bench_side(600, 10, 2);
  float *in = bench_f32(batch * n_in, -1, 1), *d_in = bench_f32(batch * n_in, 0, 0);
  float *weight = bench_f32(n_out * n_in, -1, 1), *d_weight = bench_f32(n_out * n_in, 0, 0);
  float *d_out = bench_f32(batch * n_out, -1, 1), *d_bias = bench_f32(n_out, 0, 0);
  for (bench_start(bench_size(1, 10000)); bench_again();)
    dense_backward(d_in, d_weight, d_bias, d_out, in, weight, batch, n_in, n_out);
  bench_work("f32", 4.0 * batch * n_in * n_out, 4.0 * (2 * batch * n_in + 2 * n_out * n_in + batch * n_out));
  bench_result(d_in, 4 * batch * n_in);
  bench_result(d_weight, 4 * n_out * n_in);
  bench_result(d_bias, 4 * n_out);
}
