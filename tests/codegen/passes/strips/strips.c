#include <math.h>
typedef struct { float f[9]; } Cell;
double length(int n, const double *x, const double *y) {
  double total = 0;
  for (int i = 1; i < n; i++) {
    double dx = x[i] - x[i - 1], dy = y[i] - y[i - 1];
    total += sqrt(dx * dx + dy * dy);
  }
  return total;
}
void smooth(int n, float *level, const float *re, const float *im) {
  for (int i = 1; i < n; i++) level[i] = level[i - 1] * 0.5f + sqrtf(re[i] * re[i] + im[i] * im[i]) / (re[i] + 2);
}
float speed(int n, const Cell *cells, const int *wet) {
  float total = 0;
  for (int i = 0; i < n; i++)
    if (wet[i]) {
      float mass = 0;
      for (int k = 0; k < 9; k++) mass += cells[i].f[k];
      float u = (cells[i].f[1] + cells[i].f[5] - cells[i].f[3] - cells[i].f[6] + cells[i].f[8]) / mass;
      float v = (cells[i].f[2] + cells[i].f[5] - cells[i].f[4] - cells[i].f[7]) / mass;
      total += sqrtf(u * u + v * v) / sqrtf(mass) + u / (v + 3);
    }
  return total;
}
double adapt(int n, double *step, double *squares, const double *gradient) {
  double total = 0;
  for (int i = 0; i < n; i++) {
    step[i] = gradient[i] / sqrt(squares[i]) / (1 + step[i]);
    squares[i] += gradient[i] * gradient[i];
    total += step[i] * sqrt(squares[i]);
  }
  return total;
}
void refine(int n, double *root, const double *square, int *open) {
  for (int i = 0; i < n; i++)
    if (open[i]) {
      double r = root[i], step = (square[i] / r - r) / sqrt(4 + 1 / r) / (1 + 1 / (r * r + 9));
      open[i] = fabs(step / r) > 0.2;
      root[i] = r + step / (1 + 1 / sqrt(r + 7));
    }
}
void limit(int n, float *out, const float *a, const float *b) {
  for (int i = 0; i < n; i++) out[i] = fmaxf(fminf(a[i], b[i]), a[i] - 1);
}
