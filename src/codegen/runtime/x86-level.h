/*
 * The level of the x86-64 processor: 3 with AVX2, 4 with AVX-512, and else 1.
 *
 * `__builtin_cpu_supports` would need the compiler's library and its constructor. This needs neither, so it also works
 * in a constructor or a resolver that runs earlier. Registers count only if the system saves them.
 */
#pragma once
#include "local.h"

#if defined __x86_64__ && (defined __ELF__ || defined __APPLE__)
__attribute__((__visibility__("hidden"), __noinline__)) shared int x86_level_v1(void) {
  static int known;
  int level = __atomic_load_n(&known, __ATOMIC_RELAXED);
  unsigned last, basic, more = 0, saved = 0, a, b, c, d;
  if (level) return level;
  __asm__ __volatile__("cpuid" : "=a"(last), "=b"(b), "=c"(c), "=d"(d) : "a"(0), "c"(0));
  __asm__ __volatile__("cpuid" : "=a"(a), "=b"(b), "=c"(basic), "=d"(d) : "a"(1), "c"(0));
  /* SSE3 to SSE4.2, POPCNT, OSXSAVE and AVX. */
  if (last >= 7 && (basic & 0x18980201u) == 0x18980201u) {
    __asm__ __volatile__("cpuid" : "=a"(a), "=b"(more), "=c"(c), "=d"(d) : "a"(7), "c"(0));
    __asm__ __volatile__("xgetbv" : "=a"(saved), "=d"(d) : "c"(0));
  }
  level = (more & 0x20u) && (saved & 6u) == 6u ? 3 : 1;
  /* F, DQ, BW and VL. */
  if (level == 3 && (more & 0xc0030000u) == 0xc0030000u && (saved & 0xe0u) == 0xe0u) level = 4;
  __atomic_store_n(&known, level, __ATOMIC_RELAXED);
  return level;
}
#endif
