/*
 * The thread's floating-point mode, whether it enables a trap, and whether it is the default one.
 *
 * The control registers need no header and no library. These are macros, since the guard may stand in a function that
 * can call no static one. On a processor that we don't know, a trap counts as enabled.
 */
#pragma once

#if defined __x86_64__ || defined __SSE__
/* MXCSR, and above it the x87's control word. */
#define fp_control() __extension__({ unsigned sse = 0; unsigned short x87 = 0; \
  __asm__ __volatile__("stmxcsr %0\n\tfnstcw %1" : "+m"(sse), "+m"(x87)); (sse & 0xffc0u) | (unsigned)x87 << 16; })
#define fp_traps(mode) ((~(mode) & 0x3f1f80u) != 0)
#define fp_is_default(mode) (((mode) & 0xffc0u) == 0x1f80u)
#elif defined __aarch64__ && defined __ARM_FP
#define fp_control() __extension__({ unsigned long long r; __asm__ __volatile__("mrs %0, fpcr" : "=r"(r)); (unsigned)r; })
#define fp_traps(mode) (((mode) & 0x9f00u) != 0)
#define fp_is_default(mode) (((mode) & 0x1c09f03u) == 0)
#elif defined __arm__ && defined __ARM_FP
#define fp_control() __extension__({ unsigned r; __asm__ __volatile__("vmrs %0, fpscr" : "=r"(r)); r & 0x7ffff00u; })
#define fp_traps(mode) (((mode) & 0x9f00u) != 0)
#define fp_is_default(mode) (((mode) & 0x1c09f00u) == 0)
#elif defined __powerpc64__ && !defined _SOFT_FLOAT
#define fp_control() __extension__({ unsigned long long r; __asm__ __volatile__("mffs %0" : "=d"(r)); (unsigned)r & 0xffu; })
#define fp_traps(mode) (((mode) & 0xf8u) != 0)
#define fp_is_default(mode) ((mode) == 0)
#elif defined __s390x__
#define fp_control() __extension__({ unsigned r; __asm__ __volatile__("efpc %0" : "=d"(r)); r & 0xf8000007u; })
#define fp_traps(mode) (((mode) & 0xf8000000u) != 0)
#define fp_is_default(mode) ((mode) == 0)
#elif defined __arm__ || defined __riscv || defined __wasm__
#define fp_traps(mode) 0
#define fp_is_default(mode) 0
#else
#define fp_traps(mode) 1
#define fp_is_default(mode) 0
#endif
