// A flat grid of structs with an array member is copied from its periodic neighbours, with the sizes in a struct passed by value.
#include "bench.h"
typedef struct { float f[5]; } Cell;
typedef struct { int width, height; } Grid;
void kernel(const Grid g, Cell *to, const Cell *from) {
  for (int y = 0; y < g.height; y++)
    for (int x = 0; x < g.width; x++) {
      int right = (x + 1) % g.width, left = x == 0 ? x + g.width - 1 : x - 1;
      int up = (y + 1) % g.height, down = y == 0 ? y + g.height - 1 : y - 1;
      to[x + y * g.width].f[0] = from[x + y * g.width].f[0];
      to[x + y * g.width].f[1] = from[left + y * g.width].f[1];
      to[x + y * g.width].f[2] = from[x + down * g.width].f[2];
      to[x + y * g.width].f[3] = from[right + y * g.width].f[3];
      to[x + y * g.width].f[4] = from[x + up * g.width].f[4];
    }
}
int main(void) {
  Grid g = {256, 256};
  Cell *a = (Cell *)bench_f32(5 * 65536, 0.5, 1.5), *b = (Cell *)bench_f32(5 * 65536, 0.5, 1.5);
  for (bench_start(701); bench_again();) kernel(g, b, a), kernel(g, a, b);
  bench_result(a, sizeof *a * 65536);
}
