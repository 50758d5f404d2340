// expect: parallel
// The file's macros are words of OpenMP, whose directives expand macros.
#include "check.h"
#define single float
#define parallel 1
#define dynamic 0
#define critical 3
#define barrier 7
#define nowait
unsigned kernel(int n, single a[restrict n][n], const int *restrict x) {
  unsigned total = 0;
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= i; j++) {
      a[i][j] = a[i][j] * critical + parallel + dynamic;
      total += (unsigned)x[i + j] * barrier;
    }
  return total;
}
int main(void) {
  void *a = new_f32(70 * 70);
  unsigned total = kernel(70, a, new_i32(140));
  show(a, 4 * 70 * 70);
  show(&total, sizeof total);
}
