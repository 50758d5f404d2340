/* Calls the functions of nests.c, which is included first, and prints a hash of each result. */
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#define N 37
#define LD 41

static unsigned draw(void) {
  static unsigned state = 1;
  return (state = state * 1664525u + 1013904223u) >> 16;
}

static void show(const char *name, const void *data, size_t bytes) {
  unsigned long long hash = 1;
  for (size_t at = 0; at < bytes; at++) hash = (hash ^ ((const unsigned char *)data)[at]) * 0x100000001b3u;
  printf("%s %llx\n", name, hash);
}

#define FILL(array, type, value) \
  for (size_t at = 0; at < sizeof array / sizeof(type); at++) ((type *)array)[at] = (type)(value)
#define SHOW(array) show(#array, array, sizeof array)

int main(void) {
  static float a[LD * LD], b[LD * LD], c[LD * LD];
  static double now[N][N], next[N][N], rows[N][19], x[100];
  static int cells[N][N], wanted[100];
  static char text[100];
  static _Bool flags[100];
  static long numbers[100];
  static struct particle particles[100];
  double *now_rows[N], *next_rows[N];
  FILL(a, float, draw() / 7e3);
  FILL(b, float, draw() / 3e3);
  FILL(now, double, draw() / 7e3);
  FILL(rows, double, draw() / 7e3);
  FILL(x, double, draw() % 5 / 7.0);
  FILL(cells, int, draw());
  FILL(text, char, draw());
  FILL(table, unsigned char, draw());
  for (int i = 0; i < N; i++) now_rows[i] = now[N - 1 - i], next_rows[i] = next[i];
  for (int i = 0; i < 100; i++) particles[i].tag = (char)i, particles[i].mass = a[i];

  product(N, 21, LD, 1.3f, a, b, c), SHOW(c);
  product(3, 0, LD, 1.3f, NULL, NULL, c), SHOW(c);
  product(0, 5, LD, 1.3f, NULL, NULL, NULL);
  stencil(3, N, now_rows, next_rows), SHOW(now), SHOW(next);
  wavefront(N, cells), SHOW(cells);
  keywords(100, text, x, flags, numbers, 0.37), SHOW(flags), SHOW(numbers);
  fields(100, particles), SHOW(particles);
  scratch(N, 19, rows), SHOW(rows);
  int last = 0;
  const double sum = serial(100, x, &last);
  printf("%a %d\n", sum, last);

  /* Only the first 40 cells of out exist. */
  const size_t page = (size_t)sysconf(_SC_PAGESIZE);
  char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED || mprotect(pages + page, page, PROT_NONE) != 0) return 1;
  int *out = (int *)(pages + page) - 40;
  for (int i = 0; i < 40; i++) wanted[i] = (int)(draw() % 2), out[i] = (int)draw();
  sometimes(100, wanted, out), show("out", out, 40 * sizeof *out);
  return 0;
}
