// expect: modelled
// A read that never happens stands before an update of the same cell.
#include "check.h"
void kernel(int n, const float a[restrict n][n], float *restrict b, float *restrict seen) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      if (a[i][j] > 1 && i == i + 1) seen[j] = b[j];
      else b[j] = 0.5f * b[j] - a[i][j];
    }
}
int main(void) {
  float *b = new_f32(90);
  kernel(90, (void *)new_f32(90 * 90), b, new_f32(90));
  show(b, 4 * 90);
}
