// A stencil on a three-dimensional grid that is reached through `double ***`.
#include "bench.h"
#include <stdlib.h>
void kernel(int n, double ***out, double ***in) {
  for (int z = 1; z < n - 1; z++)
    for (int y = 1; y < n - 1; y++)
      for (int x = 1; x < n - 1; x++)
        out[z][y][x] = 0.4 * in[z][y][x] + 0.1 * (in[z - 1][y][x] + in[z + 1][y][x] + in[z][y - 1][x] +
                                                  in[z][y + 1][x] + in[z][y][x - 1] + in[z][y][x + 1]);
}
static double ***cube(int n) {
  double ***planes = malloc(n * sizeof *planes), **rows = malloc(n * n * sizeof *rows), *cells = bench_f64(n * n * n, 0.5, 1.5);
  for (int r = 0; r < n * n; r++) rows[r] = cells + r * n;
  for (int z = 0; z < n; z++) planes[z] = rows + z * n;
  return planes;
}
int main(void) {
  int n = 130;
  double ***a = cube(n), ***b = cube(n);
  for (bench_start(60); bench_again();) kernel(n, b, a), kernel(n, a, b);
  bench_result(a[0][0], sizeof(double) * n * n * n);
}
