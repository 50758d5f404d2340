/*
 * Heap buffers.
 *
 * 2^48 is more than any allocation, and sums of thousands of such sizes still fit.
 */
#pragma once

/* A product of sizes: 0 if one is negative, and at most 2^48, which is never allocated. */
static inline long long times(long long a, long long b) {
  return a <= 0 || b <= 0 ? 0 : __builtin_mul_overflow(a, b, &a) || a > 1LL << 48 ? 1LL << 48 : a;
}

/* Buffers are whole cache lines, placed from the first line boundary in the memory. */
static inline long long lines(long long count, long long size) { return (times(count, size) + 63) / 64 * 64; }
static inline void *place(char *memory, long long offset) { return memory + (64 - (__UINTPTR_TYPE__)memory % 64) % 64 + offset; }

static inline char *allocate(long long bytes) {
  return bytes < 1LL << 48 && bytes < __PTRDIFF_MAX__ - 64 ? (char *)__builtin_malloc((__SIZE_TYPE__)bytes + 64) : 0;
}
