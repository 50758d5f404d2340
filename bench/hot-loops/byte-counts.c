// Counts how often each byte occurs in a long buffer.
#include "bench.h"
void kernel(size_t n, const uint8_t *data, unsigned *count) {
  for (size_t i = 0; i < n; i++) count[data[i]]++;
}
int main(void) {
  size_t n = 16000000;
  uint8_t *data = bench_u8(n);
  unsigned count[256] = {0};
  bench_start(20);
  for (int k = 0; bench_again(); k++) kernel(n - k, data, count);
  bench_result(count, sizeof count);
}
