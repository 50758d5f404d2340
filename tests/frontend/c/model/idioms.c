// Swapped buffers, braced lists, calls inside expressions, OpenMP loops and rows under conditions. All but the functions
// named kept_* must be modelled whole. The test counts the fallbacks, which only arrays that overlap may cause.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EACH(i, n) for (int i = 0; i < (n); i++)
#define KERNEL(name) static double name(int steps, int n, double *a, double *b, double *c)
#define SMOOTH(to, from) for (int i = 1; i < n - 1; i++) to[i] = 0.25 * from[i - 1] + 0.5 * from[i + 1] + to[i]
typedef struct { double x, y, z; } Vector;
typedef struct { Vector at; double mass; } Body;
typedef struct { int id; double weight; } Tagged;
typedef struct { int kind; union { double scale; long bits; }; } Layer;
static int fallbacks;
static double *front, *back;

static Vector minus(Vector p, Vector q) { return (Vector){p.x - q.x, p.y - q.y, .z = p.z - q.z}; }
static double dot(Vector p, Vector q) { return p.x * q.x + p.y * q.y + p.z * q.z; }
static double kept_distance(const double *p, const double *q, int count) {
  double sum = 0;
  EACH(k, count) sum += (p[k] - q[k]) * (p[k] - q[k]);
  return sum;
}
static double norm(const double *p, int count) { return sqrt(kept_distance(p, p + 1, count)); }
static void kept_rows(double **rows, double *cells, int count, int n) {
  for (volatile int i = 0; i < count; i++) rows[i] = cells + (count - 1 - i) * n;
}

KERNEL(swapped) {
  int t, i = -1;
  double *spare = c;
  for (t = 0; t < steps; t++) {
    for (i = 1; i < n - 1; i++) b[i] = 0.25 * a[i - 1] + 0.5 * a[i + 1] + t;
    spare = a, a = b, b = spare;
  }
  return a[1] + 2 * b[1] + 4 * spare[1] + t + 100 * i;
}
KERNEL(three_levels) {
  while (steps-- > 0) {
    for (int i = 1; i < n - 1; i++) c[i] = b[i - 1] + b[i + 1] - a[i];
    double *old = a;
    a = b, b = c, c = old;
  }
  return a[1] + 2 * b[1] + 4 * c[1] + steps;
}
KERNEL(swapped_globals) {
  front = a, back = b;
  for (int t = steps; t > 0; t -= 2) {
    double *old = front;
    front = back, back = old;
    SMOOTH(front, back) + t;
  }
  return front[1] + 2 * back[1];
}
KERNEL(chosen_by_parity) {
  for (int t = 1; t <= steps; t++) {
    const double *from = t % 2 ? a : b;
    double *to = t % 2 ? b : a;
    SMOOTH(to, from);
  }
  return 0;
}
KERNEL(pointers_left_behind) {
  const double *from = c;
  double *to = c;
  EACH(t, steps) {
    from = a + t, to = b + t * n;
    for (int left = n; left > 0; left--) *to++ = *from++;
  }
  return *from + 2 * *to;
}
KERNEL(set_for_the_next_trip) {
  EACH(i, 2) {
    const double *column = a;
    EACH(j, n) {
      EACH(t, steps) b[i * n + j] += *column, column += n;
      column = a + j + 1;
    }
  }
  return 0;
}
KERNEL(weights) {
  EACH(i, n) {
    static const double taps[2][3] = {{1, -2, 0.5}, {3}};
    double sums[] = {a[i], 0.0}, zeros[2] = {0.0, 0.0};
    EACH(row, 2) EACH(j, 3) sums[row] += taps[row][j] * a[i + j] + zeros[row];
    b[i] = sums[0] - sums[1];
  }
  return 0;
}
KERNEL(vectors) {
  const Body *bodies = (const Body *)a;
  Vector *out = (Vector *)b;
  EACH(i, n) {
    Body own = bodies[i];
    Tagged tag = {.weight = own.mass};
    out[i].z += dot(minus(own.at, bodies[i + 1].at), own.at) * tag.weight + tag.id;
    out[i] = (Vector){out[i].y, out[i].z, out[i].x};
  }
  return 0;
}
KERNEL(calls_in_expressions) {
  EACH(i, n) {
    double near = 1 + norm(a + i, steps), far = near * kept_distance(a, a + i, steps);
    if (kept_distance(a + i, a + 2, 2) > 0.1) b[i] += sin(near - far);
  }
  return 0;
}
KERNEL(one_member) {
  const Layer *layer = (const Layer *)c;
  EACH(i, n) b[i] = a[i] * layer->scale;
  return 0;
}
KERNEL(threads) {
  int i, j;
  double sum;
#pragma omp parallel for private(j, sum) schedule(static, 2)
  for (i = 0; i < n; i++) {
    sum = 0;
    for (j = 0; j < steps; j++) sum += c[j * n + i];
    b[i] = sum;
  }
  EACH(t, steps) {
#pragma omp parallel for collapse(2), firstprivate(n)
    for (i = 0; i < n; i++)
      for (j = 0; j < 2; j++) b[2 * i + j] += c[i] * t;
  }
  return 0;
}
KERNEL(rows_in_both_arms) {
  double *table[9];
  double **best = table;
  kept_rows(best, b, 8, n + 1);
  for (int i = 1; i <= steps; i++)
    for (int j = 1; j <= n; j++)
      if (a[i] > a[j]) best[i][j] = best[i - 1][j - 1] + 1;
      else best[i][j] = best[i - 1][j] > best[i][j - 1] ? best[i - 1][j] : best[i][j - 1];
  return 0;
}
KERNEL(unsigned_range_test) {
  EACH(i, n) EACH(j, steps) if ((unsigned)(i + j - 3) < (unsigned)n) b[i] += a[i + j - 3];
  return 0;
}
KERNEL(allocated_later) {
  int *order;
  double *copy = NULL, sum;
  order = malloc(sizeof(int[20]));
  if (!(copy = calloc(20, sizeof *copy))) exit(1);
  EACH(i, 20) order[i] = i * 7 % 20;
  EACH(i, n) copy[order[i]] += a[i];
  sum = copy[7];
  free(order), free(copy);
  return sum;
}
KERNEL(cases) {
  EACH(i, n) EACH(j, steps) switch ((int)(a[j] * 4)) {
    case 0: b[i] += 1; break;
    default: b[i] *= 0.5; break;
    case 2:
    case 3: if (a[i] > 0.5) continue; b[i] -= a[j];
  }
  return 0;
}
KERNEL(kept_private_read_later) {
  int i = -1;
#pragma omp parallel for
  for (i = 0; i < n; i++) b[i] = c[i];
  return i;
}
KERNEL(kept_chain_of_buffers) {
  EACH(t, steps) {
    SMOOTH(b, a);
    a = b, b = c;
  }
  return a[1];
}
KERNEL(kept_swapped_by_data) {
  EACH(t, steps) {
    SMOOTH(b, a);
    double *old = a;
    if (b[1] > 1) a = b, b = old;
  }
  return a[1];
}
KERNEL(kept_call_that_may_be_skipped) {
  EACH(i, n) b[i] = i < 2 && kept_distance(a + 100000 * (i / 2), a, 2) > 0.1;
  return 0;
}
KERNEL(kept_one_allocation_twice) {
  double *p, *q, sum;
  q = p = calloc(40, sizeof *p);
  EACH(i, n) p[i + 1] = q[(int)a[i] + i] + 1;
  sum = p[n > 0 ? n : 0];
  free(p);
  return sum;
}

#define ENTRY(name) {#name, name}
static const struct {
  const char *name;
  double (*run)(int, int, double *, double *, double *);
} kernels[] = {
  ENTRY(swapped), ENTRY(three_levels), ENTRY(swapped_globals), ENTRY(chosen_by_parity), ENTRY(pointers_left_behind),
  ENTRY(set_for_the_next_trip), ENTRY(weights), ENTRY(vectors), ENTRY(calls_in_expressions), ENTRY(one_member),
  ENTRY(threads), ENTRY(rows_in_both_arms), ENTRY(unsigned_range_test), ENTRY(allocated_later), ENTRY(cases),
  ENTRY(kept_private_read_later), ENTRY(kept_chain_of_buffers), ENTRY(kept_swapped_by_data),
  ENTRY(kept_call_that_may_be_skipped), ENTRY(kept_one_allocation_twice),
};

enum { CELLS = 200 };
static double block[3 * CELLS];

int main(void) {
  for (size_t at = 0; at < sizeof kernels / sizeof *kernels; at++) {
    unsigned hash = 0;
    for (int run = 0; run < 9 * 4 * 2; run++) {
      const int steps = run % 9 - 1, n = run / 9 % 4 * 5, overlaps = run / 36;
      for (volatile int i = 0; i < 3 * CELLS; i++) block[i] = (i * 37 + run) % 101 / 101.0;
      fallbacks = 0;
      block[3 * CELLS - 1] = kernels[at].run(steps, n, block, block + (overlaps ? 1 : CELLS), block + 2 * CELLS);
      if (fallbacks && !overlaps && steps > 1 && n > 0 && strncmp(kernels[at].name, "kept_", 5))
        printf("%s falls back\n", kernels[at].name);
      for (volatile size_t i = 0; i < sizeof block; i++) hash = hash * 31 + ((const unsigned char *)block)[i];
    }
    printf("%s %x\n", kernels[at].name, hash);
  }
}
