/* Inputs, timing and result hashes for the benchmark programs. Sizes pass through it, so no compiler sees them. */
#ifndef BENCH_H
#define BENCH_H
#include <stddef.h>
#include <stdint.h>

/* The first value, or the second where the harness is built with -DBENCH_TINY. */
int bench_size(int full, int tiny);
/* The same for a side of arrays with that many dimensions. They hold N times the data where BENCH_DATA=N is set. */
int bench_side(int full, int tiny, int dimensions);

/* Each returns a heap array of n values drawn from a fixed sequence. */
double *bench_f64(size_t n, double low, double high);
float *bench_f32(size_t n, double low, double high);
int32_t *bench_i32(size_t n, int low, int high);
int16_t *bench_i16(size_t n);
uint8_t *bench_u8(size_t n);

/* for (bench_start(calls); bench_again();) kernel(...); prints the seconds of all calls on standard output.
 * Where BENCH_DATA is set, there is one call, and where BENCH_SHORT is, a tenth of them. */
void bench_start(int calls);
int bench_again(void);
/* Ends a single call, which gcc builds otherwise where a loop stands around it. */
void bench_stop(void);

/* The work of one call: operations on "f64", "f32", "i32" or "i8" values, and the bytes of its arrays. */
void bench_work(const char *type, double operations, double bytes);

/* Prints a hash of the bytes on standard error. */
void bench_result(const void *data, size_t bytes);
#endif
