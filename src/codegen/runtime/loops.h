/* Loop bounds, loop hints, arithmetic that wraps, and rechecks of macros. */
#pragma once

static inline long long min(long long a, long long b) { return a < b ? a : b; }
static inline long long max(long long a, long long b) { return a > b ? a : b; }
static inline long long floor_div(long long a, long long b) { return a / b - (a % b < 0); }
static inline long long modulo(long long a, long long b) { return a % b + (a % b < 0 ? b : 0); }

#ifdef __clang__
#define simd _Pragma("clang loop vectorize(assume_safety)")
#else
#define simd _Pragma("GCC ivdep")
#endif

#ifdef __clang__
#define rolled_simd simd
#else
#define rolled_simd simd _Pragma("GCC unroll 1")
#endif

/* The compiler then lays out the other branch, and gives it registers, as if it stood alone. */
#define seldom(test) __builtin_expect(test, 0)

#define hint(text) _Pragma(text)

#ifdef _OPENMP
#define omp(directive) _Pragma(directive)
#else
#define omp(directive)
#endif

/* Clang's `-fsanitize=integer` reports an unsigned operator that wraps, but no builtin. */
#if defined __clang__
#if __has_feature(__undefined_behavior_sanitizer__)
#define wrapped(builtin, operator, type, a, b) __extension__({ type w; (void)builtin(a, b, &w); w; })
#endif
#endif
#ifndef wrapped
#define wrapped(builtin, operator, type, a, b) ((a) operator (b))
#endif
#define wrapping_add(type, a, b) wrapped(__builtin_add_overflow, +, type, a, b)
#define wrapping_sub(type, a, b) wrapped(__builtin_sub_overflow, -, type, a, b)
#define wrapping_mul(type, a, b) wrapped(__builtin_mul_overflow, *, type, a, b)

/* The front end names it in the conditions that compare a macro's expansion with the one that it saw. */
#define LOOPWRIGHT_TEXT(...) LOOPWRIGHT_TEXT_(__VA_ARGS__)
#define LOOPWRIGHT_TEXT_(...) #__VA_ARGS__
