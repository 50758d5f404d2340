/* Shared loops of each kind, at sizes around the number of threads, called from one thread and from two at once. */
#include <stdio.h>

#define M 70
typedef struct { double a[M][M], b[M][M], c[M][M]; long long sum; unsigned seen; int last; } Data;

static void stepping(int n, double a[M][M], double b[M][M], int *last) {
  int i;
#pragma scop
  for (i = 1; i < n; i += 3)
    for (int j = 0; j < n; j++) a[i][j] += b[i][j] * i;
#pragma endscop
  *last = i;
}

static void triangle(int n, double a[M][M], double b[M][M], double c[M][M]) {
#pragma scop
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= i; j++)
      for (int k = 0; k < n; k++) c[i][j] += a[i][k] * b[j][k];
#pragma endscop
}

static void sweeps(int n, double a[M][M]) {
#pragma scop
  for (int t = 0; t < 5; t++)
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++) a[i][j] = (a[i - 1][j] + a[i][j - 1] + a[i + 1][j] + a[i][j + 1]) / 4;
#pragma endscop
}

static void reductions(int n, double a[M][M], Data *data) {
  long long sum = 5;
  unsigned seen = 0;
#pragma scop
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      sum += (int)(a[i][j] * 100);
      seen |= 1u << ((int)(a[i][j] * 7) & 31);
    }
#pragma endscop
  data->sum = sum, data->seen = seen;
}

static unsigned long long everything(Data *data) {
  const int sizes[] = {0, 1, 2, 5, 8, 33, M};
  unsigned long long hash = 0;
  for (int size = 0; size < 7; size++) {
    for (int i = 0; i < M; i++)
      for (int j = 0; j < M; j++) data->a[i][j] = i * j % 13 / 3.0, data->b[i][j] = (i + j) % 7 / 9.0, data->c[i][j] = 1;
    stepping(sizes[size], data->a, data->b, &data->last);
    triangle(sizes[size], data->a, data->b, data->c);
    sweeps(sizes[size], data->c);
    reductions(sizes[size], data->c, data);
    for (size_t at = 0; at < sizeof *data; at++) hash = hash * 31 + ((unsigned char *)data)[at];
  }
  return hash;
}

int main(void) {
  static Data data[3];
  unsigned long long hashes[3] = {everything(data)};
#ifdef _OPENMP
#pragma omp parallel for num_threads(2)
#endif
  for (int caller = 1; caller < 3; caller++) hashes[caller] = everything(data + caller);
  printf("%llx %llx %llx\n", hashes[0], hashes[1], hashes[2]);
  return 0;
}
