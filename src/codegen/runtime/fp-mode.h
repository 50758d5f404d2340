/*
 * The floating-point environment of a thread, without the math library.
 *
 * A thread that works for another takes over its rounding and flush-to-zero modes, and hands back the exception flags.
 */
#pragma once
#include "fp-control.h"
#include "local.h"

#if defined __x86_64__ || defined __SSE__ || defined __ARM_FP
local unsigned fp_mode(void) { return fp_control(); }
local int fp_stays_with_caller(unsigned mode) { return fp_traps(mode); }
#endif

#if defined __x86_64__ || defined __SSE__
/* Both units have their flags in the low six bits of a status word. */
local unsigned fp_flags(void) {
  unsigned sse = 0;
  unsigned short x87 = 0;
  __asm__ __volatile__("stmxcsr %0\n\tfnstsw %1" : "+m"(sse), "+m"(x87) : : "memory");
  return (sse | x87) & 0x3fu;
}
local void fp_set(unsigned mode, unsigned flags) {
  const unsigned sse = (mode & 0xffc0u) | flags;
  const unsigned short x87 = (unsigned short)(mode >> 16);
  __asm__ __volatile__("fnclex\n\tldmxcsr %0\n\tfldcw %1" : : "m"(sse), "m"(x87) : "memory");
}

#elif defined __aarch64__ && defined __ARM_FP
local unsigned fp_flags(void) {
  unsigned long long status;
  __asm__ __volatile__("mrs %0, fpsr" : "=r"(status) : : "memory");
  return (unsigned)status;
}
local void fp_set(unsigned mode, unsigned flags) {
  const unsigned long long control = mode, status = flags;
  __asm__ __volatile__("msr fpcr, %0\n\tmsr fpsr, %1" : : "r"(control), "r"(status) : "memory");
}

#elif defined __arm__ && defined __ARM_FP
local unsigned fp_flags(void) {
  unsigned status;
  __asm__ __volatile__("vmrs %0, fpscr" : "=r"(status) : : "memory");
  return status & 0x9fu;
}
local void fp_set(unsigned mode, unsigned flags) {
  __asm__ __volatile__("vmsr fpscr, %0" : : "r"(mode | flags) : "vfpcc", "memory");
}

#else
/* Elsewhere threads run in the default mode only. A program that leaves it has the math library. */
optional(int, rounding_mode, (void), "fegetround");
optional(int, enabled_traps, (void), "fegetexcept");
local unsigned fp_mode(void) { return (rounding_mode && rounding_mode() != 0) || (enabled_traps && enabled_traps() > 0); }
local int fp_stays_with_caller(unsigned mode) { return mode != 0; }
local unsigned fp_flags(void) { return 0; }
local void fp_set(unsigned mode, unsigned flags) { (void)mode, (void)flags; }
#endif

/* Adds flags that other threads raised. `fp_stays_with_caller` holds where one would trap, so none does here. */
local void fp_raise(unsigned flags) {
  const unsigned own = fp_flags();
  if (flags & ~own) fp_set(fp_mode(), own | flags);
}
