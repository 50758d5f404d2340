// Fourth-order diffusion with a flux limiter, as weather models write it: static fields of fixed size, and a routine a pass.
#include "bench.h"
#define NY 2000
#define NX 2000
static double laplacian[NY][NX], flux_x[NY][NX], flux_y[NY][NX];
static double limited(double flux, double slope) { return flux * slope > 0 ? 0 : flux; }
static void compute_laplacian(double field[NY][NX]) {
  for (int j = 1; j < NY - 1; j++)
    for (int i = 1; i < NX - 1; i++)
      laplacian[j][i] = 4 * field[j][i] - (field[j][i - 1] + field[j][i + 1] + field[j - 1][i] + field[j + 1][i]);
}
static void compute_fluxes(double field[NY][NX]) {
  for (int j = 1; j < NY - 2; j++)
    for (int i = 1; i < NX - 2; i++) {
      flux_x[j][i] = limited(laplacian[j][i + 1] - laplacian[j][i], field[j][i + 1] - field[j][i]);
      flux_y[j][i] = limited(laplacian[j + 1][i] - laplacian[j][i], field[j + 1][i] - field[j][i]);
    }
}
static void apply_fluxes(double field[NY][NX], double next[NY][NX], double rate) {
  for (int j = 2; j < NY - 2; j++)
    for (int i = 2; i < NX - 2; i++)
      next[j][i] = field[j][i] - rate * (flux_x[j][i] - flux_x[j][i - 1] + flux_y[j][i] - flux_y[j - 1][i]);
}
void kernel(double field[NY][NX], double next[NY][NX], double rate) {
  compute_laplacian(field);
  compute_fluxes(field);
  apply_fluxes(field, next, rate);
}
int main(void) {
  double(*field)[NX] = (double(*)[NX])bench_f64(NY * NX, 0, 1), (*next)[NX] = (double(*)[NX])bench_f64(NY * NX, 0, 1);
  for (bench_start(8); bench_again();) kernel(field, next, 0.025);
  bench_result(next, sizeof(double) * NY * NX);
}
