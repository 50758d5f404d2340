/* The program of docs/tutorial.md: for each of many points, how far away are the others? */
#include <stdio.h>
#include <stdlib.h>

static void distances(int n, int dims, const float *points, float *out) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      float sum = 0;
      for (int d = 0; d < dims; d++) {
        float gap = points[i * dims + d] - points[j * dims + d];
        sum += gap * gap;
      }
      if (sum != sum) fprintf(stderr, "no distance from %d to %d\n", i, j);
      out[i * n + j] = sum;
    }
}

int main(void) {
  int n = 3000, dims = 256;
  float *points = malloc(sizeof *points * n * dims), *out = malloc(sizeof *out * n * n);
  if (!points || !out) return 1;
  for (int at = 0; at < n * dims; at++) points[at] = (float)(at % 1009 * 37 % 101) / 7;
  distances(n, dims, points, out);
  for (int i = 0; i < n; i += 600) printf("%d to %d: %f\n", i, n - 1 - i, out[i * n + n - 1 - i]);
  free(points);
  free(out);
  return 0;
}
