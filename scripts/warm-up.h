#ifndef WARM_UP_H
#define WARM_UP_H
#include <string.h>
#pragma once
#if defined(SMALL) && (SMALL > 1 || !defined(__GNUC__))
typedef signed char sample;
#elif 1
typedef short sample;
#else
#error "no type"
#endif
#undef ORDER
#define ORDER (2 * 8)
#define JOIN(a, b) a##b
#define ROUND(x, bits) ((((x) >> ((bits) - 1)) + 1) >> 1)
#ifdef CHECKED
#define CHECK(test) ((test) ? (void)0 : fail(#test))
#else
#define CHECK(test) do { } while (0)
#endif

typedef struct { sample taps[ORDER]; int gain; union { long wide; unsigned char bytes[8]; } spare; } state;
extern const sample JOIN(unused, _table)[];
void fail(const char *text);
static inline sample clamp(int x) {
  if (x > 32767) return 32767;
  return x < -32768 ? -32768 : (sample)x;
}
#endif
