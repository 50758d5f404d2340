/* Runs the original and the optimized form of each random program on equal inputs, and compares all their arrays.
 * The calls come on standard input, as calls.ts writes them. Each program runs in a process of its own, so that a
 * sanitizer's finding costs one program. Both of its output streams end up on standard output. */
#include <math.h>
#include <omp.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_VALUES = 96, MOST_ARRAYS = 32, MOST_CALLS = 8, MOST_TABLES = 8, POSITIONS = 8, SECONDS = 30 };

struct array {
  char name[16], kind, fill;
  long bytes, count, diagonal_step, host, offset, depth, tables[MOST_TABLES];
};

struct call {
  long threads, value_count, array_count, values[MOST_VALUES];
  struct array arrays[MOST_ARRAYS];
};

struct memory {
  char *block[MOST_ARRAYS];
  long count[MOST_ARRAYS];
  void *arguments[MOST_ARRAYS];
};

extern void (*const callers[])(int optimized, void **arrays, const long *values);
/* How many of the source's own assignments ran. */
long source_steps;

/* The functions that the programs declare const and pure. */
float weights[4] = {0.5f, -1, 0.25f, 2};
double folded(double x, int by) { return x / (by * by + 1) - 0.125; }
float weighted(int kind) { return weights[kind & 3]; }
/* A target of pointers, whose results show the number and the order of its calls. */
static long counted_calls;
double counted(double x) { return x + (double)counted_calls++; }

static long read_number(void) {
  long number;
  if (scanf("%ld", &number) != 1) exit(2);
  return number;
}

static void read_call(struct call *call) {
  call->threads = read_number();
  call->value_count = read_number();
  for (long v = 0; v < call->value_count; v++) call->values[v] = read_number();
  call->array_count = read_number();
  for (struct array *a = call->arrays; a < call->arrays + call->array_count; a++) {
    if (scanf("%15s %c %c %ld %ld %ld %ld %ld %ld", a->name, &a->kind, &a->fill, &a->bytes, &a->count,
              &a->diagonal_step, &a->host, &a->offset, &a->depth) != 9)
      exit(2);
    for (long level = 0; level < a->depth; level++) a->tables[level] = read_number();
  }
}

static void fill(const struct array *a, char *block, long count, uint64_t state) {
  for (long i = 0; i < count; i++) {
    state = state * 6364136223846793005u + 1442695040888963407u;
    double unit = (double)(int64_t)(state >> 11) * 0x1p-53;
    double real = a->fill == '+' ? 0.5 + 9 * unit : 2 * unit - 1;
    if (a->fill == 'd' && i % a->diagonal_step == 0) real += 80;
    int64_t whole = a->fill == 'p'   ? (int64_t)(unit * POSITIONS)
                    : a->fill == '+' ? 1 + (int64_t)(unit * 99)
                    : a->kind == 'u' ? (int64_t)(unit * (a->bytes == 1 ? 256 : 100))
                                     : (int64_t)(unit * 19) - 9;
    if (a->kind == 'f' && a->bytes == 8) ((double *)block)[i] = real;
    else if (a->kind == 'f') ((float *)block)[i] = (float)real;
    else if (a->bytes == 8) ((int64_t *)block)[i] = whole;
    else if (a->bytes == 4) ((int32_t *)block)[i] = (int32_t)whole;
    else if (a->bytes == 2) ((int16_t *)block)[i] = (int16_t)whole;
    else ((int8_t *)block)[i] = (int8_t)whole;
  }
}

/* Each array gets a block of exactly its size. A guest lies in the block of its host. */
static struct memory allocate(const struct call *call) {
  struct memory memory = {0};
  for (long i = 0; i < call->array_count; i++) {
    const struct array *a = &call->arrays[i];
    long owner = a->host < 0 ? i : a->host, end = a->count + (owner == i ? 0 : a->offset);
    if (end > memory.count[owner]) memory.count[owner] = end;
  }
  for (long i = 0; i < call->array_count; i++) {
    memory.block[i] = malloc(memory.count[i] * call->arrays[i].bytes);
    fill(&call->arrays[i], memory.block[i], memory.count[i], 977 * i + 1);
  }
  for (long i = 0; i < call->array_count; i++) {
    const struct array *a = &call->arrays[i];
    char *start = a->host < 0 || a->host == i ? memory.block[i] : memory.block[a->host] + a->offset * a->bytes;
    memory.arguments[i] = start;
    if (a->depth == 0) continue;
    long count = 1;
    for (long level = 0; level < a->depth; level++) count *= a->tables[level];
    /* From the rows outwards, each level of pointers lies in one block. */
    for (long level = a->depth - 1, step = a->count / count * a->bytes; level >= 0; level--) {
      char **rows = malloc(count * sizeof *rows);
      for (long r = 0; r < count; r++) rows[r] = (char *)memory.arguments[i] + r * step;
      if (a->host == i && level == a->offset % a->depth) rows[count - 1] = rows[a->offset % count];
      memory.arguments[i] = rows;
      step = a->tables[level] * sizeof *rows;
      count /= a->tables[level];
    }
  }
  return memory;
}

static double real_at(const struct array *a, const char *block, long i) {
  return a->bytes == 8 ? ((const double *)block)[i] : ((const float *)block)[i];
}

/* The first cell that differs, or -1. NaNs are all alike. `loose` allows what reordering a sum can change. */
static long first_difference(const struct array *a, const char *x, const char *y, long count, int loose, int *finite) {
  double largest = 1;
  for (long i = 0; a->kind == 'f' && i < count; i++) {
    double size = fabs(real_at(a, x, i));
    if (size > largest) largest = size;
    if (!isfinite(size)) *finite = 0;
  }
  if (memcmp(x, y, count * a->bytes) == 0) return -1;
  for (long i = 0; i < count; i++) {
    if (memcmp(x + i * a->bytes, y + i * a->bytes, a->bytes) == 0) continue;
    if (a->kind != 'f') return i;
    double expected = real_at(a, x, i), actual = real_at(a, y, i);
    if (isnan(expected) && isnan(actual)) continue;
    if (!loose || (*finite && !(fabs(expected - actual) <= largest * (a->bytes == 8 ? 1e-4 : 3e-3)))) return i;
  }
  return -1;
}

static void run_call(long program, long index, const struct call *call, int loose) {
  struct memory memory[2] = {allocate(call), allocate(call)};
  long steps[2];
  omp_set_num_threads((int)call->threads);
  for (int optimized = 0; optimized < 2; optimized++) {
    printf("@run %ld %s\n", index, optimized ? "optimized" : "original");
    source_steps = counted_calls = 0;
    callers[program](optimized, memory[optimized].arguments, call->values);
    steps[optimized] = source_steps;
  }
  int finite = 1;
  for (long i = 0; i < call->array_count; i++) {
    const struct array *a = &call->arrays[i];
    long at = first_difference(a, memory[0].block[i], memory[1].block[i], memory[0].count[i], loose, &finite);
    if (at < 0) continue;
    printf("@differs %s, cell %ld", a->name, at);
    if (a->kind == 'f') printf(": %.17g became %.17g", real_at(a, memory[0].block[i], at), real_at(a, memory[1].block[i], at));
    printf("\n");
    _exit(1);
  }
  printf("@agrees %ld %ld %d\n", steps[0], steps[1], finite);
}

int main(void) {
  static struct call calls[MOST_CALLS];
  setvbuf(stdout, NULL, _IONBF, 0);
  dup2(STDOUT_FILENO, STDERR_FILENO);
  long loose = read_number(), program_count = read_number();
  for (long program = 0; program < program_count; program++) {
    long call_count = read_number();
    for (long index = 0; index < call_count; index++) read_call(&calls[index]);
    printf("@program\n");
    pid_t child = fork();
    if (child == 0) {
      alarm(SECONDS);
      for (long index = 0; index < call_count; index++) run_call(program, index, &calls[index], (int)loose);
      _exit(0);
    }
    int status;
    if (child < 0 || waitpid(child, &status, 0) < 0) return 2;
    if (WIFSIGNALED(status)) printf("ended by: %s\n", strsignal(WTERMSIG(status)));
  }
}
