// expect: parallel
// Builtins that count bits, a hint on a branch, and a function that is known only to be const.
#include "check.h"
#define unlikely(x) __builtin_expect(!!(x), 0)
double shaped(double x, int times) __attribute__((const));
void kernel(int n, const uint64_t *words, int *counts, double *levels) {
  for (int i = 0; i < n; i++)
    for (int j = 0; __builtin_expect(j < n, 1); j++) {
      uint64_t both = words[i] ^ words[j];
      unsigned low = (unsigned)both;
      if (unlikely(i == j + 1)) continue;
      counts[j * n + i] = __builtin_popcountll(both) + 64 * __builtin_parity(low) + __builtin_ffs((int)low) +
                          __builtin_clrsbll((long long)both) + __builtin_bswap16((uint16_t)low) +
                          (unlikely(low & 4) ? __builtin_clz(low) * __builtin_ctzll(both) : 0);
      if (both != 0) levels[j * n + i] = shaped(levels[j * n + i], __builtin_popcount(low));
    }
}
double shaped(double x, int times) {
  for (int k = 0;; k++) {
    if (k == times) return x;
    x = 0.5 * x + 1;
  }
}
int main(void) {
  int n = 70, *counts = new_i32(70 * 70);
  double *levels = new_f64(70 * 70);
  kernel(n, (void *)new_i8(8 * 70), counts, levels);
  show(counts, sizeof *counts * 70 * 70);
  show(levels, sizeof *levels * 70 * 70);
}
