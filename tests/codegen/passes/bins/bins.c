/* Histograms. A partial count may overflow where the whole does not, and no cell past the last used one exists. */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

long table[100];

void bytes(int n, const unsigned char *p, int *count) {
  for (int i = 0; i < n; i++) count[p[i]] += i == 7 || i == 11 ? INT_MAX / 2 + 9 : 1;
}
void image(int n, const unsigned char *p, int *count) {
  for (int y = 0; y < n / 50; y++)
    for (int x = 0; x < 49; x++) {
      int v = p[y * 50 + x];
      if (v != 3) count[v]--;
    }
}
void planes(int n, const unsigned char *p, int (*count)[64]) {
  for (int i = 0; i < n / 3; i++)
    for (int c = 0; c < 3; c++) count[c][p[3 * i + c] & 63] ^= i;
}
void reals(int n, const unsigned char *p) {
  for (int i = 0; i < n; i++) {
    int bin = (int)(p[i] * 0.7f) - 20;
    if (bin >= 0 && bin < 100) table[bin] += i;
  }
}
/* The compiler leaves the root and the mask scalar, but neighbours share a bin and cannot be lanes. */
void weighted(int n, const unsigned char *restrict p, int *restrict count) {
  for (int i = 0; i < n; i++)
    if (p[i] != 3) count[p[i] & 7] += (int)__builtin_sqrtf(p[i] * 0.5f);
}

int main(void) {
  enum { MOST = 20003, USED = 200 };
  unsigned char *p = malloc(MOST);
  int *count = malloc(USED * sizeof *count);
  for (unsigned i = 0; i < MOST; i++) p[i] = i < 20 ? 5 : i / 3 * i % USED;
  for (int n = 0; n <= MOST; n += n < 3 ? 1 : 4000) {
    for (int bin = 0; bin < USED; bin++) count[bin] = INT_MIN / 2;
    bytes(n, p, count), image(n, p, count), planes(n, p, (void *)count), reals(n, p), weighted(n, p, count);
    unsigned long hash = 0;
    for (int bin = 0; bin < USED; bin++) hash = hash * 31 + count[bin] + table[bin / 2];
    printf("%lx\n", hash);
  }
}
