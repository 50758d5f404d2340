#include "plate.h"

void multiply(int n, real *c, const real *a, const real *b) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      real sum = 0;
      for (int k = 0; k < n; k++) sum += a[i * n + k] * b[k * n + j];
      c[i * n + j] = sum;
    }
}
