/* This file has no loops, so the launcher passes it through. */
#include "plate.h"
#include <stdlib.h>

real *new_matrix(int n) {
  real *matrix = calloc((size_t)n * (size_t)n, sizeof *matrix);
  if (!matrix) abort();
  return matrix;
}
