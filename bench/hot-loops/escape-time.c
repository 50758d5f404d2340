// Each pixel iterates a quadratic map until it leaves a circle, so only the loop over pixels can fill vector lanes.
#include "bench.h"
void kernel(int w, int h, int limit, float cr, float ci, int *steps) {
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) {
      float u = 3.0f * x / w - 1.5f, v = 2.0f * y / h - 1.0f;
      int k;
      for (k = 0; k < limit; k++) {
        if (u * u + v * v > 4.0f) break;
        float next = u * u - v * v + cr;
        v = 2.0f * u * v + ci;
        u = next;
      }
      steps[y * w + x] = k;
    }
}
int main(void) {
  int w = 1200, h = 800, *steps = bench_i32(w * h, 0, 100);
  bench_start(1);
  kernel(w, h, 300, -0.123f, 0.745f, steps);
  bench_stop();
  bench_result(steps, 4 * w * h);
}
