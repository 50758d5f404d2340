/* Sums of narrow products as people write them. Each function is one region. */
#include <stdint.h>

#define KERNEL(name, A, B, Y) void name(int n, int m, const A *a, const B *b, Y *y)

KERNEL(dot, int16_t, int16_t, int32_t) {
  int32_t sum = m;
  for (int i = 0; i < n; i++) sum += a[i] * b[i];
  *y = sum;
}

KERNEL(dot_wide, int16_t, int16_t, int64_t) {
  int64_t sum = m;
  for (int i = 0; i < n; i++) sum += (int32_t)a[i] * b[i];
  *y = sum;
}

KERNEL(backwards, int16_t, int16_t, uint32_t) {
  uint32_t sum = 0;
  for (int i = m; i < n; i++) sum += a[n - 1 - i] * b[i];
  *y = sum;
}

KERNEL(backwards_wide, int16_t, int16_t, int64_t) {
  int64_t sum = m;
  for (int i = n - 1; i >= 0; i--) sum -= (int64_t)a[i] * b[n - 1 - i];
  *y = sum;
}

KERNEL(unrolled_statements, int16_t, int16_t, int32_t) {
  int32_t sum = m;
  for (int i = 0; i + 3 < n; i += 4) {
    sum += a[i] * b[i];
    sum += b[i + 2] * a[i + 2];
    sum = a[i + 1] * b[i + 1] + sum + a[i + 3] * b[i + 3];
  }
  *y = sum;
}

KERNEL(unrolled_pointers, int16_t, int16_t, int64_t) {
  int64_t sum = m;
  const int16_t *end = b + n;
  for (int left = n / 3; left > 0; left--) {
    int16_t p = *a++, q = *--end;
    sum += p * q;
    p = *a++, q = *--end;
    sum += p * q;
    sum += *a++ * *--end;
  }
  *y = sum;
}

KERNEL(two_sums, int16_t, int16_t, int32_t) {
  int32_t cross = m, energy = 0;
  for (int i = 0; i < n; i++) {
    cross += a[i] * b[i];
    energy += a[i] * a[i];
  }
  y[0] = cross, y[1] = energy;
}

KERNEL(fir_saturated, int16_t, int16_t, int16_t) {
  for (int i = 0; i < n; i++) {
    int32_t sum = 1 << 14;
    for (int k = 0; k < m; k++) sum += b[k] * a[i + m - 1 - k];
    sum >>= 15;
    if (sum > 32767) sum = 32767;
    else if (sum < -32768) sum = -32768;
    y[i] = (int16_t)sum;
  }
}

KERNEL(fir_wide, int16_t, int16_t, int64_t) {
  for (int i = 0; i < n; i++) {
    int64_t sum = 0;
    for (int k = 0; k < m; k++) sum += a[i + k] * b[k];
    y[i] = sum;
  }
}

KERNEL(fir_from_the_start, int16_t, int16_t, int32_t) {
  for (int i = 0; i < n; i++) {
    y[i] = 0;
    for (int k = 0; k < m; k++)
      if (i - k >= 0) y[i] -= b[k] * a[i - k];
  }
}

KERNEL(fir_taps_outside, int16_t, int16_t, int32_t) {
  for (int k = 0; k < m; k++)
    for (int i = 0; i < n; i++) y[i] += a[i + k] * b[k];
}

KERNEL(fir_written_out, int16_t, int16_t, int32_t) {
  for (int i = 0; i < n; i++)
    y[i] = (a[i + 4] * b[0] + a[i + 3] * b[1] + a[i + 2] * b[2] + a[i + 1] * b[3] + a[i] * b[4] + m) >> 2;
}

KERNEL(fir_in_statements, int16_t, int16_t, int64_t) {
  for (int i = 0; i < n; i++) {
    int64_t sum = m;
    sum += a[i] * b[0];
    sum += a[i + 1] * b[1];
    y[n + i] = i;
    sum += a[i + 2] * b[2];
    sum += a[i + 3] * b[3];
    y[i] = sum >> 1;
  }
}

KERNEL(matrix_vector, int16_t, int16_t, int32_t) {
  for (int i = 0; i < n; i++) {
    int32_t sum = 0;
    for (int k = 0; k < m; k++) sum += a[i * m + k] * b[m - 1 - k];
    y[i] = sum;
  }
}

KERNEL(rows_in_order, int16_t, int16_t, int32_t) {
  for (int i = 0; i < n; i++) {
    int32_t sum = 0;
    for (int k = 0; k < m; k++) sum += a[i * m + k] * b[k];
    y[i + 1] = sum ^ y[i];
  }
}

KERNEL(autocorrelation, int16_t, int16_t, int64_t) {
  for (int lag = 0; lag < m; lag++) {
    int64_t sum = 0;
    for (int i = lag; i < n; i++) sum += (int64_t)a[i] * b[i - lag];
    y[lag] = sum;
  }
}

KERNEL(bytes, int8_t, int8_t, int32_t) {
  int32_t sum = m;
  for (int i = 0; i < n; i++) sum += a[i] * b[i];
  *y = sum;
}

KERNEL(bytes_unsigned, uint8_t, uint8_t, uint64_t) {
  uint64_t sum = (uint64_t)m;
  for (int i = 0; i < n; i++) sum += (uint64_t)(a[i] * b[n - i]);
  *y = sum;
}

KERNEL(bytes_mixed, uint8_t, int8_t, int32_t) {
  for (int i = 0; i < n; i++) {
    int32_t sum = 0;
    for (int v = 0; v < 2; v++)
      for (int u = 0; u < m; u++) sum += a[v * (n + m) + i + u] * b[v * m + u];
    y[i] = sum;
  }
}

/* Only vector units can take a difference as a factor. */
KERNEL(squared_differences, uint8_t, uint8_t, int32_t) {
  for (int i = 0; i < n; i++) {
    int32_t sum = 0;
    for (int k = 0; k < m; k++) {
      int difference = a[i + k] - b[k];
      sum += difference * difference;
    }
    y[i] = sum;
  }
}

/* The next two are paired in ordinary registers only. The inner sum of the first has 32 bits, and wraps. */
KERNEL(narrow_inner_sum, int16_t, int16_t, int64_t) {
  int64_t sum = m;
  for (int i = 0; i < n; i++) sum += a[2 * i] * b[2 * i + 1] + a[2 * i + 1] * b[2 * i];
  *y = sum;
}

KERNEL(with_another_statement, int16_t, int16_t, int32_t) {
  int32_t sum = m;
  for (int i = 0; i < n; i++) {
    sum += a[i] * b[i];
    y[i + 1] = a[i] + b[i];
  }
  *y = sum;
}

/* None of the rest may be paired. */
KERNEL(never_across_store, int16_t, int16_t, int16_t) {
  int32_t sum = m;
  for (int i = 0; i < n; i++) {
    sum += y[2 * i] * b[2 * i];
    y[2 * i + 1] = (int16_t)(y[2 * i] ^ a[i]);
    sum += y[2 * i + 1] * b[2 * i + 1];
  }
  y[0] = (int16_t)(sum >> 8);
}

KERNEL(never_volatile, volatile int16_t, int16_t, int32_t) {
  int32_t sum = m;
  for (int i = 0; i < n; i++) sum += a[i] * b[i];
  *y = sum;
}

KERNEL(never_unsigned, uint16_t, int16_t, int32_t) {
  int32_t sum = m;
  for (int i = 0; i < n; i++) sum += a[i] * b[i];
  *y = sum;
}

KERNEL(never_zero_extended, int16_t, int16_t, uint64_t) {
  uint64_t sum = (uint64_t)m;
  for (int i = 0; i < n; i++) sum += (uint32_t)(a[i] * b[i]);
  *y = sum;
}

KERNEL(never_running_sum, int16_t, int16_t, int32_t) {
  int32_t sum = m;
  for (int i = 0; i < n; i++) y[i] = sum += a[i] * b[i];
}

KERNEL(never_strided, int16_t, int16_t, int32_t) {
  int32_t sum = m;
  for (int i = 0; i < n; i++) sum += a[2 * i] * b[i];
  *y = sum;
}
