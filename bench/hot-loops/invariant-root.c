// Each channel is normalized in place, with the root of its variance taken again for every element.
#include "bench.h"
#include <math.h>
void kernel(int images, int channels, int pixels, float *data, float *mean, float *variance) {
  for (int m = 0; m < images; m++)
    for (int c = 0; c < channels; c++)
      for (int p = 0; p < pixels; p++) {
        int at = m * channels * pixels + c * pixels + p;
        data[at] = (data[at] - mean[c]) / (sqrt(variance[c]) + 1.0f);
      }
}
int main(void) {
  int channels = 64, pixels = 3136;
  float *data = bench_f32(channels * pixels, 0.5, 1.5), *mean = bench_f32(channels, 0.5, 1.5), *variance = bench_f32(channels, 0.5, 1.5);
  for (bench_start(400); bench_again();) kernel(1, channels, pixels, data, mean, variance);
  bench_result(data, sizeof *data * channels * pixels);
}
