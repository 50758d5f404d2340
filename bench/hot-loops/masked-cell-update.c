// Each open cell of a grid of structs is relaxed through a local table whose first entry is never set.
#include "bench.h"
typedef struct { float f[5]; } Cell;
typedef struct { int width, height; float rate; } Grid;
void kernel(const Grid g, Cell *next, const Cell *now, const int *wall) {
  for (int y = 0; y < g.height; y++)
    for (int x = 0; x < g.width; x++)
      if (wall[x + y * g.width] != 0) {
        float mass = 0;
        for (int d = 0; d < 5; d++) mass += now[x + y * g.width].f[d];
        float east = (now[x + y * g.width].f[1] - now[x + y * g.width].f[3]) / mass;
        float north = (now[x + y * g.width].f[2] - now[x + y * g.width].f[4]) / mass;
        float drift[5], rest[5], energy = (east * east + north * north) / 0.7f;
        drift[1] = east;
        drift[2] = north;
        drift[3] = -east;
        drift[4] = -north;
        rest[0] = mass / 3 * (1 - energy);
        rest[1] = mass / 6 * (1 + drift[1] / 0.3f + drift[1] * drift[1] / 0.2f - energy);
        rest[2] = mass / 6 * (1 + drift[2] / 0.3f + drift[2] * drift[2] / 0.2f - energy);
        rest[3] = mass / 6 * (1 + drift[3] / 0.3f + drift[3] * drift[3] / 0.2f - energy);
        rest[4] = mass / 6 * (1 + drift[4] / 0.3f + drift[4] * drift[4] / 0.2f - energy);
        for (int d = 0; d < 5; d++)
          next[x + y * g.width].f[d] = now[x + y * g.width].f[d] + g.rate * (rest[d] - now[x + y * g.width].f[d]);
      }
}
int main(void) {
  Grid g = {256, 256, 0.6f};
  Cell *a = (Cell *)bench_f32(5 * 65536, 0.5, 1.5), *b = (Cell *)bench_f32(5 * 65536, 0.5, 1.5);
  int *wall = bench_i32(65536, 0, 100);
  for (bench_start(150); bench_again();) kernel(g, b, a, wall), kernel(g, a, b, wall);
  bench_result(a, sizeof *a * 65536);
}
