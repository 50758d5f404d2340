/* The build runs the optimizer on this file, and keeps the bytecode of the functions that ran: those that most sources need. */
#ifndef LIMIT
#define LIMIT 8
#endif
#define MAX(a, b) ((a) > (b) ? (a) : (b))

enum mode { PLAIN, SCALED = 2 };
typedef struct layer {
  int width, height;
  float *cells, bias[LIMIT];
  enum mode mode;
  void (*done)(struct layer *);
} layer;

extern void show(const char *format, ...) __attribute__((nonnull(1)));

static inline float positive(float x) { return MAX(x, 0.0f); }

float work(layer *l, const float *in, int n) {
  float sum = 0;
  int i = 0;
  for (int y = 0; y < l->height; ++y) {
    for (int x = 0; x < l->width; x++) l->cells[y * l->width + x] += positive(in[x]) * 2;
    show("%d", y);
  }
  while (i < n && in[i] != 0) i += (int)sizeof(short);
  for (i = 1; i < n; i++)
    if (l->mode == SCALED) sum = sum * in[i - 1] + 1;
  return sum;
}
