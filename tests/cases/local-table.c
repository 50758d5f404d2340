// expect: parallel
// Each iteration fills a table of its own and picks a cell by data. The lanes of a vector must not share one table.
#include "check.h"
void kernel(int n, int m, float *restrict out, const float *restrict x, const int *restrict pick) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      float power[4], ends[1024];
      power[0] = x[i * m + j];
      power[1] = power[0] * power[0];
      power[2] = power[1] * power[0];
      power[3] = power[1] * power[1];
      ends[0] = power[pick[i * m + j] & 3];
      ends[1023] = -x[j];
      out[i * m + j] = ends[(x[i * m + j] > 1) * 1023];
    }
}
int main(void) {
  int n = 5, m = 131;
  float *out = new_f32(n * m), *x = new_f32(n * m);
  kernel(n, m, out, x, new_i32(n * m));
  show(out, 4 * n * m);
}
