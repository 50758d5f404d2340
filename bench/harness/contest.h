/*
 * Times several functions with the same parameters on the same arrays, in turns:
 *
 *   float *a = contest_array(contest_float, sizeof(float[n]), 1, 0);
 *   for (contest_start(count, is_threaded); contest_again();) contenders[contest_turn](n, a);
 *
 * It prints one line, with each contender's median nanoseconds for a call, or 0 where its results differ from the first's.
 */
#ifndef CONTEST_H
#define CONTEST_H
#include <stddef.h>

enum contest_type { contest_float, contest_double, contest_int, contest_bits };

/* Floats lie in [0.5, 1.5), an int below `limit`, and other types have all their values. */
void *contest_array(enum contest_type type, size_t bytes, int is_written, int limit);

extern int contest_turn;
void contest_start(int count, const char *is_threaded);
int contest_again(void);

/* The generated table. `main` takes the rounds, the least length of a sample, a 1 for each contender that takes part
 * and a 0 for each other, and then a nest's place in the table and its sizes. */
extern void (*const contest_nests[])(const int *sizes);
#endif
