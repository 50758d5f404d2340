/* The data are small whole numbers and the factors are 1 or -1, so each result is exact in any order. */
#include <math.h>
#include <stdio.h>

#define DATA int from, int n, const float *a, const float *b, float *restrict c, const int *at
#define EACH for (int i = from; i < n; i++)

double dot(DATA) {
  float s = 3;
  EACH s += a[i] * b[i] - a[i + 1];
  return s;
}
double squares(DATA) {
  double s = 0;
  EACH s += pow(a[i] - 1, 2);
  return s;
}
double product(DATA) {
  float p = 5;
  EACH p *= b[i];
  return p;
}
double extremes(DATA) {
  float low = 2, high = n % 5 == 1 ? NAN : -9, s = 0;
  EACH {
    float v = a[i];
    s -= v;
    if (v < low) low = v;
    high = fmaxf(high, v * b[i]);
  }
  return s + 1e3 * low + 1e6 * high;
}
double chosen(DATA) {
  float s = 0;
  int count = 0;
  EACH if (at[i] % 3 == 1) s += a[i], count++;
  return s + 1e6 * count;
}
double stored(DATA) {
  float s = 0;
  EACH {
    c[i] = a[i] - 2 * b[at[i]];
    s += c[i] * b[n - i];
  }
  return s;
}
double pairs(DATA) {
  float re = 0, im = 0;
  EACH {
    re += a[2 * i] * b[2 * i] - a[2 * i + 1] * b[2 * i + 1];
    im += a[2 * i] * b[2 * i + 1] + a[2 * i + 1] * b[2 * i];
  }
  return re + 1e6 * im;
}

float a[10002], b[10002], c[5002];
int at[5002];

#define SHOW(f) printf(" %.0f", f(2, n, a, b, c, at))
int main(void) {
  for (unsigned i = 0; i < 10002; i++) a[i] = (int)(i * i % 1009 % 19) - 9, b[i] = i * i % 7 < 2 ? -1 : 1;
  for (unsigned i = 0; i < 5002; i++) at[i] = i * 37 % 101;
  for (int n = 0; n <= 5000; n += n < 90 ? 1 : 491) {
    SHOW(dot), SHOW(squares), SHOW(product), SHOW(extremes), SHOW(chosen), SHOW(stored), SHOW(pairs);
    printf(" %.0f\n", c[n / 2]);
  }
}
