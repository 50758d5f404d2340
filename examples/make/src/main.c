/* Lets heat spread over a plate, squares the result as a matrix, and prints a checksum of every bit. */
#include "plate.h"
#include <stdio.h>
#include <stdlib.h>

unsigned long long checksum(const void *data, size_t size) {
  const unsigned char *bytes = data;
  unsigned long long hash = 0;
  for (size_t i = 0; i < size; i++) hash = hash * 1000003 + bytes[i];
  return hash;
}

int main(int argc, char **argv) {
  int n = argc > 1 ? atoi(argv[1]) : 1000;
  if (n < 1 || n > 20000) return fputs("usage: plate [SIZE up to 20000]\n", stderr), 2;
  real *plate = new_matrix(n), *other = new_matrix(n);
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) plate[i * n + j] = (i * j % 101) / 7.0;
  diffuse(n, 100, plate, other);
  multiply(n, other, plate, plate);
  printf("%016llx\n", checksum(other, (size_t)n * (size_t)n * sizeof *other));
  free(plate);
  free(other);
  return 0;
}
