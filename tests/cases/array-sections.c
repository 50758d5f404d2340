// expect: modelled
// Two rows of one table, at offsets that have nothing to do with each other. They may touch, overlap or be the same.
// fallback: 3 runs, where the rows overlap.
#include <math.h>
#include "check.h"
void kernel(int n, double *w, double *squares, long word, long context, double rate) {
  for (int k = 0; k < n; k++) {
    const double a = rate * w[context + k], b = rate * w[word + k];
    w[word + k] -= a / sqrt(squares[word + k]);
    w[context + k] -= b / sqrt(squares[context + k]);
    squares[word + k] += a * a;
    squares[context + k] += b * b;
  }
}
int main(void) {
  double *w = new_f64(400), *squares = new_f64(400);
  const long contexts[] = {0, 1, 101, 104, 202, 299};
  for (int at = 0; at < 6; at++) kernel(101, w, squares, 101, contexts[at], 0.05);
  show(w, 8 * 400);
  show(squares, 8 * 400);
}
