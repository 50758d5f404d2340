// One long loop updates weights through a struct, with a square root for each and two powers that never change.
#include "bench.h"
#include <math.h>
typedef struct { size_t count; float *weight, *gradient, *first, *second; } Model;
void kernel(Model *m, float rate, float keep1, float keep2, int step) {
  for (size_t i = 0; i < m->count; i++) {
    float g = m->gradient[i];
    float first = keep1 * m->first[i] + (1 - keep1) * g, second = keep2 * m->second[i] + (1 - keep2) * g * g;
    float top = first / (1 - powf(keep1, step)), bottom = second / (1 - powf(keep2, step));
    m->first[i] = first;
    m->second[i] = second;
    m->weight[i] -= rate * top / (sqrtf(bottom) + 1e-8f);
  }
}
int main(void) {
  size_t n = 1000000;
  Model m = {n, bench_f32(n, 0.5, 1.5), bench_f32(n, 0.5, 1.5), bench_f32(n, 0.5, 1.5), bench_f32(n, 0.5, 1.5)};
  bench_start(15);
  for (int step = 1; bench_again(); step++) kernel(&m, 1e-3f, 0.9f, 0.999f, step);
  bench_result(m.weight, sizeof(float) * n);
}
