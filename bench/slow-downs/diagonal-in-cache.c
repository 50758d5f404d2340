// Each row adds to the row above it, shifted by one, on a small table that stays in the cache over many calls.
#include "bench.h"
#include <string.h>
#define HEIGHT 256
#define WIDTH 320
static float score[HEIGHT][WIDTH], gain[HEIGHT][WIDTH];
__attribute__((noinline)) void kernel(void) {
  for (int r = 1; r < HEIGHT; r++)
    for (int c = 1; c < WIDTH; c++) score[r][c] = gain[r][c] + 0.9f * score[r - 1][c - 1];
}
int main(void) {
  void (*volatile call)(void) = kernel;
  memcpy(gain, bench_f32(HEIGHT * WIDTH, 0.5, 1.5), sizeof gain);
  for (bench_start(10000); bench_again();) call();
  bench_result(score, sizeof score);
}
