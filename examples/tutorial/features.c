#include "clips.h"

void smooth(int length, int taps, float *out, const float *in, const float *weights) {
  for (int i = 0; i + taps <= length; i++) {
    float sum = 0;
    for (int k = 0; k < taps; k++) sum += in[i + k] * weights[k];
    out[i] = sum;
  }
}

void project(int clips, int length, int dims, float *points, const float *samples, const float *basis) {
  for (int c = 0; c < clips; c++)
    for (int d = 0; d < dims; d++) {
      float sum = 0;
      for (int i = 0; i < length; i++) sum += samples[c * length + i] * basis[i * dims + d];
      points[c * dims + d] = sum;
    }
}
