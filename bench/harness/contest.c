#define _POSIX_C_SOURCE 200809L
#include "contest.h"
#include <math.h>
#include <omp.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { most_arrays = 16, most_contenders = 64, most_rounds = 99, most_sizes = 16 };
/* In nanoseconds: the least length of a sample, and the time after which five samples are enough. */
static double sample_time;
static const double enough_time = 1e7;
/* A longer call has its data and its threads soon enough by itself. */
static const double warming_time = 1.5e5;
/* Larger results are neither compared nor set back, which would take longer than the nest. */
static const size_t most_saved = 4 << 20;

static struct array {
  enum contest_type type;
  size_t bytes;
  char *data, *initial, *expected;
} written[most_arrays];
static struct contender {
  double once, spent, samples[most_rounds];
  int count, differs;
} contenders[most_contenders];
static int arrays, is_large, count, rounds, round_at, processors;
static long calls, calls_left;
static const char *threaded, *taking_part;
static double started;
int contest_turn;

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return 1e9 * (double)time.tv_sec + (double)time.tv_nsec;
}

static void *allocate(size_t bytes) {
  void *const data = malloc(bytes);
  if (!data) perror("malloc"), exit(1);
  return data;
}

static uint32_t draw(void) {
  static uint64_t state = 1;
  return (uint32_t)((state = state * 6364136223846793005u + 1442695040888963407u) >> 32);
}

void *contest_array(enum contest_type type, size_t bytes, int is_written, int limit) {
  char *const data = allocate(bytes + 8);
  const size_t words = (bytes + 3) / 4;
  if (type == contest_double)
    for (size_t at = 0; at < bytes / 8; at++) ((double *)data)[at] = 0.5 + draw() * 0x1p-32;
  else if (type == contest_float)
    for (size_t at = 0; at < words; at++) ((float *)data)[at] = 0.5f + (float)(draw() >> 12) * 0x1p-20f;
  else
    for (size_t at = 0; at < words; at++)
      ((uint32_t *)data)[at] = type == contest_int ? (uint32_t)((uint64_t)draw() * (uint64_t)limit >> 32) : draw();
  is_large |= is_written && bytes > most_saved;
  if (is_written && bytes <= most_saved)
    written[arrays++] = (struct array){type, bytes, data, memcpy(allocate(bytes), data, bytes), allocate(bytes)};
  return data;
}

/* The compiler may contract other products in a variant than in the source. */
static int is_near(double a, double b) { return !(fabs(a - b) > 1e-2 * (1 + fabs(a))); }

static int is_expected(const struct array *array) {
  if (memcmp(array->data, array->expected, array->bytes) == 0) return 1;
  int agrees = array->type == contest_float || array->type == contest_double;
  for (size_t at = 0; array->type == contest_float && at < array->bytes / 4; at++)
    agrees &= is_near(((float *)array->expected)[at], ((float *)array->data)[at]);
  for (size_t at = 0; array->type == contest_double && at < array->bytes / 8; at++)
    agrees &= is_near(((double *)array->expected)[at], ((double *)array->data)[at]);
  return agrees;
}

static int by_value(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median(struct contender *own) {
  qsort(own->samples, (size_t)own->count, sizeof *own->samples, by_value);
  return (own->samples[(own->count - 1) / 2] + own->samples[own->count / 2]) / 2;
}

/* Round 0 makes one call, for the results. A short call is later repeated, after others that fetch its data and wake the threads. */
static void begin_turn(void) {
  const double once = fmax(1, contenders[contest_turn].once);
  for (int at = 0; at < arrays; at++) memcpy(written[at].data, written[at].initial, written[at].bytes);
  omp_set_num_threads(threaded[contest_turn] ? processors : 1);
  calls = round_at == 0 ? 1 : (long)ceil(sample_time / once);
  const long warming = threaded[contest_turn] ? (long)ceil(warming_time / once) : 1;
  calls_left = calls + (round_at == 0 || once > 4 * warming_time ? 0 : warming);
}

static void end_turn(void) {
  struct contender *const own = &contenders[contest_turn];
  const double time = now() - started;
  own->once = time / (double)calls;
  if (round_at > 0) own->samples[own->count++] = own->once, own->spent += time;
  for (int at = 0; round_at == 0 && !is_large && at < arrays; at++) {
    if (contest_turn == 0) memcpy(written[at].expected, written[at].data, written[at].bytes);
    else own->differs |= !is_expected(&written[at]);
  }
}

void contest_start(int given, const char *is_threaded) {
  if (given > most_contenders) fputs("too many contenders\n", stderr), exit(1);
  if (strlen(taking_part) != (size_t)given || *taking_part != '1') fputs("bad list of contenders\n", stderr), exit(2);
  count = given, threaded = is_threaded, processors = omp_get_max_threads();
  begin_turn();
}

static int is_done(int at) {
  return taking_part[at] == '0' || (contenders[at].count >= 5 && contenders[at].spent > enough_time);
}

int contest_again(void) {
  if (calls_left == 0) {
    end_turn();
    do {
      if (++contest_turn == count) contest_turn = 0, round_at++;
    } while (round_at <= rounds && is_done(contest_turn));
    if (round_at > rounds) {
      for (int at = 0; at < count; at++)
        if (taking_part[at] == '0') printf("- ");
        else printf("%.0f ", contenders[at].differs ? 0 : median(&contenders[at]));
      return puts(""), 0;
    }
    begin_turn();
  }
  if (calls_left-- == calls) started = now();
  return 1;
}

int main(int argc, char **argv) {
  int sizes[most_sizes];
  if (argc < 5 || argc > 5 + most_sizes || (rounds = atoi(argv[1])) < 1 || rounds > most_rounds)
    return fprintf(stderr, "usage: %s ROUNDS MICROSECONDS CONTENDERS NEST SIZE..., with 1 to %d rounds\n", argv[0], most_rounds), 2;
  sample_time = 1e3 * fmax(1, atof(argv[2])), taking_part = argv[3];
  for (int at = 5; at < argc; at++) sizes[at - 5] = atoi(argv[at]);
  contest_nests[atoi(argv[4])](sizes);
}
