/*
 * Rounding, integer division and conversions of bytes on GNU vectors, with the bits of the scalar operations. As in vectors.h, a macro whose
 * name ends in a type is the instruction.
 */
#pragma once
#include "vectors.h"

/* `mode` is x86's number for what the library's `function` does. */
#define integral(type, a, mode, function) __extension__({ \
  type r = (a); \
  for (unsigned k = 0; k < sizeof r / sizeof r[0]; k++) r[k] = function(r[k]); \
  r; \
})
#if defined __SSE4_1__ && !defined __clang__
#define integral_float4(a, mode, function) __builtin_ia32_roundps(a, mode)
#define integral_double2(a, mode, function) __builtin_ia32_roundpd(a, mode)
#endif
#if defined __AVX__ && !defined __clang__
#define integral_float8(a, mode, function) __builtin_ia32_roundps256(a, mode)
#define integral_double4(a, mode, function) __builtin_ia32_roundpd256(a, mode)
#endif
#if defined __AVX512F__ && !defined __clang__
#define integral_float16(a, mode, function) __builtin_ia32_rndscaleps_mask(a, mode, (float16){0}, -1, 4)
#define integral_double8(a, mode, function) __builtin_ia32_rndscalepd_mask(a, mode, (double8){0}, -1, 4)
#endif

/* Halves go away from zero. The fraction is exact, and so is its sum with the value, in every rounding mode. */
#define nearest(type, mask_type, truncated, a) __extension__({ \
  const type value = (a), whole = truncated(value), fraction = value - whole; \
  select(type, mask_type, (fraction >= 0.5f) | (fraction <= -0.5f), truncated(value + fraction), whole); \
})

/* `lrint` and its kin, converted to `result`. Lanes outside of `int` are rare, and the library's to decide. */
#define to_integer(type, mask_type, ints, result, scalar, any, rounded, function, a) __extension__({ \
  const type real = (a); \
  result integer = {0}; \
  if (__builtin_expect(any(~(mask_type)(magnitude(type, mask_type, real) < 1073741824.0f)) != 0, 0)) \
    for (unsigned at = 0; at < sizeof real / sizeof real[0]; at++) integer[at] = (scalar)function(real[at]); \
  else integer = __builtin_convertvector(__builtin_convertvector(rounded(real), ints), result); \
  integer; \
})

/*
 * `(float)hypot(a, b)`, by Ziv's rounding test. The plain formula and the library are both within a few units of the last
 * place, so where thousands of units to either side round to one float, the library's result does too. Else it is asked.
 * NaNs are found by their bits: beside the test of the integers, gcc 12 drops one of floats in vectors wider than the target's.
 */
#define float_hypot(type, floats, ints, root, any, a, b, library) __extension__({ \
  const type u = (a), v = (b), squares = u * u + v * v, length = root(squares); \
  const floats below = __builtin_convertvector(length * 0.999999999999, floats); \
  const floats above = __builtin_convertvector(length * 1.000000000001, floats); \
  __builtin_expect(!any(((ints)below != (ints)above) | (((ints)below & 0x7fffffff) > 0x7f800000)), 1) \
    ? below : __builtin_convertvector(by_library(type, library), floats); \
})

/* The low half of each 64-bit lane, times a 32-bit factor. gcc would multiply whole lanes. */
#define low_product(type, a, factor) (((a) & 0xffffffffull) * (unsigned long long)(factor))
#if defined __AVX2__ && !defined __clang__
#define low_product_ullong2(a, factor) ((ullong2)__builtin_ia32_pmuludq128((int4)(a), (int4)((factor) - (uint4){0})))
#define low_product_ullong4(a, factor) ((ullong4)__builtin_ia32_pmuludq256((int8)(a), (int8)((factor) - (uint8){0})))
#endif
#if defined __AVX512F__ && !defined __clang__
#define low_product_ullong8(a, factor) \
  ((ullong8)__builtin_ia32_pmuludq512_mask((int16)(a), (int16)((factor) - (uint16){0}), (llong8){0}, 255))
#endif

/*
 * 32-bit lanes by one scalar (Granlund and Montgomery, "Division by invariant integers using multiplication").
 * Compilers move the reciprocal out of the loop.
 */
#define unsigned_quotient(words, pairs, product, a, b) __extension__({ \
  const words n = (a); \
  const unsigned d = (b); \
  const int bits = 63 - __builtin_clzll(2ull * d - 1), first = bits > 0; \
  const unsigned factor = (unsigned)((((1ull << bits) - d) << 32) / d + 1); \
  const words high = (words)(product((pairs)n, factor) >> 32 | (product((pairs)n >> 32, factor) & ~0xffffffffull)); \
  (high + ((n - high) >> first)) >> (bits - first); \
})
#define signed_quotient(type, words, quotient, a, b) __extension__({ \
  const type dividend = (a); \
  const long long divisor = (b); \
  const words own = (words)(dividend >> 31), sign = own ^ (divisor < 0 ? ~0u : 0u); \
  (type)((quotient(((words)dividend ^ own) - own, (unsigned)(divisor < 0 ? -divisor : divisor)) ^ sign) - sign); \
})
#define remainder_by(type, scalar, quotient, a, b) __extension__({ \
  const type total = (a); \
  const scalar modulus = (b); \
  total - quotient(total, modulus) * modulus; \
})

/* Between bytes and 32-bit lanes. gcc takes each step in two halves. */
#define resized(between, type, a) __builtin_convertvector(__builtin_convertvector(a, between), type)
#if defined __AVX2__ && !defined __clang__
#define zero_extend8(a) __builtin_ia32_pmovzxbd256((char16)(llong2){(long long)(a), 0})
#define sign_extend8(a) __builtin_ia32_pmovsxbd256((char16)(llong2){(long long)(a), 0})
#define low_bytes8(a) ((llong4)__builtin_ia32_permvarsi256( \
  (int8)__builtin_ia32_pshufb256((char32)(a), (char32)(0x0c080400 - (int8){0})), (int8){0, 4}))[0]
#endif
#if defined __AVX512F__ && !defined __clang__
#define zero_extend16(a) __builtin_ia32_pmovzxbd512_mask((char16)(a), (int16){0}, 65535)
#define sign_extend16(a) __builtin_ia32_pmovsxbd512_mask((char16)(a), (int16){0}, 65535)
#define low_bytes16(a) __builtin_ia32_pmovdb512_mask((int16)(a), (char16){0}, 65535)
#endif

/* From float to double, which it takes in halves too. */
#define converted(type, a) __builtin_convertvector(a, type)
#if defined __AVX__ && !defined __clang__
#define from_float4(a) __builtin_ia32_cvtps2pd256(a)
#endif
#if defined __AVX512F__ && !defined __clang__
#define from_float8(a) __builtin_ia32_cvtps2pd512_mask(a, (double8){0}, -1, 4)
#endif
