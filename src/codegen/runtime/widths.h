/*
 * Instructions for vectors that are wider than the build's flags allow.
 *
 * Each set has an attribute for our functions and two tests for the guard: whether the processor has it, and whether
 * the bits are then those of the original loops, which run on the other processors.
 */
#pragma once
#include "fusing.h"

#if defined __FMA__ || defined __FMA4__
#define rounds_products (!contracts())
#else
#define rounds_products 1
#endif

#if defined __SSE2__ && defined __x86_64__ && !defined _WIN32 && !defined __clang__ && !defined __AVX2__
#define avx2 __attribute__((__target__("avx2")))
#define avx2_runs __builtin_cpu_supports("avx2")
#define avx2_is_exact rounds_products
#else
#define avx2
#define avx2_runs 1
#define avx2_is_exact 1
#endif

/* AVX-512 brings fused multiply-adds along, and `no-fma` does not reach those. */
#if defined __SSE2__ && defined __x86_64__ && !defined _WIN32 && !defined __clang__ && !defined __AVX512F__
#define avx512f __attribute__((__target__("avx512f"), __optimize__("fp-contract=off")))
#define avx512f_runs __builtin_cpu_supports("avx512f")
#define avx512f_is_exact rounds_products
#else
#define avx512f
#define avx512f_runs 1
#define avx512f_is_exact 1
#endif

/* For loops that leave a function with `target_clones`, and must keep up with its best clone. That one may fuse. */
#if defined __SSE2__ && defined __x86_64__ && !defined _WIN32 && !defined __AVX2__
#define cloned __attribute__((__target__("avx2")))
#define cloned_runs __builtin_cpu_supports("avx2")
#else
#define cloned
#define cloned_runs 1
#endif
#if defined __x86_64__ && defined __clang__ && !defined __FMA__
#define cloned_is_exact (!contracts())
#else
#define cloned_is_exact 1
#endif

/* Whether the function that this stands in has registers so wide. gcc aligns to no more, and heeds attributes there. */
#if defined __SSE2__ && defined __x86_64__ && !defined _WIN32 && !defined __clang__
#define has_registers(bytes) (__extension__ _Alignof(char __attribute__((__vector_size__(bytes)))) >= bytes)
#else
#define has_registers(bytes) 1
#endif
