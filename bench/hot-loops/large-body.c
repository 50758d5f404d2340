// Every grid point fills five 5 x 5 blocks, entry by entry, so the nest has 125 statements.
#include "bench.h"
#define ENTRY(b, r, c) out[i * n + j][b][r][c] = (r + 1) * u[(i * n + j) * 5 + r] * u[(i * n + j) * 5 + c] / u[(i * n + j) * 5 + b];
#define ROW(b, r) ENTRY(b, r, 0) ENTRY(b, r, 1) ENTRY(b, r, 2) ENTRY(b, r, 3) ENTRY(b, r, 4)
#define BLOCK(b) ROW(b, 0) ROW(b, 1) ROW(b, 2) ROW(b, 3) ROW(b, 4)
void kernel(int n, double (*out)[5][5][5], const double *u) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      BLOCK(0) BLOCK(1) BLOCK(2) BLOCK(3) BLOCK(4)
    }
}
int main(void) {
  int n = 33;
  double *out = bench_f64(n * n * 125, 0.5, 1.5), *u = bench_f64(n * n * 5, 0.5, 1.5);
  for (bench_start(1500); bench_again();) kernel(n, (void *)out, u);
  bench_result(out, sizeof *out * n * n * 125);
}
