/* Machine learning: a convolution layer with bias and ReLU, channels first. */
#include "bench.h"

void conv_forward(const float *input, const float *weights, const float *bias, float *output, int in_ch, int out_ch,
                  int h, int w, int ksize) {
  int oh = h - ksize + 1, ow = w - ksize + 1;
  for (int oc = 0; oc < out_ch; oc++) {
    for (int y = 0; y < oh; y++) {
      for (int x = 0; x < ow; x++) {
        float acc = bias[oc];
        for (int ic = 0; ic < in_ch; ic++)
          for (int ky = 0; ky < ksize; ky++)
            for (int kx = 0; kx < ksize; kx++)
              acc += input[(ic * h + y + ky) * w + x + kx] * weights[((oc * in_ch + ic) * ksize + ky) * ksize + kx];
        output[(oc * oh + y) * ow + x] = acc > 0 ? acc : 0;
      }
    }
  }
}

int main(void) {
  int in_ch = bench_side(64, 3, 3), out_ch = bench_side(96, 4, 3), side = bench_side(58, 8, 3);
  int ksize = bench_size(3, 3);
  size_t inputs = in_ch * side * side, taps = in_ch * ksize * ksize;
  size_t outputs = out_ch * (side - ksize + 1) * (side - ksize + 1);
  float *input = bench_f32(inputs, -1, 1), *weights = bench_f32(out_ch * taps, -1, 1);
  float *bias = bench_f32(out_ch, -1, 1), *output = bench_f32(outputs, 0, 1);
  for (bench_start(bench_size(1, 2000)); bench_again();)
    conv_forward(input, weights, bias, output, in_ch, out_ch, side, side, ksize);
  bench_work("f32", 2.0 * outputs * taps, 4.0 * (inputs + out_ch * taps + outputs));
  bench_result(output, 4 * outputs);
}
