/* What the compiler's floating-point rules are, and barriers against its fusing of a product and a sum. */
#pragma once

/* The square is 1 + 2^-11 + 2^-24, whose last bit survives only if the product is not rounded. */
#define contracts() __extension__({ \
  volatile float a = 0x1.001p0f, b = -0x1.002p0f; \
  const float x = a, y = b; \
  x * x + y == 0x1p-24f; \
})

/*
 * Clang folds an inexact constant unless the flags may be read: under `FENV_ACCESS`, `-ffp-model=strict` and their kin.
 * It never evaluates an operand with a side effect, so the test sets no flag itself.
 */
#ifdef __clang__
#define fp_flags_ignored __builtin_constant_p(1.0 / 3.0 > 0 ? 1 : (__builtin_trap(), 0))
#else
#define fp_flags_ignored 1
#endif

/* Clang fuses within one expression only. gcc pays no heed to that, so it is left to fuse what it likes. */
#ifdef __clang__
#define rounded(x) __extension__({ x; })
#else
#define rounded(x) (x)
#endif

#if __GNUC__ >= 12 && !defined __clang__
#define fence(x) __builtin_assoc_barrier(x)
#else
#define fence(x) (x)
#endif
