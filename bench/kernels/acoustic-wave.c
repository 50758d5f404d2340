/* Simulation: a three-dimensional acoustic wave, with a time loop that swaps two fields. */
#include "bench.h"

#define AT(x, y, z) (((z) * ny + (y)) * nx + (x))

void propagate(float *prev, float *cur, const float *velocity, int nx, int ny, int nz, int steps) {
  for (int t = 0; t < steps; t++) {
    for (int z = 1; z < nz - 1; z++) {
      for (int y = 1; y < ny - 1; y++) {
        for (int x = 1; x < nx - 1; x++) {
          float laplacian = cur[AT(x - 1, y, z)] + cur[AT(x + 1, y, z)] + cur[AT(x, y - 1, z)] + cur[AT(x, y + 1, z)] +
                            cur[AT(x, y, z - 1)] + cur[AT(x, y, z + 1)] - 6.0f * cur[AT(x, y, z)];
          prev[AT(x, y, z)] = 2.0f * cur[AT(x, y, z)] - prev[AT(x, y, z)] + velocity[AT(x, y, z)] * laplacian;
        }
      }
    }
    float *swap = prev;
    prev = cur;
    cur = swap;
  }
}

int main(void) {
  int nx = bench_side(220, 12, 3), ny = bench_side(200, 8, 3), nz = bench_side(180, 8, 3), steps = bench_size(40, 4);
  size_t cells = (size_t)nx * ny * nz;
  float *prev = bench_f32(cells, -1, 1), *cur = bench_f32(cells, -1, 1), *velocity = bench_f32(cells, 0.1, 0.3);
  for (bench_start(bench_size(1, 3000)); bench_again();) propagate(prev, cur, velocity, nx, ny, nz, steps);
  bench_work("f32", 11.0 * (nx - 2) * (ny - 2) * (nz - 2) * steps, 12.0 * cells);
  bench_result(cur, 4 * cells);
}
