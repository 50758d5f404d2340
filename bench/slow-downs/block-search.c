// For each 16 by 16 block of bytes, finds the shift with the least sum of absolute differences.
#include "bench.h"
#include <stdlib.h>
void kernel(int bw, int bh, int pitch, int reach, const uint8_t *now, const uint8_t *before, int *shift) {
  for (int by = 0; by < bh; by++)
    for (int bx = 0; bx < bw; bx++) {
      int least = 1 << 30, at = 0;
      for (int dy = 0; dy < reach; dy++)
        for (int dx = 0; dx < reach; dx++) {
          int cost = 0;
          for (int y = 0; y < 16; y++)
            for (int x = 0; x < 16; x++)
              cost += abs(now[(16 * by + y) * pitch + 16 * bx + x] - before[(16 * by + y + dy) * pitch + 16 * bx + x + dx]);
          if (cost < least) least = cost, at = dy * 256 + dx;
        }
      shift[by * bw + bx] = at;
    }
}
int main(void) {
  int bw = 120, bh = 67, pitch = 1984, *shift = bench_i32(bw * bh, 0, 100);
  uint8_t *now = bench_u8(pitch * 1150), *before = bench_u8(pitch * 1150);
  bench_start(1);
  kernel(bw, bh, pitch, 40, now, before, shift);
  bench_stop();
  bench_result(shift, 4 * bw * bh);
}
