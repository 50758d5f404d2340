// A float sum over the open cells of a grid of structs, whose terms take divisions and a root.
#include "bench.h"
#include <math.h>
typedef struct { float f[9]; } Cell;
typedef struct { int width, height; } Grid;
#define F(d) cell[x + y * g.width].f[d]
float kernel(const Grid g, Cell *cell, int *wall) {
  float total = 0;
  int open = 0;
  for (int y = 0; y < g.height; y++)
    for (int x = 0; x < g.width; x++)
      if (!wall[x + y * g.width]) {
        float mass = 0;
        for (int d = 0; d < 9; d++) mass += F(d);
        float east = (F(0) + F(1) + F(2) - (F(6) + F(7) + F(8))) / mass;
        float north = (F(0) + F(3) + F(6) - (F(2) + F(5) + F(8))) / mass;
        total += sqrtf(east * east + north * north);
        open++;
      }
  return total / (float)open;
}
int main(void) {
  Grid g = {256, 256};
  Cell *cell = (Cell *)bench_f32(9 * 65536, 0.5, 1.5);
  int *wall = bench_i32(65536, 0, 100);
  float mean[800] = {0};
  for (int i = 0; i < 65536; i++) wall[i] = i < 256;
  bench_start(800);
  for (int pass = 0; bench_again(); pass++) wall[256 + pass] = 1, mean[pass] = kernel(g, cell, wall);
  bench_result(mean, sizeof mean);
}
