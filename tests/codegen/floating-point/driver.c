/* Calls each of `kernels` in the mode that the argument names, and prints a line of results for it. */
#define _GNU_SOURCE
#include <fenv.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

enum { N = 53, CELLS = 2 * N * N };
extern void (*const kernels[])(int, const float *, const float *, float *);
static float a[CELLS], b[CELLS], c[CELLS];
static sigjmp_buf back;
static int originals;

void on_cpu(void) { originals++; }
static void on_trap(int signal) { siglongjmp(back, signal); }

int main(int argc, char **argv) {
  const char *const mode = argc > 1 ? argv[1] : "";
  static int number;
  signal(SIGFPE, on_trap);
  for (; kernels[number]; number++) {
    unsigned hash = 1, bits;
    for (int at = 0; at < CELLS; at++) {
      a[at] = (float)((hash = hash * 1664525 + 1013904223) >> 8) / 0x1p24f + 0.25f;
      b[at] = (float)((hash = hash * 1664525 + 1013904223) >> 8) / 0x1p23f - 1;
      c[at] = b[at] / 3;
    }
    feclearexcept(FE_ALL_EXCEPT);
    if (!strcmp(mode, "traps")) feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
    if (!strcmp(mode, "downward")) fesetround(FE_DOWNWARD);
    if (!strcmp(mode, "upward")) fesetround(FE_UPWARD);
    if (sigsetjmp(back, 1)) printf("trapped ");
    else kernels[number](N, a, b, c);
    if (!strcmp(mode, "flags")) printf("flags %x ", fetestexcept(FE_ALL_EXCEPT));
    fesetenv(FE_DFL_ENV);
    hash = 0;
    for (int at = 0; at < CELLS; at++) memcpy(&bits, &c[at], 4), hash = (hash ^ bits) * 16777619 + (hash >> 15);
    printf("kernel %d: %x\n", number, hash);
  }
  fprintf(stderr, "%d", originals);
  return 0;
}
