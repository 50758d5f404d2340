/*
 * Threads: one pool for all files that hold this runtime.
 *
 * Each file carries a copy. Its two entries are weak symbols, of which the linker keeps one, and the pool is that
 * copy's own, so code and state are unloaded together. The entries' names end in the version of their protocol.
 * Unless `always_threads` is defined, -fopenmp switches threads on.
 */
#include "payoff.h"
#include "pool.h"

#if (defined _OPENMP || defined always_threads) && (defined __unix__ || defined __APPLE__)
int thrd_count(void) symbol("lw_thrd_count_v2");
void thrd_run(void (*)(void *, const void *), void *, int, long long, int) symbol("lw_thrd_run_v2");

/* This guard has no prefix: files with different prefixes can meet in one translation unit. */
#ifndef LOOPWRIGHT_THRD_V2
#define LOOPWRIGHT_THRD_V2

#if defined __ELF__ || !defined _OPENMP
optional(int, in_parallel, (void), "omp_in_parallel");
optional(int, max_threads, (void), "omp_get_max_threads");
optional(int, all_processors, (void), "omp_get_num_procs");
#define has_openmp (in_parallel && max_threads && all_processors)
#else
int in_parallel(void) imported("omp_in_parallel");
int max_threads(void) imported("omp_get_max_threads");
int all_processors(void) imported("omp_get_num_procs");
#define has_openmp 1
#endif

/* The most threads of a team that this thread starts. The environment and the processors are read once. */
shared int thrd_count(void) {
  static int usual, usual_for_openmp;
  int count = __atomic_load_n(&usual, __ATOMIC_ACQUIRE), earlier = 0;
  if (count == 0) {
    const thread_state state = save_thread_state();
    const int own = setting("LOOPWRIGHT_THREADS"), asked = setting("OMP_NUM_THREADS");
    const int for_openmp = own || !has_openmp ? 0 : asked ? asked : all_processors();
    count = own ? own : asked ? asked : processors();
    __atomic_store_n(&usual_for_openmp, for_openmp, __ATOMIC_RELAXED);
    if (!__atomic_compare_exchange_n(&usual, &earlier, count, 0, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE)) count = earlier;
    restore_thread_state(state);
  }
  if (has_openmp) {
    /* Where OpenMP's number is not its usual one, the program has called omp_set_num_threads. */
    const int for_openmp = __atomic_load_n(&usual_for_openmp, __ATOMIC_RELAXED), now = max_threads();
    if (in_parallel()) return 1;
    if (for_openmp != 0 && now != for_openmp) count = now;
  }
  return count < most_threads ? count : most_threads;
}

/* Runs the work on up to `threads` threads, where 0 means `thrd_count`. More parts than `trips` would be empty. */
shared void thrd_run(void (*work)(void *, const void *), void *data, int threads, long long trip_count, int policy) {
  const int most_parts = threads == 1 || trip_count < 1 ? 1 : policy == ordered_parts ? 64 : 0x8000;
  const int parts = trip_count < most_parts && trip_count > 0 ? (int)trip_count : most_parts;
  const int size = parts == 1 ? 1 : threads == 0 ? thrd_count() : has_openmp && in_parallel() ? 1 : threads;
  team_record *const record = size > 1 ? take_record((__UINTPTR_TYPE__)work, trip_count, size) : 0;
  const long long start = record ? microseconds() : 0;
  const int is_alone = size == 1 || (record && runs_alone(record));
  pool_phase phase = {work, data, parts, size, policy, is_alone ? 0 : fp_mode()};
  if (is_alone || !run_phase(&phase))
    for (int from = 0, step = policy == ordered_parts ? 1 : parts; from < parts; from += step) {
      const task self = {from, from + step, parts, 0, 0};
      work(data, &self);
    }
  if (record) note_phase(record, trip_count, microseconds() - start), give_back_record(record);
}

static __attribute__((__destructor__)) baseline void thrd_unload(void) { close_pool(); }
#endif

#else
static inline int thrd_count(void) { return 1; }

static inline void thrd_run(void (*work)(void *, const void *), void *data, int threads, long long trip_count, int policy) {
  const task whole = {0, 1, 1, 0, 0};
  (void)threads, (void)trip_count, (void)policy;
  work(data, &whole);
}
#endif
