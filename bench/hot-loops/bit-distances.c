// For each binary descriptor, finds the nearest of many others by counting the bits that differ.
#include "bench.h"
void kernel(int n, int m, const uint64_t a[][4], const uint64_t b[][4], int *nearest) {
  for (int i = 0; i < n; i++) {
    int least = 999, at = -1;
    for (int j = 0; j < m; j++) {
      int bits = 0;
      for (int w = 0; w < 4; w++) bits += __builtin_popcountll(a[i][w] ^ b[j][w]);
      if (bits < least) least = bits, at = j;
    }
    nearest[i] = at;
  }
}
int main(void) {
  int n = 10000, m = 12000, *nearest = bench_i32(n, 0, 100);
  void *a = (int8_t *)bench_u8(32 * n), *b = (int8_t *)bench_u8(32 * m);
  bench_start(1);
  kernel(n, m, a, b, nearest);
  bench_stop();
  bench_result(nearest, 4 * n);
}
