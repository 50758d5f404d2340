/* Each nest tempts us to join a product and a sum that the source keeps apart, or the reverse. */
typedef struct { float re, im; } Complex;
static inline float times(float x, float y) { return x * y; }
static inline float plus(float x, float y) { return x + y; }
static inline Complex product(Complex x, Complex y) {
  return (Complex){x.re * y.re - x.im * y.im, x.re * y.im + x.im * y.re};
}
static const float step = 0.1f, pull = 9.81f;

static void forwarded(int n, const float *a, const float *b, float *c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) {
        const float t = a[i * n + k] * b[k * n + j];
        c[i * n + j] += t;
      }
}

static void inlined(int n, const float *a, const float *b, float *c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) c[i * n + j] = plus(a[j] * b[i], c[i * n + j]) - times(a[i], b[j]) + (times(a[j], a[j]) + b[i] * b[j]);
}

static void packed(int n, const float *a, const float *b, float *c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) c[i * n + j] += a[i * n + k] * a[i * n + k] - b[k * n + j];
}

static void hoisted(int n, const float *a, const float *b, float *c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) c[i * n + j] = -(a[i] * b[i]) + c[i * n + j];
}

static void shared_by_lanes(int n, const float *a, const float *b, float *c) {
  const float scale = a[0], shift = b[0];
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) c[i * n + j] += (b[k * n + j] - scale * shift) * a[i * n + k];
}

static void border(int n, const float *a, const float *b, float *c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) c[i * n + j] += j > 0 ? a[i * n + j - 1] * b[j] : 0;
}

static void constant_choice(int n, const float *a, const float *b, float *c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) c[i * n + j] += 1 ? a[i * n + k] * b[k * n + j] : 0;
}

static void constants(int n, const float *a, const float *b, float *c) {
  const float scale = 0.7f;
  float rate = 0.3f;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) c[i * n + j] = (step * pull + a[j] * b[i]) * (b[j] + scale * rate) * (a[i] - scale * 1.1f);
}

static void branch(int n, const float *a, const float *b, float *c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      const float t = a[i * n + j] * b[j];
      if (t > 0) c[i * n + j] += t;
      else c[i * n + j] -= a[j] * b[i];
    }
}

static void complex_product(int n, const float *a, const float *b, float *c) {
  const Complex *x = (const Complex *)a, *y = (const Complex *)b;
  Complex *z = (Complex *)c;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      Complex s = {0, 0};
      for (int k = 0; k < n; k++) {
        const Complex t = product(x[i * n + k], y[k * n + j]);
        s.re += t.re;
        s.im += t.im;
      }
      z[i * n + j] = s;
    }
}

static void alternating(int n, const float *a, const float *b, float *c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      const float even = a[2 * j] * b[2 * i], odd = a[2 * j + 1] * b[2 * i + 1];
      c[2 * (i * n + j)] = even - b[2 * j];
      c[2 * (i * n + j) + 1] = odd + b[2 * j + 1];
    }
}

void (*const kernels[])(int, const float *, const float *, float *) = {
  forwarded, inlined, packed, hoisted, shared_by_lanes, border, constant_choice, constants, branch, complex_product, alternating, 0};
