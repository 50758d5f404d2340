#define _POSIX_C_SOURCE 200809L
#include "bench.h"
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static uint64_t state = 1;
static int calls_in_all, calls_left;
static struct timespec started;

int bench_size(int full, int tiny) {
#ifdef BENCH_TINY
  return (void)full, tiny;
#else
  return (void)tiny, full;
#endif
}

int bench_side(int full, int tiny, int dimensions) {
  const char *factor = getenv("BENCH_DATA");
  return (int)lround(bench_size(full, tiny) * (factor ? pow(atof(factor), 1.0 / dimensions) : 1));
}

static double uniform(double low, double high) {
  state = state * 6364136223846793005u + 1442695040888963407u;
  return low + (high - low) * ((double)(int64_t)(state >> 11) * 0x1p-53);
}

#define RETURN_FILLED(type, value)                \
  type *data = malloc(n * sizeof *data);          \
  if (!data) perror("malloc"), exit(1);           \
  for (size_t i = 0; i < n; i++) data[i] = value; \
  return data

double *bench_f64(size_t n, double low, double high) { RETURN_FILLED(double, uniform(low, high)); }
float *bench_f32(size_t n, double low, double high) { RETURN_FILLED(float, (float)uniform(low, high)); }
int32_t *bench_i32(size_t n, int low, int high) { RETURN_FILLED(int32_t, low + (int32_t)uniform(0, high - low)); }
int16_t *bench_i16(size_t n) { RETURN_FILLED(int16_t, (int16_t)uniform(-32768, 32768)); }
uint8_t *bench_u8(size_t n) { RETURN_FILLED(uint8_t, (uint8_t)uniform(0, 256)); }

void bench_start(int calls) {
  calls_in_all = calls_left = getenv("BENCH_DATA") ? 1 : getenv("BENCH_SHORT") ? (calls + 9) / 10 : calls;
  clock_gettime(CLOCK_MONOTONIC, &started);
}

void bench_stop(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  printf("%.9f\n", (double)(now.tv_sec - started.tv_sec) + 1e-9 * (double)(now.tv_nsec - started.tv_nsec));
}

int bench_again(void) { return calls_left-- > 0 || (bench_stop(), 0); }

void bench_work(const char *type, double operations, double bytes) {
  printf("work %s %.0f %.0f %d\n", type, operations, bytes, calls_in_all);
}

void bench_result(const void *data, size_t bytes) {
  uint64_t hash = bytes;
  for (size_t at = 0; at < bytes; at += 8) {
    uint64_t word = 0;
    if (bytes - at >= 8) memcpy(&word, (const char *)data + at, 8);
    else memcpy(&word, (const char *)data + at, bytes - at);
    hash = (hash ^ word) * 0x9e3779b97f4a7c15u;
    hash ^= hash >> 29;
  }
  fprintf(stderr, "%016llx\n", (unsigned long long)hash);
}
