#include "filters.h"

void covariance(int rows, int columns, float *out, const float *data) {
  for (int i = 0; i < columns; i++)
    for (int j = 0; j < columns; j++) {
      float sum = 0;
      for (int k = 0; k < rows; k++) sum += data[k * columns + i] * data[k * columns + j];
      out[i * columns + j] = sum / (float)rows;
    }
}
