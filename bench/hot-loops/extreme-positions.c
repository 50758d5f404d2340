// One loop finds the first lowest and the last highest of many bytes, and only the positions are used.
#include "bench.h"
void kernel(int n, const int8_t *level, int *where) {
  int8_t low = level[0], high = level[0];
  int low_at = 0, high_at = 0;
  for (int i = 1; i < n; i++) {
    if (level[i] < low) low = level[i], low_at = i;
    if (level[i] >= high) high = level[i], high_at = i;
  }
  where[0] = low_at, where[1] = high_at;
}
int main(void) {
  int n = 4000000, where[80] = {0};
  int8_t *level = (int8_t *)bench_u8(n);
  bench_start(40);
  for (int k = 0; bench_again(); k++) kernel(n - 1013 * k, level + 517 * k, where + 2 * k);
  bench_result(where, sizeof where);
}
