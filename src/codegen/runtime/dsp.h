/*
 * The operations of DSP pairing, each in a portable form and as the instructions that a feature macro promises.
 *
 * They name builtins and instructions directly, since a header would bring its names into the user's file.
 */
#pragma once
#include "loops.h"

#ifdef __ARM_NEON
#define has_neon 1
#else
#define has_neon 0
#endif
#ifdef __AVX2__
#define has_avx2 1
#else
#define has_avx2 0
#endif
#ifdef __AVX512BW__
#define has_avx512bw 1
#else
#define has_avx512bw 0
#endif

#ifdef __clang__
#define shuffle(type, a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#define shuffle_floats(mask_type, a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define shuffle(type, a, b, ...) __extension__({ type p = (a), q = (b); __builtin_shuffle(p, q, (type){__VA_ARGS__}); })
#define shuffle_floats(mask_type, a, b, ...) __builtin_shuffle(a, b, (mask_type){__VA_ARGS__})
#endif

/* The sum of the lanes. Each step adds the upper half of what is left to the lower. */
#define fold(type, ...) t += shuffle(type, t, t, __VA_ARGS__);
#define total2(type, a) __extension__({ type t = (a); fold(type, 1, 0) t[0]; })
#define total4(type, a) __extension__({ type t = (a); fold(type, 2, 3, 0, 1) fold(type, 1, 0, 3, 2) t[0]; })
#define total8(type, a) __extension__({ \
  type t = (a); \
  fold(type, 4, 5, 6, 7, 0, 1, 2, 3) fold(type, 2, 3, 0, 1, 6, 7, 4, 5) fold(type, 1, 0, 3, 2, 5, 4, 7, 6) \
  t[0]; \
})
#define total16(type, a) __extension__({ \
  type t = (a); \
  fold(type, 8, 9, 10, 11, 12, 13, 14, 15, 0, 1, 2, 3, 4, 5, 6, 7) \
  fold(type, 4, 5, 6, 7, 0, 1, 2, 3, 12, 13, 14, 15, 8, 9, 10, 11) \
  fold(type, 2, 3, 0, 1, 6, 7, 4, 5, 10, 11, 8, 9, 14, 15, 12, 13) \
  fold(type, 1, 0, 3, 2, 5, 4, 7, 6, 9, 8, 11, 10, 13, 12, 15, 14) \
  t[0]; \
})

/* The few lanes are one integer, and that fills a vector. */
#define repeated(type, word, words, a) ((type)((word)(a) - (words){0}))

/* Four bytes in the opposite order. gcc would shuffle them one by one. */
#define reversed(type, a) ((type)__builtin_bswap32((unsigned)(a)))

/* gcc converts a vector in two halves unless the instruction is named. */
#define widened(type, bytes, a) __builtin_convertvector((bytes)(a), type)
#if defined __AVX2__ && !defined __clang__
#define widen_schar16(a) __builtin_ia32_pmovsxbw256((char16)(a))
#define widen_uchar16(a) __builtin_ia32_pmovzxbw256((char16)(a))
#endif
#if defined __AVX512BW__ && !defined __clang__
#define widen_schar32(a) __builtin_ia32_pmovsxbw512_mask((char32)(a), (short32){0}, -1)
#define widen_uchar32(a) __builtin_ia32_pmovzxbw512_mask((char32)(a), (short32){0}, -1)
#endif

/* Each `lane` of the sum gains the products of its own run of lanes. `flip` crosses a pair. */
#define dot_of(type, scalar, lane, left, right, flip, sum, a, b) __extension__({ \
  type r = (sum); \
  const left x = (left)(a); \
  const right y = (right)(b); \
  for (int i = 0; i < (int)(sizeof x / sizeof x[0]); i++) \
    lane = wrapping_add(scalar, lane, (scalar)(x[i] * y[i ^ flip])); \
  r; \
})
#define scalar_sum r
#define lane_of_sum r[i / (int)(sizeof x / sizeof x[0] / (sizeof r / sizeof r[0]))]

/*
 * x86. Two products add up to anything from 65536 - 2^31 to 2^31, and the last does not fit in an `int`. For a 64-bit
 * sum a bias moves that range into the unsigned numbers.
 */
#define add_pairs(type, sum, pairs) __extension__({ \
  const type biased = (type)(pairs + 0x7fff0000u); \
  (sum) + ((biased & 0xffffffffu) + (biased >> 32) - 0xfffe0000u); \
})
#ifdef __clang__
#define pmaddwd512(a, b) __builtin_ia32_pmaddwd512(a, b)
#else
#define pmaddwd512(a, b) __builtin_ia32_pmaddwd512_mask(a, b, (int16){0}, -1)
#endif
#ifdef __SSE2__
#define dot32_short8(sum, a, b) ((sum) + (uint4)__builtin_ia32_pmaddwd128(a, b))
#define dot64_short8(sum, a, b) add_pairs(ullong2, sum, (uint4)__builtin_ia32_pmaddwd128(a, b))
#endif
#ifdef __AVX2__
#define dot32_short16(sum, a, b) ((sum) + (uint8)__builtin_ia32_pmaddwd256(a, b))
#define dot64_short16(sum, a, b) add_pairs(ullong4, sum, (uint8)__builtin_ia32_pmaddwd256(a, b))
#endif
#ifdef __AVX512BW__
#define dot32_short32(sum, a, b) ((sum) + (uint16)pmaddwd512(a, b))
#define dot64_short32(sum, a, b) add_pairs(ullong8, sum, (uint16)pmaddwd512(a, b))
#endif

/* ARM's dual multiply-accumulates. Four bytes take two of them: the even ones, and the odd ones. */
#define signed_pair(word) __builtin_arm_sxtb16((int)(word))
#define unsigned_pair(word) (int)__builtin_arm_uxtb16(word)
#define dual_bytes(type, add, left, right, sum, a, b) __extension__({ \
  const unsigned x = (unsigned)(a), y = (unsigned)(b); \
  const type even = add(left(x), right(y), (type)(sum)); \
  (unsigned type)add(left(x >> 8), right(y >> 8), even); \
})
#define bytes32(...) dual_bytes(int, __builtin_arm_smlad, __VA_ARGS__)
#define bytes64(...) dual_bytes(long long, __builtin_arm_smlald, __VA_ARGS__)
#if defined __ARM_FEATURE_SIMD32 && defined __ARM_FEATURE_UNALIGNED
#define dot32_short2(sum, a, b) ((unsigned)__builtin_arm_smlad((int)(a), (int)(b), (int)(sum)))
#define dot64_short2(sum, a, b) ((unsigned long long)__builtin_arm_smlald((int)(a), (int)(b), (long long)(sum)))
#define crossed32_short2(sum, a, b) ((unsigned)__builtin_arm_smladx((int)(a), (int)(b), (int)(sum)))
#define crossed64_short2(sum, a, b) ((unsigned long long)__builtin_arm_smlaldx((int)(a), (int)(b), (long long)(sum)))
#define dot32_schar4(sum, a, b) bytes32(signed_pair, signed_pair, sum, a, b)
#define dot64_schar4(sum, a, b) bytes64(signed_pair, signed_pair, sum, a, b)
#define dot32_uchar4(sum, a, b) bytes32(unsigned_pair, unsigned_pair, sum, a, b)
#define dot64_uchar4(sum, a, b) bytes64(unsigned_pair, unsigned_pair, sum, a, b)
#define dot32_schar4_uchar4(sum, a, b) bytes32(signed_pair, unsigned_pair, sum, a, b)
#define dot64_schar4_uchar4(sum, a, b) bytes64(signed_pair, unsigned_pair, sum, a, b)
#define dot32_uchar4_schar4(sum, a, b) bytes32(unsigned_pair, signed_pair, sum, a, b)
#define dot64_uchar4_schar4(sum, a, b) bytes64(unsigned_pair, signed_pair, sum, a, b)
#endif

/* NEON. `pairwise` takes the products of each half at twice their width, and adds them in pairs at four times. */
#define accumulate(code, sum, a, b) __extension__({ uint4 r = (sum); __asm__(code : "+&w"(r) : "w"(a), "w"(b)); r; })
#define pairwise(type, multiply, add, sum, a, b) __extension__({ \
  type r = (sum), low, high; \
  __asm__(multiply : "=&w"(low), "=&w"(high) : "w"(a), "w"(b)); \
  __asm__(add : "+w"(r) : "w"(low)); \
  __asm__(add : "+w"(r) : "w"(high)); \
  r; \
})
#if defined __aarch64__ && defined __ARM_NEON
#define spread32_short8(...) accumulate("smlal %0.4s, %1.4h, %2.4h\n\tsmlal2 %0.4s, %1.8h, %2.8h", __VA_ARGS__)
#define spread64_short8(...) \
  pairwise(ullong2, "smull %0.4s, %2.4h, %3.4h\n\tsmull2 %1.4s, %2.8h, %3.8h", "sadalp %0.2d, %1.4s", __VA_ARGS__)
#ifdef __ARM_FEATURE_DOTPROD
#define spread32_schar16(...) accumulate("sdot %0.4s, %1.16b, %2.16b", __VA_ARGS__)
#define spread32_uchar16(...) accumulate("udot %0.4s, %1.16b, %2.16b", __VA_ARGS__)
#else
#define spread32_schar16(...) \
  pairwise(uint4, "smull %0.8h, %2.8b, %3.8b\n\tsmull2 %1.8h, %2.16b, %3.16b", "sadalp %0.4s, %1.8h", __VA_ARGS__)
#define spread32_uchar16(...) \
  pairwise(uint4, "umull %0.8h, %2.8b, %3.8b\n\tumull2 %1.8h, %2.16b, %3.16b", "uadalp %0.4s, %1.8h", __VA_ARGS__)
#endif
#elif defined __arm__ && defined __ARM_NEON
#define spread32_short8(...) accumulate("vmlal.s16 %q0, %e1, %e2\n\tvmlal.s16 %q0, %f1, %f2", __VA_ARGS__)
#define spread64_short8(...) \
  pairwise(ullong2, "vmull.s16 %q0, %e2, %e3\n\tvmull.s16 %q1, %f2, %f3", "vpadal.s32 %q0, %q1", __VA_ARGS__)
#define spread32_schar16(...) \
  pairwise(uint4, "vmull.s8 %q0, %e2, %e3\n\tvmull.s8 %q1, %f2, %f3", "vpadal.s16 %q0, %q1", __VA_ARGS__)
#define spread32_uchar16(...) \
  pairwise(uint4, "vmull.u8 %q0, %e2, %e3\n\tvmull.u8 %q1, %f2, %f3", "vpadal.u16 %q0, %q1", __VA_ARGS__)
#endif
