/* Blurs an image, takes the covariance of its columns, and prints a checksum of every bit. */
#include "filters.h"
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  int n = argc > 1 ? atoi(argv[1]) : 1000;
  if (n < 1 || n > 20000) return fputs("usage: patches [SIZE up to 20000]\n", stderr), 2;
  Image a = new_image(n, n), b = new_image(n, n);
  for (int i = 0; i < n * n; i++) a.pixels[i] = (float)(i % 251 - 125) / 7.0f;
  for (int round = 0; round < 20; round++) {
    blur_vertically(&b, &a);
    blur_vertically(&a, &b);
  }
  covariance(n, n, b.pixels, a.pixels);

  const unsigned char *bytes = (const unsigned char *)b.pixels;
  unsigned long long hash = 0;
  for (size_t i = 0; i < (size_t)n * (size_t)n * sizeof(float); i++) hash = hash * 1000003 + bytes[i];
  printf("%016llx\n", hash);
  free(a.pixels);
  free(b.pixels);
  return 0;
}
