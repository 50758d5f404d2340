/* Ranges of addresses, for overlap checks. They are integers here, so no pointer is ever out of bounds. */
#pragma once

/* The addresses from low up to, but not including, high. */
typedef struct { long long low, high; } range;
static inline int apart(range a, range b) { return a.high <= b.low || b.high <= a.low; }
static inline range between(long long low, long long high) { range r = {low, high}; return r; }
static inline range nowhere(void) { return between(__LONG_LONG_MAX__, -__LONG_LONG_MAX__); }
static inline range cell(__UINTPTR_TYPE__ at, long long size) { return between((long long)at, (long long)at + size); }

/* What r covers when it is moved by first to last times stride * size bytes. On overflow, all memory. */
static inline range sweep(range r, long long first, long long last, long long stride, long long size) {
  if (first > last || r.low > r.high) return nowhere();
  if (__builtin_mul_overflow(stride, size, &stride) || __builtin_mul_overflow(first, stride, &first)
      || __builtin_mul_overflow(last, stride, &last)
      || __builtin_add_overflow(r.low, first < last ? first : last, &r.low)
      || __builtin_add_overflow(r.high, first < last ? last : first, &r.high))
    return between(-__LONG_LONG_MAX__, __LONG_LONG_MAX__);
  return r;
}
