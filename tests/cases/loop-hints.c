// expect: modelled
// Hints for several compilers, by conditionals and by a macro, and a table inside a struct that data subscripts.
#include "check.h"
#pragma GCC diagnostic ignored "-Wunknown-pragmas"
#define INDEPENDENT _Pragma("GCC ivdep")
typedef struct { float curve[300]; float gain; } Tone;
void kernel(int n, int m, float *out, const float *in, const int *level, const Tone *tone) {
#ifdef __INTEL_COMPILER
#pragma ivdep
#else
#pragma GCC ivdep
#endif
  for (int i = 0; i < n; i++)
#pragma vector always
    for (int j = 0; j < m; j++) out[i * m + j] = in[j * n + i] * tone->curve[level[j]];
  show(out, sizeof *out * n * m);
#ifdef BACKWARDS
#pragma ivdep
  for (int i = n * m; i-- > 0;) out[i] += tone->gain;
#else
  INDEPENDENT for (int i = 0; i < n * m; i++) out[i] += tone->gain;
#endif
}
int main(void) {
  int level[41];
  for (int j = 0; j < 41; j++) level[j] = j * 53 % 300;
  float *out = new_f32(37 * 41);
  kernel(37, 41, out, new_f32(37 * 41), level, (Tone *)new_f32(301));
  show(out, sizeof *out * 37 * 41);
}
