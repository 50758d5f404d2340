// expect: parallel
// Cases that run into the next, hints that stand as statements, and builtins whose header is not needed.
#include "check.h"
void kernel(int n, const int *in, int *out) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      int sum = 0;
      __builtin_prefetch(&in[j * n], 0, 1);
      if (in[i] > 2000000000) __builtin_unreachable();
      switch (in[j * n + i] & 7) {
        case 3:
          sum += __builtin_abs(in[j] % 9 - 4);
          __attribute__((fallthrough));
        default:
          sum = 2 * sum + 1;
          if (i == j) continue;
          /* fall through */
        case 1:
        case 5:
          sum ^= (int)__builtin_sqrtf((float)i);
          break;
        case 6:
          sum = 7;
          /* fall through */
        case 0:
          sum -= j;
      }
      out[j * n + i] = sum;
    }
}
int main(void) {
  int n = 70, *in = new_i32(70 * 70), *out = new_i32(70 * 70);
  kernel(n, in, out);
  show(out, sizeof *out * 70 * 70);
}
