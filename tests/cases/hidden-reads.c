// expect: any
// Counters are read after their loops: past an assignment to a private copy, and by the type of a cast.
#include "check.h"
void kernel(int n, double *restrict a, int *restrict out) {
  int i = 0, j = 0;
  for (i = 0; i < n; i++) a[i] += 1;
  out[0] = 0;
#ifdef _OPENMP
#pragma omp parallel num_threads(1) if (i > 0)
#endif
  out[1] = 1;
  for (j = 0; j < n; j++) a[j] *= 3;
  ((int (*)[j + 1]) out)[1][0] = -4;
}
int main(void) {
  double *a = new_f64(50);
  int *out = new_i32(60);
  kernel(50, a, out);
  show(a, 8 * 50);
  show(out, 4 * 60);
}
