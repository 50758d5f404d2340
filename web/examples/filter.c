#include <stdint.h>

/* A filter on 16-bit samples. Many processors multiply
   and add two such pairs in one instruction. */
void filter(int n, int taps, int16_t *out,
            const int16_t *in, const int16_t *weight) {
  for (int i = 0; i < n; i++) {
    int32_t sum = 0;
    for (int k = 0; k < taps; k++)
      sum += in[i + k] * weight[k];
    out[i] = sum >> 15;
  }
}
