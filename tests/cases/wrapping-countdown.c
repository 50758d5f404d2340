// expect: parallel
// Unsigned counters of each width run down, and end their loops by wrapping around past zero.
#include "check.h"
size_t kernel(unsigned n, unsigned char m, float a[n][n], const float *b) {
  size_t i;
  for (i = n - 1; i != SIZE_MAX; i--)
    for (unsigned j = i - 1; j < i; j--)
      for (unsigned char k = m - 1; m > k; k -= 2) a[j][i] = 0.5f * a[j][i] + b[k] * j;
  return i;
}
int main(void) {
  float *a = new_f32(45 * 45), *b = new_f32(200);
  size_t last = kernel(45, 7, (void *)a, b) + kernel(9, 200, (void *)a, b);
  show(a, sizeof *a * 45 * 45);
  show(&last, sizeof last);
}
