#include "clips.h"
#include <stdio.h>

void distances(int n, int dims, float *out, const float *points) {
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
