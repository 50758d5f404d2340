// expect: any
// fallback: 2 runs, where the pointer leads to a function that changes the weights or the sizes.
// Each row's sum goes to a function pointer. Some of the functions are declared only after the loops.
#include <assert.h>
#include <math.h>
#include "check.h"
typedef struct Layer {
  int inputs, outputs;
  double *weights;
  double (*squash)(const struct Layer *, double);
} Layer;
static double table[64];
static double looked_up(const Layer *layer, double x) {
  assert(!isnan(x));
  size_t at = (size_t)fabs(x);
  return at < 64 ? table[at] : layer->inputs;
}
double rectified(const Layer *layer, double x) { return x > layer->inputs ? x : 0; }
void kernel(const Layer *layer, const double *in, double *out) {
  const double *w = layer->weights;
  for (int o = 0; o < layer->outputs; o++) {
    double total = *w++;
    for (int i = 0; i < layer->inputs; i++) total += *w++ * in[i];
    *out++ = layer->squash(layer, total);
  }
}
void map(int n, const float *in, float *out, float (*f)(float)) {
  for (int i = 0; i < n; i++) out[i] = f ? (*f)(in[i]) : in[i];
}
typedef struct {
  char name[40];
  float gain, shift;
} Affine;
void apply(int n, const float *in, float *out, float (*f)(float, void *), void *context) {
  for (int i = 0; i < n; i++) out[i] = f(in[i], context);
}
static float scaled(float x, void *context) {
  const Affine *affine = context;
  return (x + affine->shift) * affine->gain;
}
static float capped(float x, void *context) { return fminf(x, *(float *)context); }
static float negated(float x, void *context) { return (void)context, -x; }
void slopes(int n, const double *y, double *out, double (*f)(const Layer *, double)) {
  for (int i = 0; i < n; i++) out[i] = f == rectified ? y[i] > 1 : y[i] * (1 - y[i]);
}
static double soft(const Layer *layer, double x) { return x / (layer->inputs + x); }
static double meddling(const Layer *layer, double x) { return layer->weights[3 * layer->inputs] += x; }
static double shrinking(const Layer *layer, double x) { return ((Layer *)layer)->outputs-- * x; }
static float halved(float x) { return x / 2; }
int main(void) {
  double (*const functions[])(const Layer *, double) = {soft, looked_up, rectified, meddling, shrinking};
  float (*const others[])(float) = {halved, logf};
  float (*const with_context[])(float, void *) = {scaled, capped, negated};
  void *const contexts[] = {&(Affine){"", 3, 1}, new_f32(1), 0};
  Layer layer = {61, 37, new_f64(62 * 37), 0};
  double *in = new_f64(61), *out = new_f64(37), *slope = new_f64(37);
  float *items = new_f32(9 * 35), *results = new_f32(9 * 35);
  for (volatile int at = 0; at < 64; at++) table[at] = at * 0.75;
  for (volatile int at = 0; at < 5; at++) {
    layer.squash = functions[at];
    kernel(&layer, in, out);
    slopes(37, out, slope, layer.squash);
    map(9 * 35, items, results, others[at % 2]);
    show(out, sizeof *out * 37);
    show(slope, sizeof *slope * 37);
    show(results, sizeof *results * 9 * 35);
    apply(9 * 35, items, results, with_context[at % 3], contexts[at % 3]);
    show(results, sizeof *results * 9 * 35);
  }
}
