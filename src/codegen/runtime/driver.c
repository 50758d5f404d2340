/*
 * The fixed half of the driver of `verify` and `tune`. It is built as it is, and never stands in the output.
 *
 * The generated half visits every input cell of a function in a fixed order, once for
 * each pass: a pass either fills the cells and calls the function, or goes over the results. The original's run
 * stores its results in a file, and the output's run compares its own with that file. A run that only times
 * skips the results.
 *
 * Usage: program store|compare|time RESULTS OUTCOME FUNCTION SECONDS TOLERANCE SIGNED INDEX-LIMIT NUMBER...
 * OUTCOME gets one line: `differs TEXT`, or `done CELLS NOT-FINITE CHANGED SECONDS`.
 */
#undef main
#undef _GNU_SOURCE
#define _GNU_SOURCE
#include <float.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>
#include "driver.h"

typedef union { float f; double d; long double l; int8_t i8; int16_t i16; int32_t i32; int64_t i64; } Cell;
enum { MAX_GUARDED = 4096, MAX_CALLS = 1000 };

static enum { STARTING, FIRST_CALL, RESULTS, TIMED_CALL } pass;
static FILE *results, *outcome;
static int storing, only_timing, mixed_signs, calls;
static double wanted_seconds, tolerance, started, first_started, best = 1e300;
static long long index_limit, cells, not_finite, *numbers;
static uint64_t seed, hashes[TIMED_CALL + 1];
static void **blocks;
static size_t block_count, block_capacity, next_block;

static double now(void) {
  struct timespec t;
  clock_gettime(CLOCK_MONOTONIC, &t);
  return (double)t.tv_sec + (double)t.tv_nsec / 1e9;
}
static void give_up(const char *cause) { perror(cause), _exit(2); }
static uint64_t draw(void) { return (seed = seed * 6364136223846793005u + 1442695040888963407u) >> 11; }

long long lwv_number(int slot) { return numbers[slot]; }

/* A run that is to be timed goes on calling until its time is used. */
int lwv_next_pass(void) {
  seed = 1, next_block = 0;
  if (pass < (only_timing ? FIRST_CALL : RESULTS)) pass++;
  else if (calls < MAX_CALLS && now() - first_started < wanted_seconds) pass = TIMED_CALL;
  else return 0;
  return 1;
}
int lwv_start(void) {
  started = now();
  if (pass == FIRST_CALL) first_started = started;
  return pass != RESULTS;
}
/* A stopwatch that is linked in hears of each call. */
__attribute__((weak)) void lwv_lap(void) {}
void lwv_stop(void) {
  best = fmin(best, now() - started), calls++;
  lwv_lap();
  /* What later calls print is dropped, as their number varies. */
  if (pass == FIRST_CALL && wanted_seconds > 0 && !(freopen("/dev/null", "w", stdout) && freopen("/dev/null", "w", stderr)))
    give_up("/dev/null");
}

/* Aligned to 64 bytes, and followed by a page that traps. */
static char *allocate(size_t bytes) {
  size_t page = (size_t)sysconf(_SC_PAGESIZE), used = (bytes + 63) / 64 * 64, mapped = (used / page + 2) * page;
  if (block_count >= MAX_GUARDED) {
    void *small;
    if (posix_memalign(&small, 64, used + 64)) give_up("allocation");
    return memset(small, 0, used + 64);
  }
  char *start = mmap(0, mapped + page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);
  if (start == MAP_FAILED || mprotect(start + mapped, page, PROT_NONE)) give_up("allocation");
  return start + mapped - used;
}

/* Later passes get the same block, wherever the function has moved the pointer. */
void *lwv_pointer(const volatile void *place, long long first, long long end, long long size) {
  if (pass == FIRST_CALL) {
    if (block_count == block_capacity && !(blocks = realloc(blocks, (block_capacity += 4096) * sizeof *blocks)))
      give_up("allocation");
    blocks[block_count] = allocate((size_t)((end - first) * size)) - first * size;
    block_count++;
  }
  if (next_block == block_count) give_up("an array has grown");
  if (pass != RESULTS) memcpy((void *)(uintptr_t)place, &blocks[next_block], sizeof *blocks);
  return blocks[next_block++];
}

static Cell integer_cell(int size, long long value) {
  Cell cell = {.i64 = 0};
  if (size == 1) cell.i8 = (int8_t)value;
  else if (size == 2) cell.i16 = (int16_t)value;
  else if (size == 4) cell.i32 = (int32_t)value;
  else cell.i64 = value;
  return cell;
}
static long double value_of(Cell cell, char kind, int size) {
  if (kind == 'f') return size == 4 ? cell.f : size == 8 ? cell.d : cell.l;
  if (kind == 'u' && size == 8) return (uint64_t)cell.i64;
  int64_t value = size == 1 ? cell.i8 : size == 2 ? cell.i16 : size == 4 ? cell.i32 : cell.i64;
  return kind == 'u' ? value & ((INT64_C(1) << 8 * size) - 1) : value;
}

static void report_difference(const char *label, const long long *at, char kind, int size, Cell expected, Cell actual) {
  int digits = kind != 'f' ? 20 : size == 4 ? 9 : size == 8 ? 17 : LDBL_DIG + 3;
  fputs("differs ", outcome);
  for (; *label; label++) *label == '#' ? fprintf(outcome, "%lld", *at++) : fputc(*label, outcome);
  fprintf(outcome, " is %.*Lg in the original and %.*Lg in the output\n", digits, value_of(expected, kind, size), digits,
          value_of(actual, kind, size));
  exit(0);
}

static void visit(const volatile void *place, Cell cell, char kind, int size, const char *label, const long long *at) {
  if (pass != RESULTS) memcpy((void *)(uintptr_t)place, &cell, (size_t)size);
  else memcpy(&cell, (void *)(uintptr_t)place, (size_t)size);
  hashes[pass] = (hashes[pass] ^ (uint64_t)cell.i64) * 1099511628211u;
  hashes[pass] ^= hashes[pass] >> 32;
  if (pass != RESULTS) return;
  long double value = value_of(cell, kind, size);
  cells++, not_finite += !isfinite(value);
  Cell expected = cell;
  if ((storing ? fwrite(&cell, (size_t)size, 1, results) : fread(&expected, (size_t)size, 1, results)) != 1)
    give_up("the file of results");
  if (!memcmp(&cell, &expected, (size_t)size)) return;
  /* The payload of a NaN and the padding of a long double don't count. */
  long double wanted = value_of(expected, kind, size);
  if (kind == 'f' && isnan(value) && isnan(wanted)) return;
  if (kind == 'f' && value == wanted && !signbit(value) == !signbit(wanted)) return;
  if (kind == 'f' && fabsl(value - wanted) < tolerance * fmaxl(1, fabsl(wanted))) return;
  report_difference(label, at, kind, size, expected, cell);
}

void lwv_integer(const volatile void *place, int size, long long value, const char *label) {
  visit(place, integer_cell(size, value), 'i', size, label, 0);
}

/* Without mixed signs, matrices get a heavy diagonal, which keeps factorizations finite. */
void lwv_cell(const volatile void *place, char kind, int size, const char *label, int rank, const long long *at) {
  Cell cell = {.i64 = 0};
  if (kind == 'b') cell = integer_cell(size, (long long)(draw() >> 52));
  else if (kind != 'f' && index_limit) cell = integer_cell(size, (long long)(draw() % (uint64_t)index_limit));
  else if (kind != 'f') cell = integer_cell(size, (long long)(draw() % 100) + (mixed_signs ? -50 : 1));
  else {
    double value = (double)draw() * 0x1p-53 + (mixed_signs ? -0.5 : 0.5);
    if (!mixed_signs && rank == 2 && at[0] == at[1]) value *= 4096;
    if (size == 4) cell.f = (float)value;
    else if (size == 8) cell.d = value;
    else cell.l = value;
  }
  visit(place, cell, kind, size, label, at);
}

int main(int argc, char **argv) {
  storing = !strcmp(argv[1], "store"), only_timing = !strcmp(argv[1], "time");
  if (!(results = fopen(only_timing ? "/dev/null" : argv[2], storing ? "wb" : "rb")) || !(outcome = fopen(argv[3], "w"))) give_up(argv[2]);
  wanted_seconds = atof(argv[5]), tolerance = atof(argv[6]), mixed_signs = atoi(argv[7]), index_limit = atoll(argv[8]);
  if (!(numbers = calloc((size_t)argc, sizeof *numbers))) give_up("allocation");
  for (int i = 9; i < argc; i++) numbers[i - 9] = atoll(argv[i]);
  lwv_drive(atoi(argv[4]));
  if (fclose(results)) give_up(argv[2]);
  fprintf(outcome, "done %lld %lld %d %g\n", cells, not_finite, hashes[FIRST_CALL] != hashes[RESULTS], best);
  return 0;
}
