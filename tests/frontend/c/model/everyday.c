// Loops in everyday styles. Each function has the same parameters, and main calls each with many sizes and overlaps.
// The functions named kept_* may be rejected in whole or in part; all the others must be modelled.
#include <assert.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

typedef struct { int rows, cols, stride; double *data; double scale; } Matrix;
typedef struct { double re, im; } Complex;
#define KERNEL(name) static long name(int n, int m, double *a, double *b, int *x, const int *y)
#define MIN(p, q) ((p) < (q) ? (p) : (q))
#define MAX(p, q) ((p) > (q) ? (p) : (q))
#define BLOCK 12
#define CHANNELS 3
int gi, gj, gk, limit;
double gain = 1.5, table[40][40];

static inline double clampd(double v, double lo, double hi) {
  if (v < lo) return lo;
  if (v > hi) v = hi;
  return v;
}
static inline int at(int row, int col, int width) { return row * width + col; }
static inline int imin(int p, int q) { return p < q ? p : q; }
static double get(const Matrix *s, int i, int j) { return s->data[i * s->stride + j] * gain; }

static double pixel(Matrix s, int i, int j) {
  if (i < 0 || j >= s.cols) return 0;
  return s.data[i * s.stride + j];
}
static double ratio(double p, double q) { return p / q; }
static float rounded(double v) { return v; }
static unsigned char low_byte(int v) { return v > 3 ? v * 50 : -1; }
static _Bool is_set(double v) { return v; }
static int whole(double v) {
  if (v > 1) return v * 9;
  return 0.5;
}
typedef struct { int w, h; double *cells; } Image;
static void put(Matrix *s, int i, int j, double v) { s->data[i * s->stride + j] = v; }
static void paint(Image to, int col, int row, double v) {
  if (col < 0 || col >= to.w) return;
  to.cells[row * to.w + col] = v;
}
static double look(Image from, int col, int row) {
  assert(col < from.w && row < from.h);
  return from.cells[row * from.w + col];
}
static void kept_axpy(int count, double factor, const double *from, double *to) {
  while (count-- > 0) *to++ += factor * *from++;
}
static float kept_dot(int count, const double *p, const double *q) {
  double sum = 0;
  for (int k = 0; k < count; k++) sum += p[k] * q[k];
  return sum;
}
static int narrower(Image copy) {
  copy.w--;
  return copy.w;
}
static int take(void) { return gk++; }
static Complex times(Complex p, Complex q) {
  Complex r;
  r.re = p.re * q.re - p.im * q.im;
  r.im = p.re * q.im + p.im * q.re;
  return r;
}
static void kept_rows(double **rows, double *cells, int stride) {
  for (int i = 0; i < 24; i++) rows[i] = cells + i * stride;
}

KERNEL(convolution) {
  int h = n + 2, w = m + 2;
  for (int c = 0; c < 3; c++)
    for (int r = 0; r < n; r++)
      for (int s = 0; s < m; s++) {
        double sum = 0;
        for (int ky = 0; ky < 3; ky++)
          for (int kx = 0; kx < 3; kx++) sum += b[(c * h + r + ky) * w + s + kx] * y[ky * 3 + kx];
        a[(c * n + r) * m + s] = sum / 100;
      }
  return 0;
}
KERNEL(interleaved_channels) {
  for (int r = 0; r < n; r++)
    for (int s = 0; s < m; s++)
      for (int c = 0; c < CHANNELS; c++) a[(r * m + s) * CHANNELS + c] = b[(c * n + r) * m + s] + c;
  return 0;
}
KERNEL(four_dimensions) {
  int d = m / 2, e = n % 3 + 1;
  for (int i = 0; i < e; i++)
    for (int j = 0; j < d; j++)
      for (int k = 0; k < n; k++)
        for (int l = 0; l < m; l++) a[((i * d + j) * n + k) * m + l] += b[((l * n + k) * d + j) * e + i];
  return 0;
}
KERNEL(halo) {
  for (int i = 1; i <= n; i++)
    for (int j = 1; j <= m; j++) a[i * (m + 2) + j] = 0.5 * (a[(i - 1) * (m + 2) + j] + a[i * (m + 2) + j + 1]);
  return 0;
}
KERNEL(mirror) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m / 2; j++) {
      double t = a[i * m + j];
      a[i * m + j] = a[i * m + m - 1 - j];
      a[i * m + m - 1 - j] = t;
    }
  return 0;
}
KERNEL(diagonal) {
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < n; j++) a[i * n + j] *= 0.5;
    a[i * n + i] += 1;
  }
  return 0;
}
KERNEL(unrelated_strides) {
  int row = m + 3, plane = n * row + 5;
  for (int k = 0; k < 3; k++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < m; j++) a[k * plane + i * row + j] += b[j * 2 + i];
  return 0;
}
KERNEL(hand_tiled) {
  for (int ii = 0; ii < n; ii += BLOCK)
    for (int jj = 0; jj < m; jj += BLOCK)
      for (int i = ii; i < MIN(ii + BLOCK, n); i++)
        for (int j = jj; j < imin(jj + BLOCK, m); j++) a[at(j, i, n)] = b[at(i, j, m)];
  return 0;
}
KERNEL(banded) {
  int i, j = -1;
  for (i = 0; i < n; i++)
    for (j = MAX(0, i - 2); j <= MIN(m - 1, i + 2); j++) a[i] += b[i * m + j];
  return i * 100 + j;
}
KERNEL(unsigned_flat) {
  unsigned rows = n < 0 ? 0 : n, cols = m < 0 ? 0 : m;
  for (unsigned i = 0; i < rows; i++)
    for (unsigned j = 1; j < cols; j++) a[i * cols + j] += a[i * cols + j - 1] * 0.5;
  return 0;
}
KERNEL(pointer_to_end) {
  double *p = a, *end = a + (n > 0 ? n * 3 : 0);
  const double *q = b;
  while (p != end) *p++ = *q++ * 0.5;
  for (; p > a + 1; p -= 2) p[-1] += 1;
  return (p - a) * 1000 + (q - b);
}
KERNEL(count_to_zero) {
  size_t left = n > 0 ? n : 0;
  double *p = a;
  while (left--) *p++ += *b++;
  return (long)left + (p - a);
}
KERNEL(do_while) {
  int i = 0, k = m > 0 ? m : 1;
  do {
    a[i] += i;
    i += 2;
  } while (i < n);
  do *b++ *= 0.5;
  while (--k);
  return i * 100 + k;
}
KERNEL(two_counters) {
  int i, j;
  for (i = 0, j = n - 1; i < j; i++, j--) {
    double t = a[i];
    a[i] = a[j];
    a[j] = t;
  }
  return i * 100 + j;
}
KERNEL(running_index) {
  int k = 2;
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < m; j++) a[k++] = b[j * n + i];
    k += 2;
  }
  return k;
}
KERNEL(padded_walk) {
  int ld = m + 4;
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < m; j++) *a++ += b[j];
    a += ld - m;
    b += ld;
  }
  return 0;
}
KERNEL(row_temporaries) {
  double *row;
  for (int i = 0; i < n; i++) {
    const int base = i * m;
    const double *from = &b[base];
    row = a + base;
    for (int j = 0; j < m; j++) row[j] = from[j] + from[0];
  }
  return 0;
}
KERNEL(blas_increments) {
  int incx = m % 3, ix = 40, iy = 0;
  for (int i = 0; i < n; i++) {
    a[ix] += 2 * b[iy];
    ix += incx;
    iy += 2;
  }
  return ix + iy;
}
KERNEL(variable_step) {
  int step = m > 0 ? m : 1, i;
  for (i = 1; i < n * 3; i += step) a[i] = b[i] + i;
  return i;
}
KERNEL(global_counters) {
  limit = m;
  for (gi = 0; gi < n; gi++)
    for (gj = 0; gj < limit; gj++)
      for (gk = 0; gk < n; gk++) table[gi][gj] = 0.5 * table[gi][gj] + gain * b[gk];
  return gi * 10000 + gj * 100 + gk;
}
KERNEL(through_structs) {
  Matrix one = {n, m, m + 1, a, 0.5}, two = {n, m, m, b, 2}, *out = &one, *in = &two;
  for (int i = 0; i < out->rows; i++)
    for (int j = 0; j < out->cols; j++) out->data[i * out->stride + j] = clampd(get(in, i, j) * out->scale, 0.5, 1.0);
  return 0;
}
KERNEL(complex_product) {
  Complex *u = (Complex *)a, *v = (Complex *)b;
  for (int i = 0; i < n; i++) {
    Complex t;
    t.re = u[i].re * v[i].re - u[i].im * v[i].im;
    t.im = u[i].re * v[i].im + u[i].im * v[i].re;
    u[i].re = t.re;
    (u + i)->im = t.im;
  }
  return 0;
}
KERNEL(periodic) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) a[i * m + j] = b[(i + 1) % n * m + j] + b[i * m + (j + m - 1) % m];
  return 0;
}
KERNEL(border_tests) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      if (i == 0 || j == m - 1) continue;
      if (j > 0 && a[i * m + j - 1] > 1) a[i * m + j] -= 0.5;
      a[i * m + j] += j > 1 ? a[i * m + j - 2] * 0.1 : 0;
    }
  return 0;
}
KERNEL(zero_padding) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++) {
          int r = i + dy, c = j + dx;
          if (r < 0 || r >= n || c < 0 || c >= m) continue;
          a[i * m + j] += 0.1 * b[r * m + c];
        }
  return 0;
}
KERNEL(clamped_window) {
  for (int i = 0; i < n; i++)
    for (int d = -2; d <= 2; d++) {
      int k = i + d;
      if (k < 0) k = 0;
      else if (k >= n) k = n - 1;
      a[i] += 0.2 * b[k];
    }
  return 0;
}
KERNEL(predicated_loops) {
  for (int i = 0; i < n; i++) {
    if (y[i] % 3 == 0) continue;
    double sum = b[i];
    for (int j = 0; j < m; j++) sum += b[i * m + j];
    if (sum > m)
      for (int j = 0; j < m; j++) a[i * m + j] /= sum;
    else
      a[i * m] = sum;
  }
  return 0;
}
KERNEL(arg_max) {
  int i, j, best;
  for (i = 0; i < n; i++) {
    best = 0;
    double top = -1;
    for (j = 0; j < m; j++)
      if (b[i * m + j] > top) top = b[i * m + j], best = j;
    x[i] = best;
  }
  return 0;
}
KERNEL(escape_time) {
  int i, j, k;
  for (i = 0; i < n; i++)
    for (j = 0; j < m; j++) {
      double z = b[i + j];
      for (k = 0; k < 20; k++) {
        if (z > 4) break;
        if (k & 1) continue;
        z = z * z + 0.1;
      }
      x[i * m + j] = k;
    }
  return 0;
}
KERNEL(shared_counter) {
  int i, j;
  for (i = 0; i < n; i++) {
    double s = 0;
    for (j = 0; j < y[i] % 7; j++) s += j;
    int left = y[i] % 5;
    do s *= 1.5;
    while (left-- > 0);
    for (j = 0; j < m; j++) a[i * m + j] = s;
  }
  return 0;
}
KERNEL(small_histogram) {
  for (int i = 0; i < n * m; i++) x[y[i] & 15]++;
  return 0;
}
KERNEL(local_rows) {
  if (m < 1) return 0;
  for (int i = 0; i < n; i++) {
    double acc[4] = {0}, row[m];
    memcpy(row, b + i * m, m * sizeof(double));
    for (int j = 0; j < m; j++) acc[j % 4] += row[m - 1 - j];
    memset(&x[i * m], 0, sizeof *x * m);
    a[i] = acc[0] - acc[1] + acc[2] * acc[3];
  }
  return 0;
}
KERNEL(chained) {
  int w = 0;
  double last = 0;
  for (int i = 0; i < n; i++) {
    a[i] = last = b[i] + x[i]++;
    w += 3;
    x[i + 40] = w - (x[i + 80] -= 2);
  }
  return w + (long)(last * 100);
}
KERNEL(kept_wrapping_counter) {
  unsigned char c;
  short s = 0;
  for (c = 250; c != (unsigned char)(250 + (n > 0 ? n : 0)); c++) x[c] += s++;
  return c * 1000 + s;
}
KERNEL(shifts_and_masks) {
  for (int i = 0; i < (n & ~3); i++)
    for (int j = 0; j < 1 << (m & 3); j++) a[(i >> 1) * 8 + j] += b[(i << 1) + (j & 1)];
  return 0;
}
KERNEL(fixed_tests) {
  double beta = m % 2, *bias = n % 2 ? b : NULL;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      if (beta == 0) a[i * m + j] = 0;
      else a[i * m + j] *= beta;
      a[i * m + j] += bias ? bias[j] : 0;
      if (y[j] > 50 && bias != NULL) a[i * m + j] += *bias;
    }
  return 0;
}
KERNEL(either_order) {
  int transposed = n % 2, ld = transposed ? n : m;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      if (transposed) a[j * ld + i] += i;
      else a[i * ld + j] += j;
  return 0;
}
KERNEL(bytes_of_a_buffer) {
  void *buffer = x;
  for (int i = 0; i < n; i++) ((unsigned char *)buffer)[i] += y[i];
  return 0;
}
KERNEL(early_stop) {
  int i;
  for (i = m - 9; i >= -3 && i < n && i != 11; i++) a[i + 3] += 1;
  return i;
}
KERNEL(divided_subscripts) {
  int group = m > 0 ? m : 1;
  for (int i = 0; i < n * 5; i++) a[i] = b[i / group] * b[100 + i % group];
  return 0;
}
KERNEL(triangular_numbers) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= i; j++) a[i * n + j] = b[i * (i + 1) / 2 + j];
  return 0;
}
KERNEL(struct_by_value) {
  Matrix in = {n, m, m, b, 2};
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) a[i * m + j] = pixel(in, i - 1, j) + pixel(in, i, j + 1);
  return 0;
}
KERNEL(setter_functions) {
  Matrix in = {n, m, m, b, 2}, out = {m, n, n, a, 1};
  Matrix *from = &in, *to = &out;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) put(to, j, i, get(from, i, j));
  return 0;
}
KERNEL(early_return_and_assert) {
  Image in = {m, n, b}, out = {m, n, a};
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) paint(out, j - 1, i, look(in, j, i));
  return 0;
}
KERNEL(helpers_with_loops) {
  for (int i = 0; i < n; i++) {
    const double weight = kept_dot(m, b + i * m, b);
    kept_axpy(m, weight / 50, b, a + i * m);
    kept_axpy(m, 0.5, b + i * m, a + i * m);
  }
  return 0;
}
KERNEL(helper_that_counts) {
  gk = 3;
  for (int i = 0; i < n; i++) x[i] = take();
  return gk;
}
KERNEL(struct_copies) {
  Complex *p = (Complex *)a, *q = (Complex *)b, held = {0, 0};
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      Complex old = p[i * m + j];
      held = times(times(old, q[j]), q[i]);
      p[i * m + j] = held;
    }
  return held.re * 1000;
}
KERNEL(kept_struct_that_moves_itself) {
  typedef struct { int next, value; } Link;
  Link links[100], at = {1, 0};
  memcpy(links, y, sizeof links);
  for (int i = 0; i < n; i++) at = links[at.next];
  Image in = {m, n, b};
  for (int i = 0; i < n; i++) x[i] = narrower(in);
  return at.value + in.w;
}
KERNEL(conversions_in_calls) {
  for (int i = 0; i < n; i++) {
    long wide = i;
    unsigned wrapped = i - 3;
    signed char cut = i * 40;
    a[i] = ratio(i, 4) + rounded(b[i]) * 3 + low_byte(i) + is_set(b[i]) + whole(b[i]) / 2;
    a[i + 40] = (wide << 33) + wrapped / 2 + cut;
  }
  return 0;
}
KERNEL(constant_locals) {
  const int radius = 2, width = 30;
  int block = 10;
  for (int ii = 0; ii < n; ii += block)
    for (int i = ii; i < ii + block && i < n; i++)
      for (int d = -radius; d <= radius; d++) a[i * width + d + radius] += b[(i + d) * width + i / radius];
  return 0;
}
KERNEL(shared_rows) {
  double *rows[24], *other[24];
  kept_rows(rows, a, m % 2 ? 30 : 3);
  kept_rows(other, b, 30);
  for (int i = 1; i < n; i++) {
    double *row = rows[i];
    for (int j = 0; j < m; j++) row[j] = 0.5 * (rows[0][j] + other[i - 1][j]);
  }
  return 0;
}
KERNEL(kept_packed_triangle) {
  int k = 0;
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= i; j++) a[k++] = b[i * n + j];
  return k;
}
KERNEL(kept_compaction) {
  int count = 0;
  for (int i = 0; i < n * 3; i++)
    if (b[i] > 1) a[count++] = b[i];
  return count;
}
KERNEL(kept_changing_bound) {
  x[0] = n;
  for (int r = 0; r < 3; r++)
    for (int i = 0; i < x[0]; i++) x[i] -= 2;
  return 0;
}
KERNEL(kept_swapped_buffers) {
  for (int t = 0; t < m; t++) {
    for (int i = 1; i < n - 1; i++) b[i] = 0.5 * (a[i - 1] + a[i + 1]);
    double *swap = a;
    a = b;
    b = swap;
  }
  return 0;
}
KERNEL(kept_jumps) {
  int i, j = 0;
  for (i = 0; i < n; i++) {
    for (j = 0; j < m; j++) a[i * m + j] += 0.25;
    if (a[i * m] > 1.6) goto done;
    switch (i % 3) {
    case 0:
      for (j = 0; j < 5; j++) b[j] *= 0.9;
    case 1:
      x[j]++;
    }
  }
done:
  return i * 100 + j;
}
KERNEL(kept_derived_from_restrict) {
  double *restrict p = a;
  double *q = p + 1;
  for (int i = 0; i < n; i++) q[i] = p[i] + 0.125;
  return 0;
}
KERNEL(kept_counter_behind_a_pointer) {
  int i, *alias = m % 2 ? &i : x;
  for (i = 0; i < n; i++) *alias += 1, a[i] += 1;
  return i;
}

#define ENTRY(name) {#name, name}
static const struct {
  const char *name;
  long (*run)(int, int, double *, double *, int *, const int *);
} kernels[] = {
  ENTRY(convolution), ENTRY(interleaved_channels), ENTRY(four_dimensions), ENTRY(halo), ENTRY(mirror),
  ENTRY(diagonal), ENTRY(unrelated_strides), ENTRY(hand_tiled), ENTRY(banded), ENTRY(unsigned_flat),
  ENTRY(pointer_to_end), ENTRY(count_to_zero), ENTRY(do_while), ENTRY(two_counters), ENTRY(running_index),
  ENTRY(padded_walk), ENTRY(row_temporaries), ENTRY(blas_increments), ENTRY(variable_step), ENTRY(global_counters),
  ENTRY(through_structs), ENTRY(complex_product), ENTRY(periodic), ENTRY(border_tests), ENTRY(zero_padding),
  ENTRY(clamped_window), ENTRY(predicated_loops), ENTRY(arg_max), ENTRY(escape_time), ENTRY(shared_counter),
  ENTRY(small_histogram), ENTRY(local_rows), ENTRY(chained), ENTRY(kept_wrapping_counter), ENTRY(shifts_and_masks),
  ENTRY(fixed_tests), ENTRY(either_order), ENTRY(bytes_of_a_buffer), ENTRY(early_stop), ENTRY(divided_subscripts),
  ENTRY(triangular_numbers), ENTRY(struct_by_value), ENTRY(setter_functions), ENTRY(early_return_and_assert),
  ENTRY(helpers_with_loops), ENTRY(helper_that_counts), ENTRY(struct_copies), ENTRY(kept_struct_that_moves_itself),
  ENTRY(conversions_in_calls), ENTRY(constant_locals),
  ENTRY(shared_rows), ENTRY(kept_packed_triangle), ENTRY(kept_compaction), ENTRY(kept_changing_bound),
  ENTRY(kept_swapped_buffers), ENTRY(kept_jumps), ENTRY(kept_derived_from_restrict),
  ENTRY(kept_counter_behind_a_pointer),
};

enum { CELLS = 24000 };
static double doubles[2 * CELLS];
static int integers[2 * 2000];

static uint64_t kept_hash(uint64_t hash, const void *data, size_t bytes) {
  for (size_t i = 0; i < bytes; i += 4) {
    uint32_t word;
    memcpy(&word, (const char *)data + i, 4);
    hash = (hash ^ word) * 1099511628211u;
  }
  return hash;
}

static void kept_reset(void) {
  uint32_t state = 1;
  for (int i = 0; i < 2 * CELLS; i++) doubles[i] = 0.5 + ((state = state * 1664525u + 1013904223u) >> 8) / 16777216.0;
  for (int i = 0; i < 2 * 2000; i++) integers[i] = ((state = state * 1664525u + 1013904223u) >> 8) % 100;
}

int main(void) {
  static const int sizes[][2] = {{0, 0}, {-2, 3}, {3, -2}, {1, 1}, {2, 0}, {5, 4}, {4, 7}, {17, 13}, {20, 22}};
  for (size_t k = 0; k < sizeof kernels / sizeof *kernels; k++) {
    uint64_t hash = 0;
    for (size_t s = 0; s < sizeof sizes / sizeof *sizes; s++)
      for (int overlap = 0; overlap < 2; overlap++) {
        kept_reset();
        double *a = doubles + 100, *b = overlap ? a + 2 : a + CELLS;
        int *x = integers + 100, *y = overlap ? x + 1 : x + 2000;
        long result = kernels[k].run(sizes[s][0], sizes[s][1], a, b, x, y);
        hash = kept_hash(kept_hash(hash + result, doubles, sizeof doubles), integers, sizeof integers);
      }
    printf("%s %016llx\n", kernels[k].name, (unsigned long long)kept_hash(hash, table, sizeof table));
  }
}
