/* Work that may move, and work that would trap if it did. Each function is one region. */
#include <math.h>
#include <stdio.h>

void behind_inequality(int n, int m, double *y, const double *w, const int *id) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      if (j != id[i]) y[i * (m + 1) + j] *= exp(w[i]);
}

void behind_uniform_test(int n, int m, int *y, const int *divisor) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      if (divisor[i] != 0) y[i * (m + 1) + j] += 840 / divisor[i];
}

void through_a_scalar(int n, int m, double *y, const double *w) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      double scale = sqrt(w[i]);
      y[i * (m + 1) + j] = y[i * (m + 1) + j] * scale + log(scale);
    }
}

void before_a_short_row(int n, double *y, const double *w) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < i; j++) y[i * n + j] += (int)(w[i] * 3) * y[j * n + i];
}

void stays_behind_data(int n, int m, int *y, const int *divisor, const double *w) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      if (y[i * (m + 1) + j] > 1000) y[i * (m + 1) + j] = 840 / divisor[i] + (int)(w[i] * 1e30);
}

void stays_after_store(int n, double *y, const int *id) {
  for (int j = 0; j < n; j++) y[j] += sqrt(y[id[0]]);
}

void window(int n, const double *x, double *y) {
  for (int i = 0; i < n; i++)
    if (x[i] > 2) {
      if (x[i] < 5) y[i] = 1;
    }
}

void guarded_division(int n, const int *divisor, double *y) {
  for (int i = 0; i < n; i++)
    if (divisor[i] != 0) {
      if (840 % divisor[i] == 0) y[i] = 2;
    }
}

void store_between(int n, double *x, double *y) {
  for (int i = 0; i < n; i++)
    if (x[i] > 2) {
      x[i] -= 3;
      if (x[i] < 2) y[i] = 3;
    }
}

void one_after_the_other(int n, const double *x, double *y) {
  for (int i = 0; i < n; i++) {
    double v = x[i], p = 0.3, q = 0.7;
    p = p * v + 1.1, p = p * v + 1.2, p = p * v + 1.3;
    q = q * v + 2.1, q = q * v + 2.2, q = q * v + p;
    y[i] = p * q;
  }
}

void in_turns(int n, const double *x, double *y) {
  for (int i = 0; i < n; i++) {
    y[2 * i] += 3.1 * x[i], y[2 * i + 1] += 4.1 * x[i];
    y[2 * i] += 3.2 * x[i + 1], y[2 * i + 1] += 4.2 * x[i + 1];
    y[2 * i] += 3.3 * x[i + 2], y[2 * i + 1] += 4.3 * y[2 * i];
  }
}

#define EACH for (int at = 0; at < 200; at++)
int main(void) {
  static const int divisor[10] = {3, 0, 7, 0, 1, 9, 0, 11, 2, 5}, zeros[10] = {0};
  static double x[200], y[200], w[200];
  static int counts[200];
  EACH x[at] = at * 7 % 11 * 0.7, y[at] = 1 + at % 5, w[at] = 0.1 * (at + 1), counts[at] = at;
  behind_inequality(10, 7, y, w, divisor);
  behind_inequality(10, 1, y, w, divisor);
  behind_inequality(10, 1, y, NULL, zeros);
  behind_inequality(10, 0, y, NULL, NULL);
  behind_uniform_test(10, 9, counts, divisor);
  through_a_scalar(9, 9, y, w);
  through_a_scalar(9, 0, y, NULL);
  w[0] = 1e30;
  before_a_short_row(9, y, w);
  stays_behind_data(10, 9, counts + 90, zeros, w);
  stays_after_store(9, y, divisor);
  window(50, x, y + 100);
  guarded_division(10, divisor, y + 150);
  store_between(20, x, y + 160);
  EACH printf("%a %d\n", y[at], counts[at]);
  one_after_the_other(50, x, y);
  in_turns(50, x, y + 50);
  EACH printf("%a\n", y[at]);
  return 0;
}
