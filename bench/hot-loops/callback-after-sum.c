// A dense layer hands each row's sum to a function pointer, so only the single sum is seen.
#include "bench.h"
typedef struct Layer { int inputs, outputs; double *weights; double (*squash)(const struct Layer *, double); } Layer;
void kernel(const Layer *layer, const double *in, double *out) {
  const double *w = layer->weights;
  for (int o = 0; o < layer->outputs; o++) {
    double total = *w++;
    for (int i = 0; i < layer->inputs; i++) total += *w++ * in[i];
    *out++ = layer->squash(layer, total);
  }
}
static double soft(const Layer *layer, double x) { return x / (layer->inputs + x); }
int main(void) {
  Layer layer = {784, 128, bench_f64(785 * 128, 0.5, 1.5), soft};
  double *in = bench_f64(784 + 8, 0.5, 1.5), *out = bench_f64(128, 0.5, 1.5);
  bench_start(3000);
  for (int pass = 0; bench_again(); pass++) kernel(&layer, in + pass % 8, out);
  bench_result(out, sizeof *out * 128);
}
