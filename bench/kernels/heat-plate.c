/* Simulation: explicit heat diffusion on a plate, copying the new field back after each step. */
#include "bench.h"

void diffuse(double *u, double *next, int nx, int ny, int steps, double alpha) {
  for (int step = 0; step < steps; step++) {
    for (int j = 1; j < ny - 1; j++)
      for (int i = 1; i < nx - 1; i++)
        next[j * nx + i] = u[j * nx + i] + alpha * (u[j * nx + i - 1] + u[j * nx + i + 1] + u[(j - 1) * nx + i] +
                                                    u[(j + 1) * nx + i] - 4.0 * u[j * nx + i]);
    for (int j = 1; j < ny - 1; j++)
      for (int i = 1; i < nx - 1; i++) u[j * nx + i] = next[j * nx + i];
  }
}

int main(void) {
  int nx = bench_side(2000, 20, 2), ny = bench_side(1500, 16, 2), steps = bench_size(80, 5);
  size_t cells = (size_t)nx * ny;
  double *u = bench_f64(cells, 20, 100), *next = bench_f64(cells, 0, 0);
  for (bench_start(bench_size(1, 5000)); bench_again();) diffuse(u, next, nx, ny, steps, 0.2);
  bench_work("f64", 7.0 * (nx - 2) * (ny - 2) * steps, 16.0 * cells);
  bench_result(u, 8 * cells);
}
