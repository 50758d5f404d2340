/* Measures what all threads can do at best. `peak f64|f32|i32|i8` prints operations per second, counting a multiply-add
 * as two; `peak BYTES` prints the bytes per second at which that much data can be read again and again. */
#include <omp.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#if defined(__AVX512F__)
#define WIDTH 64
#elif defined(__AVX__)
#define WIDTH 32
#else
#define WIDTH 16
#endif

enum { CHAINS = 12, STEPS = 4000000, TRIALS = 7, STREAMS = 4 };
static volatile int opaque_one = 1, sink;

/* Enough independent chains to hide the latency, and few enough to stay in registers. */
#define ARITHMETIC(name, type, operator)                                                                  \
  static double name(void) {                                                                              \
    typedef type vector __attribute__((vector_size(WIDTH)));                                              \
    double start = omp_get_wtime();                                                                       \
    _Pragma("omp parallel") {                                                                             \
      vector one = (vector){0} + (type)opaque_one, chain[CHAINS];                                         \
      for (int c = 0; c < CHAINS; c++) chain[c] = one * (type)c;                                          \
      for (int step = 0; step < STEPS; step++)                                                            \
        _Pragma("GCC unroll 12") for (int c = 0; c < CHAINS; c++) chain[c] = (chain[c] operator one) + one;\
      for (int c = 0; c < CHAINS; c++) one += chain[c];                                                   \
      for (size_t lane = 0; lane < WIDTH / sizeof(type); lane++) sink = one[lane] > 0;                    \
    }                                                                                                     \
    double lanes = WIDTH / sizeof(type);                                                                  \
    return 2 * lanes * CHAINS * STEPS * omp_get_max_threads() / (omp_get_wtime() - start);                \
  }
ARITHMETIC(peak_f64, double, *)
ARITHMETIC(peak_f32, float, *)
ARITHMETIC(peak_i32, uint32_t, *)
ARITHMETIC(peak_i8, uint8_t, ^) /* Vector units seldom multiply bytes. */

typedef uint64_t block __attribute__((vector_size(WIDTH)));

static double bandwidth(const block *data, size_t length) {
  size_t bytes = length * STREAMS * WIDTH, sweeps = 1 + (400u << 20) / bytes;
  double start = omp_get_wtime();
#pragma omp parallel
  for (size_t sweep = 0; sweep < sweeps; sweep++) {
    block sum = {0};
#pragma omp for schedule(static) nowait
    for (size_t i = 0; i < length; i++)
      sum += (data[i] + data[length + i]) + (data[2 * length + i] + data[3 * length + i]);
    uint64_t total = 0;
    for (size_t lane = 0; lane < WIDTH / 8; lane++) total += sum[lane];
    __asm__ volatile("" : : "r"(total) : "memory");
  }
  return (double)bytes * (double)sweeps / (omp_get_wtime() - start);
}

int main(int argc, char **argv) {
  if (argc != 2) return fputs("usage: peak f64|f32|i32|i8|BYTES\n", stderr), 2;
  double (*arithmetic)(void) = !strcmp(argv[1], "f64")   ? peak_f64
                               : !strcmp(argv[1], "f32") ? peak_f32
                               : !strcmp(argv[1], "i32") ? peak_i32
                               : !strcmp(argv[1], "i8")  ? peak_i8
                                                         : NULL;
  size_t length = strtoull(argv[1], NULL, 10) / (STREAMS * WIDTH) + 1;
  block *data = aligned_alloc(WIDTH, length * STREAMS * WIDTH);
  if (!data) return perror("aligned_alloc"), 1;
  memset(data, 1, length * STREAMS * WIDTH);
  double best = 0;
  /* A virtual machine may take a good part of a second to give an idle processor a core of its own. */
  double until = omp_get_wtime() + (arithmetic ? 1.5 : 0);
  for (int trial = 0; trial < TRIALS || omp_get_wtime() < until; trial++) {
    double rate = arithmetic ? arithmetic() : bandwidth(data, length);
    if (rate > best) best = rate;
  }
  printf("%.0f\n", best);
}
