/* Follows sums.c, and prints a hash of each kernel's results. It needs -fwrapv, or SMALL for data that cannot overflow. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SIZES 9
static const int lengths[SIZES] = {0, 1, 2, 3, 17, 64, 131, 300, 407}, taps[SIZES] = {3, 0, 1, 40, 2, 33, 7, 36, 19};
static uint32_t state = 1;

/* Exactly `count` cells that start one cell past an aligned address. Round 1 has only the most negative value. */
static void *filled(size_t count, size_t size, int round) {
  unsigned char *cells = (unsigned char *)malloc((count + 1) * size) + size;
  for (size_t at = 0; at < count; at++) {
    int64_t value = (int32_t)(state = state * 1664525u + 1013904223u) >> 16;
#ifdef SMALL
    value = round == 1 ? value >> 6 : value >> 8;
    if (size == 2 && value < 0 && round == 2) value = -value;
#else
    if (round == 1) value = size == 1 ? INT8_MIN : INT16_MIN;
    if (round == 2) value = value & 256 ? (size == 1 ? INT8_MIN : INT16_MIN) : (size == 1 ? INT8_MAX : INT16_MAX);
#endif
    memcpy(cells + at * size, &value, size);
  }
  return cells;
}

static uint32_t hashed(uint32_t hash, const void *data, size_t bytes) {
  while (bytes--) hash = (hash ^ ((const unsigned char *)data)[bytes]) * 16777619u;
  return hash;
}

#define RUN(name, A, B, Y, a_count, b_count) \
  for (int trial = 0; trial < 3 * SIZES; trial++) { \
    const int n = lengths[trial % SIZES], m = taps[(trial + trial / SIZES) % SIZES], round = trial / SIZES; \
    A *a = filled((size_t)(a_count), sizeof(A), round); \
    B *b = filled((size_t)(b_count), sizeof(B), round); \
    Y *y = filled((size_t)(2 * n + m + 2), sizeof(Y), 0); \
    name(n, m, a, b, y); \
    printf(#name " %d %d: %lx\n", n, m, (unsigned long)hashed(0, y, (size_t)(2 * n + m + 2) * sizeof(Y))); \
    free(a - 1), free(b - 1), free(y - 1); \
  }

#define WINDOWS (n + m > 0 ? n + m - 1 : 0)

int main(void) {
  RUN(dot, int16_t, int16_t, int32_t, n, n)
  RUN(dot_wide, int16_t, int16_t, int64_t, n, n)
  RUN(backwards, int16_t, int16_t, uint32_t, n, n)
  RUN(backwards_wide, int16_t, int16_t, int64_t, n, n)
  RUN(unrolled_statements, int16_t, int16_t, int32_t, n, n)
  RUN(unrolled_pointers, int16_t, int16_t, int64_t, n, n)
  RUN(two_sums, int16_t, int16_t, int32_t, n, n)
  RUN(fir_saturated, int16_t, int16_t, int16_t, WINDOWS, m)
  RUN(fir_wide, int16_t, int16_t, int64_t, WINDOWS, m)
  RUN(fir_from_the_start, int16_t, int16_t, int32_t, n, m)
  RUN(fir_taps_outside, int16_t, int16_t, int32_t, WINDOWS, m)
  RUN(fir_written_out, int16_t, int16_t, int32_t, n + 4, 5)
  RUN(fir_in_statements, int16_t, int16_t, int64_t, n + 3, 4)
  RUN(matrix_vector, int16_t, int16_t, int32_t, n * m, m)
  RUN(rows_in_order, int16_t, int16_t, int32_t, n * m, m)
  RUN(autocorrelation, int16_t, int16_t, int64_t, n, n)
  RUN(bytes, int8_t, int8_t, int32_t, n, n)
  RUN(bytes_unsigned, uint8_t, uint8_t, uint64_t, n, n + 1)
  RUN(bytes_mixed, uint8_t, int8_t, int32_t, n + m + WINDOWS, 2 * m)
  RUN(squared_differences, uint8_t, uint8_t, int32_t, WINDOWS, m)
  RUN(narrow_inner_sum, int16_t, int16_t, int64_t, 2 * n, 2 * n)
  RUN(with_another_statement, int16_t, int16_t, int32_t, n, n)
  RUN(never_across_store, int16_t, int16_t, int16_t, n, 2 * n)
  RUN(never_volatile, int16_t, int16_t, int32_t, n, n)
#ifndef SMALL
  RUN(never_unsigned, uint16_t, int16_t, int32_t, n, n)
#endif
  RUN(never_zero_extended, int16_t, int16_t, uint64_t, n, n)
  RUN(never_running_sum, int16_t, int16_t, int32_t, n, n)
  RUN(never_strided, int16_t, int16_t, int32_t, 2 * n, n)
  return 0;
}
