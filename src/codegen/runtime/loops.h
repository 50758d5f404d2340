/* Loop bounds, loop hints and rechecks of macros. */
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
#define hint(text) _Pragma(text)

#ifdef _OPENMP
#define omp(directive) _Pragma(directive)
#else
#define omp(directive)
#endif

/* The front end names it in the conditions that compare a macro's expansion with the one that it saw. */
#define LOOPWRIGHT_TEXT(...) LOOPWRIGHT_TEXT_(__VA_ARGS__)
#define LOOPWRIGHT_TEXT_(...) #__VA_ARGS__
