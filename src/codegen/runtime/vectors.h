/*
 * Operations on GNU vectors, and choices by masks.
 *
 * They are macros, since passing a wide vector to a function draws an ABI warning. The portable forms take types as
 * their first arguments. One whose name ends in a type is the instruction, and takes the portable form's place.
 */
#pragma once

/* `step(at) step(at + 1) ...` */
#define lanes1(step, at) step(at)
#define lanes2(step, at) step(at) step(at + 1)
#define lanes4(step, at) lanes2(step, at) lanes2(step, at + 2)
#define lanes8(step, at) lanes4(step, at) lanes4(step, at + 4)
#define lanes16(step, at) lanes8(step, at) lanes8(step, at + 8)
#define lanes32(step, at) lanes16(step, at) lanes16(step, at + 16)
#define lanes64(step, at) lanes32(step, at) lanes32(step, at + 32)
#define lanes128(step, at) lanes64(step, at) lanes64(step, at + 64)
#define lanes256(step, at) lanes128(step, at) lanes128(step, at + 128)

/* Floating-point values are copied. Subtracting zero would flush a subnormal one, and make -0.0 of 0.0 when rounding down. */
#define splat_integer(type, a) ((a) - (type){0})
#define splat_copies(type, scalar, each, a) __extension__({ const scalar s = (a); (type){each(copy_lane, 0)}; })
#define copy_lane(at) s,

#define select(type, mask_type, mask, a, b) __extension__({ \
  const mask_type m = (mask_type)(mask); \
  (type)((m & (mask_type)(a)) | (~m & (mask_type)(b))); \
})

/*
 * A scalar choice that evaluates all three operands. gcc moves the arms of `?:` behind a branch, and then vectorizes
 * neither their loads nor their floating-point operations, which it takes to trap.
 */
#define pick_integer(type, test, a, b) __extension__({ \
  const type x = a, y = b, m = (type)-!!(test); \
  (m & x) | (~m & y); \
})
#define pick_bits(type, mask_type, test, a, b) __extension__({ \
  union { type value; mask_type bits; } x = {a}, y = {b}; \
  const mask_type m = (test) ? -1 : 0; \
  x.bits = (m & x.bits) | (~m & y.bits); \
  x.value; \
})

/* Clears the sign bits, which are all that -0.0 has. */
#define magnitude(type, mask_type, a) ((type)((mask_type)(a) & ~(mask_type)-(type){0}))

/*
 * `a < b ? a : b` in each lane, or the same with `>`. That is what x86's instructions compute, also for NaNs and zeros.
 * Clang finds them in a selection by masks; gcc emits a comparison and a blend unless they are named.
 */
#define extremum(type, mask_type, beats, a, b) __extension__({ \
  const type x = (a), y = (b); \
  select(type, mask_type, x beats y, x, y); \
})

/*
 * `fmin` or `fmax`, which gcc calls on x86. The library is asked only where a lane has a NaN, or operands that are equal
 * with different bits.
 */
#if defined __SSE2__ && !defined __clang__ && !defined __FAST_MATH__
#define number_extremum(type, mask_type, any, plain, a, b, library) __extension__({ \
  const type u = (a), v = (b); \
  __builtin_expect(!any((u != u) | (v != v) | ((u == v) & (((mask_type)u ^ (mask_type)v) < 0))), 1) \
    ? (type)plain(u, v) : by_library(type, library); \
})
#else
#define number_extremum(type, mask_type, any, plain, a, b, library) __extension__({ \
  const type u = (a), v = (b); \
  by_library(type, library); \
})
#endif
#define by_library(type, library) __extension__({ \
  type r = u; \
  for (unsigned k = 0; k < sizeof r / sizeof r[0]; k++) r[k] = library(u[k], v[k]); \
  r; \
})

/* A call of the library for each lane would have to set `errno`. */
#if defined __clang__ && __clang_major__ >= 18
#define square_root(type, each, step, a) __builtin_elementwise_sqrt(a)
#else
#define square_root(type, each, step, a) __extension__({ const type x = (a); (type){each(step, 0)}; })
#endif
#define float_root(at) __builtin_sqrtf(x[at]),
#define double_root(at) __builtin_sqrt(x[at]),

/* An operation on a wide vector, by the instruction for a narrower one. */
#define in_parts(type, part, operation, a) __extension__({ \
  union { type whole; part parts[sizeof(type) / sizeof(part)]; } u = {a}; \
  for (unsigned k = 0; k < sizeof(type) / sizeof(part); k++) u.parts[k] = operation(u.parts[k]); \
  u.whole; \
})

#if defined __clang__ && __clang_major__ >= 18
#define sqrt_double4(a) __builtin_elementwise_sqrt(a)
#define sqrt_float8(a) __builtin_elementwise_sqrt(a)
#define sqrt_double8(a) __builtin_elementwise_sqrt(a)
#define sqrt_float16(a) __builtin_elementwise_sqrt(a)
#else
#ifdef __SSE2__
#define sqrt_double2(a) __builtin_ia32_sqrtpd(a)
#define sqrt_float4(a) __builtin_ia32_sqrtps(a)
#endif
#ifdef __AVX__
#define sqrt_double4(a) __builtin_ia32_sqrtpd256(a)
#define sqrt_float8(a) __builtin_ia32_sqrtps256(a)
#endif
#if defined __AVX512F__ && defined __clang__
#define sqrt_double8(a) __builtin_ia32_sqrtpd512(a, 4)
#define sqrt_float16(a) __builtin_ia32_sqrtps512(a, 4)
#endif
#ifdef __aarch64__
#define sqrt_double2(a) __extension__({ double2 x = (a); __asm__("fsqrt %0.2d, %0.2d" : "+w"(x)); x; })
#define sqrt_float4(a) __extension__({ float4 x = (a); __asm__("fsqrt %0.4s, %0.4s" : "+w"(x)); x; })
#endif
#endif

#if defined __SSE2__ && !defined __clang__
#define min_double2(a, b) __builtin_ia32_minpd(a, b)
#define max_double2(a, b) __builtin_ia32_maxpd(a, b)
#define min_float4(a, b) __builtin_ia32_minps(a, b)
#define max_float4(a, b) __builtin_ia32_maxps(a, b)
#define min_short8(a, b) __builtin_ia32_pminsw128(a, b)
#define max_short8(a, b) __builtin_ia32_pmaxsw128(a, b)
#endif
#if defined __SSE4_1__ && !defined __clang__
#define min_int4(a, b) __builtin_ia32_pminsd128(a, b)
#define max_int4(a, b) __builtin_ia32_pmaxsd128(a, b)
#endif
#if defined __AVX__ && !defined __clang__
#define min_double4(a, b) __builtin_ia32_minpd256(a, b)
#define max_double4(a, b) __builtin_ia32_maxpd256(a, b)
#define min_float8(a, b) __builtin_ia32_minps256(a, b)
#define max_float8(a, b) __builtin_ia32_maxps256(a, b)
#endif
#if defined __AVX2__ && !defined __clang__
#define min_int8(a, b) __builtin_ia32_pminsd256(a, b)
#define max_int8(a, b) __builtin_ia32_pmaxsd256(a, b)
#define min_schar32(a, b) ((schar32)__builtin_ia32_pminsb256((char32)(a), (char32)(b)))
#define max_schar32(a, b) ((schar32)__builtin_ia32_pmaxsb256((char32)(a), (char32)(b)))
#define min_uchar32(a, b) ((uchar32)__builtin_ia32_pminub256((char32)(a), (char32)(b)))
#define max_uchar32(a, b) ((uchar32)__builtin_ia32_pmaxub256((char32)(a), (char32)(b)))
#define min_ushort16(a, b) ((ushort16)__builtin_ia32_pminuw256((short16)(a), (short16)(b)))
#define max_ushort16(a, b) ((ushort16)__builtin_ia32_pmaxuw256((short16)(a), (short16)(b)))
#define min_short16(a, b) __builtin_ia32_pminsw256(a, b)
#define max_short16(a, b) __builtin_ia32_pmaxsw256(a, b)
#endif
#if defined __AVX512F__ && !defined __clang__
#define min_double8(a, b) __builtin_ia32_minpd512_mask(a, b, (double8){0}, -1, 4)
#define max_double8(a, b) __builtin_ia32_maxpd512_mask(a, b, (double8){0}, -1, 4)
#define min_float16(a, b) __builtin_ia32_minps512_mask(a, b, (float16){0}, -1, 4)
#define max_float16(a, b) __builtin_ia32_maxps512_mask(a, b, (float16){0}, -1, 4)
#define min_int16(a, b) __builtin_ia32_pminsd512_mask(a, b, (int16){0}, -1)
#define max_int16(a, b) __builtin_ia32_pmaxsd512_mask(a, b, (int16){0}, -1)
#define sqrt_double8(a) __builtin_ia32_sqrtpd512_mask(a, (double8){0}, -1, 4)
#define sqrt_float16(a) __builtin_ia32_sqrtps512_mask(a, (float16){0}, -1, 4)
#endif
#if defined __AVX512BW__ && !defined __clang__
#define min_short32(a, b) __builtin_ia32_pminsw512_mask(a, b, (short32){0}, -1)
#define max_short32(a, b) __builtin_ia32_pmaxsw512_mask(a, b, (short32){0}, -1)
#endif

/* The set bits of each lane, added up in fields of 2, 4, 8 bits and so on. */
#define bit_count(type, scalar, a) __extension__({ \
  type x = (a); \
  x -= x >> 1 & (scalar)-1 / 3; \
  x = (x & (scalar)-1 / 5) + (x >> 2 & (scalar)-1 / 5); \
  x = (x + (x >> 4)) & (scalar)-1 / 17; \
  x += x >> 8; \
  x += x >> 16; \
  (x + (x >> 16 >> 16)) & 127; \
})
#if defined __AVX512VPOPCNTDQ__ && !defined __clang__
#define bits_ullong8(a) __builtin_ia32_vpopcountq_v8di((llong8)(a))
#endif
#if defined __AVX512VPOPCNTDQ__ && defined __AVX512VL__ && !defined __clang__
#define bits_uint8(a) __builtin_ia32_vpopcountd_v8si((int8)(a))
#endif
#if defined __clang__ && __clang_major__ >= 20
#define bits_ullong8(a) __builtin_elementwise_popcount(a)
#define bits_uint8(a) __builtin_elementwise_popcount(a)
#endif

/* Whether the mask has a lane that is set. */
#define any_set(mask_type, each, mask) __extension__({ const mask_type m = (mask_type)(mask); 0 each(or_lane, 0); })
#define or_lane(at) | m[at]

#define lane_bits(type, each, a) __extension__({ const type m = (a); (unsigned)(0 each(bit_of_lane, 0)); })
#define bit_of_lane(at) | m[at] << (at)
#ifdef __SSE2__
#define lane_bits_int4(a) ((unsigned)__builtin_ia32_movmskps((float4)-(a)))
#endif
#ifdef __AVX__
#define lane_bits_int8(a) ((unsigned)__builtin_ia32_movmskps256((float8)-(a)))
#endif
#ifdef __AVX512F__
#define lane_bits_int16(a) ((unsigned)mask_bits16(a))
#endif

/* Loads the cells that the mask chooses, and gives 0 in the other lanes. */
#define masked_load(mask_type, each, type, scalar, mask, cells) __extension__({ \
  const mask_type m = (mask_type)(mask); \
  const scalar *p = (cells); \
  (type){each(load_lane, 0)}; \
})
#define load_lane(at) m[at] ? p[at] : 0,

#ifdef __AVX__
#define any_int4(mask) __builtin_ia32_movmskps((float4)(mask))
#define any_int8(mask) __builtin_ia32_movmskps256((float8)(mask))
#define any_llong2(mask) __builtin_ia32_movmskpd((double2)(mask))
#define any_llong4(mask) __builtin_ia32_movmskpd256((double4)(mask))
#define load_by_int4(type, scalar, mask, cells) \
  ((type)__builtin_ia32_maskloadps((const void *)(cells), (int4)(mask)))
#define load_by_int8(type, scalar, mask, cells) \
  ((type)__builtin_ia32_maskloadps256((const void *)(cells), (int8)(mask)))
#define load_by_llong2(type, scalar, mask, cells) \
  ((type)__builtin_ia32_maskloadpd((const void *)(cells), (llong2)(mask)))
#define load_by_llong4(type, scalar, mask, cells) \
  ((type)__builtin_ia32_maskloadpd256((const void *)(cells), (llong4)(mask)))
#endif
#ifdef __SSE2__
#define any_schar16(mask) __builtin_ia32_pmovmskb128((char16)(mask))
#define any_short8(mask) __builtin_ia32_pmovmskb128((char16)(mask))
#endif
#ifdef __AVX2__
#define any_schar32(mask) __builtin_ia32_pmovmskb256((char32)(mask))
#define any_short16(mask) __builtin_ia32_pmovmskb256((char32)(mask))
#endif
#ifdef __AVX512F__
#define mask_bits16(mask) __builtin_ia32_cmpd512_mask((int16)(mask), (int16){0}, 4, 0xffff)
#define any_int16(mask) mask_bits16(mask)
#define mask_bits8(mask) __builtin_ia32_cmpq512_mask((llong8)(mask), (llong8){0}, 4, 0xff)
#define any_llong8(mask) mask_bits8(mask)
#define load_by_int16(type, scalar, mask, cells) \
  ((type)__builtin_ia32_loadups512_mask((const void *)(cells), (float16){0}, mask_bits16(mask)))
#define load_by_llong8(type, scalar, mask, cells) \
  ((type)__builtin_ia32_loadupd512_mask((const void *)(cells), (double8){0}, mask_bits8(mask)))
#endif
