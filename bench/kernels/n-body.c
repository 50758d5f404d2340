/* Simulation: softened gravity between all pairs of bodies. */
#include "bench.h"
#include <math.h>

typedef struct {
  double x, y, z, mass;
} Body;

void accelerations(const Body *bodies, int n, double softening, double *ax, double *ay, double *az) {
  for (int i = 0; i < n; i++) {
    ax[i] = ay[i] = az[i] = 0.0;
    for (int j = 0; j < n; j++) {
      double dx = bodies[j].x - bodies[i].x;
      double dy = bodies[j].y - bodies[i].y;
      double dz = bodies[j].z - bodies[i].z;
      double r2 = dx * dx + dy * dy + dz * dz + softening;
      double pull = bodies[j].mass / (r2 * sqrt(r2));
      ax[i] += pull * dx;
      ay[i] += pull * dy;
      az[i] += pull * dz;
    }
  }
}

int main(void) {
  int n = bench_side(7000, 12, 1);
  Body *bodies = (Body *)bench_f64(4 * n, 0.1, 10);
  double *ax = bench_f64(n, 0, 0), *ay = bench_f64(n, 0, 0), *az = bench_f64(n, 0, 0);
  for (bench_start(bench_size(1, 10000)); bench_again();) accelerations(bodies, n, 1e-3, ax, ay, az);
  bench_work("f64", 18.0 * n * n, 56.0 * n);
  bench_result(ax, 8 * n);
  bench_result(ay, 8 * n);
  bench_result(az, 8 * n);
}
