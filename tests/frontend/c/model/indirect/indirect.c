/* Arrays behind tables of pointers and behind indices, none with restrict. Each is called apart, and then overlapping. */
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>

void rows(int n, const int *begin, const int *column, const double *x, double *y) {
  for (int r = 0; r < n; r++) {
    double total = 0;
    for (int e = begin[r]; e < begin[r + 1]; e++) total += x[column[e]] * x[e];
    y[r] = total / 16;
  }
}

void named(size_t n, const size_t *begin, const int *column, int k, const double *x, double *y) {
  for (size_t r = 0; r < n; r++) {
    size_t from = begin[r], to = begin[r + 1];
    for (int j = 0; j < k; j++)
      for (size_t e = from; e < to; e++) {
        int c = column[e] - 1;
        y[r * k + j] += x[(c + 1) * k + j] / 8;
      }
  }
}

void neighbours(int n, int k, const int *near, const double *x, double *y) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < k; j++) {
      int other = near[i * k + j];
      if (other >= 0) y[i] += x[other] / 4;
    }
}

void cube(int n, double ***out, double ***in) {
  for (int z = 1; z < n - 1; z++)
    for (int y = 1; y < n - 1; y++)
      for (int x = 0; x < n; x++) out[z][y][x] = (in[z - 1][y][x] + in[z + 1][y][x] + in[z][y - 1][x] + in[z][y + 1][x]) / 4;
}

void wedge(int n, double ****a) {
  for (int w = 0; w < 2; w++)
    for (int z = 0; z < n; z += 2)
      for (int y = 0; y <= z; y++)
        for (int x = 0; x < n; x++) a[w][z][y][x] = a[w][z][y][x] / 2 + y;
}

enum { N = 300, SIDE = 7, CELLS = 4000 };
double cells[CELLS];
int begin[N + 1], column[3 * N];
size_t wide[N + 1];

static void show(const char *name) {
  double sum = 0;
  for (int i = 0; i < CELLS; i++) sum = sum * 0.999 + cells[i];
  printf("%s %a\n", name, sum);
}

/* The outer planes have no last row, and those in the `holes` don't exist. */
static double ***tables(double *start, int step, int holes) {
  double ***planes = calloc(SIDE, sizeof *planes);
  for (int z = 0; z < SIDE; z += holes ? 2 : 1) {
    int count = holes ? z + 1 : SIDE - (z == 0 || z == SIDE - 1);
    planes[z] = malloc(count * sizeof **planes);
    for (int y = 0; y < count; y++) planes[z][y] = start + (z * SIDE + y) * step;
  }
  return planes;
}

int main(void) {
  for (int i = 0; i < CELLS; i++) cells[i] = i * 7 % 11;
  for (int r = 0; r <= N; r++) wide[r] = begin[r] = r * 3 - r % 3;
  for (int e = 0; e < 3 * N; e++) column[e] = e * 13 % 500;
  for (int overlaps = 0; overlaps < 2; overlaps++) {
    /* Only the very last index reaches the written cells. */
    column[3 * N - 1] = overlaps ? 1000 : 999;
    rows(N, begin, column, cells, cells + 1000), show("rows");
    named(N, wide, column, 2, cells, cells + 2000), show("named");
    column[5] = -1;
    neighbours(N, 3, column, cells, cells + 1000), show("neighbours");
    column[5] = 0;
    double ***in = tables(cells, 2 * SIDE, 0), ***out = tables(cells + SIDE, 2 * SIDE, 0);
    if (overlaps) out[3][3] = in[5][6];
    cube(SIDE, out, in), show("cube");
    double ***halves[2] = {tables(cells + 3000, -SIDE, 1), tables(cells, SIDE, 1)};
    if (overlaps) halves[1][6][6] = halves[0][0][0] + 1;
    wedge(SIDE, halves), show("wedge");
  }
}
