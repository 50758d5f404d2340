#ifndef PLATE_H
#define PLATE_H

#include <stddef.h>

typedef double real;

/* Matrices are n by n, row after row. */
real *new_matrix(int n);
void diffuse(int n, int steps, real *now, real *next);
void multiply(int n, real *c, const real *a, const real *b);
unsigned long long checksum(const void *data, size_t size);

#endif
