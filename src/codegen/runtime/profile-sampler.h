/*
 * A thread that looks, about once a millisecond, which nest each of the program's threads is in.
 *
 * A clock at each entry and exit would take longer than a short nest does. So a nest only stores its slot's address,
 * and the sampler books the time since its last look to the slots that it finds. The innermost nest gets it all, also
 * across calls and in a recursion. Time in which the whole process waits does not count, and threads that run at once
 * divide it.
 */
#pragma once
#include "profile-run.h"

enum { most_units = 4096, most_landings = 61, sizes_kept = 12, row_head = 3 };
/*
 * What a thread notes: its innermost nest, the innermost that starts an OpenMP team, those around it that would take it
 * in if they were optimized, and the innermost at each `setjmp`.
 */
enum { own_place, team_place, first_outer_place, first_landing = first_outer_place + 3, places = first_landing + most_landings };

typedef struct watched_thread {
  /* The thread's end makes this other than zero. */
  posix_object ended;
  run_word *volatile nests[places];
  struct watched_thread *next;
  int clock, is_worker;
  long long seen, used;
  run_word *found;
  run_word *slots[most_units];
} watched_thread;

struct watched_process;

/* A translation unit. */
typedef struct watched_unit {
  int is_tried, number;
  struct watched_process *process;
  struct watched_unit *next;
  void *(*sampler)(void *);
} watched_unit;

typedef struct watched_process {
  posix_object mutex, wakeup;
  int id, stops, is_sampling, unit_count;
  unsigned key;
  /* The second holds the mutex while it calls the C library. */
  thread_handle sampler, attacher;
  /* The one whose code the sampler runs, until it has been joined. */
  watched_unit *host;
  /* Those that are loaded, the oldest first. */
  watched_unit *units;
  watched_thread *threads;
  run_word *outside;
  long long seen_wall, seen_used;
  unsigned long long random;
  run_file file;
  long long builds[most_units];
} watched_process;

enum { wall_clock = 0, steady_clock = 1, process_clock = 2, own_clock = 3 };

run_function long long nanoseconds_on(int clock) {
  posix_time now = {0, 0, {0, 0}};
  clock_gettime(clock, &now);
  return now.seconds * 1000000000ll + now.nanoseconds;
}

run_function long long random_below(watched_process *process, long long limit) {
  process->random ^= process->random << 13;
  process->random ^= process->random >> 7;
  process->random ^= process->random << 17;
  return (long long)(process->random % (unsigned long long)limit);
}

/*
 * Sizes that have no row yet compete for the lightest, and the winner takes the time of both. So each keeps its time on
 * average, and the heavy ones keep their rows: Ting, "Data sketches for disaggregated subset sum", 2018.
 */
run_function void book_time(watched_process *process, run_word *slot, long long time, int is_inner) {
  const int outcomes = (int)(slot[0] >> 8), count = (int)(slot[0] & 255), width = row_head + count;
  run_word *const first_row = slot + (1 + outcomes) * width, *lightest = first_row;
  long long sizes[255];
  slot[(1 + slot[1]) * width + 1 + is_inner] += time;
  if (count == 0) return;
  for (int at = 0; at < count; at++) sizes[at] = slot[row_head + at];
  for (run_word *row = first_row; row < first_row + sizes_kept * width; row += width) {
    int same = 0;
    while (same < count && row[row_head + same] == sizes[same]) same++;
    if (same == count && row[0] > 0) {
      row[0]++;
      row[1] += time;
      return;
    }
    if (row[1] < lightest[1]) lightest = row;
  }
  lightest[1] += time;
  if (random_below(process, lightest[1]) >= time) return;
  lightest[0] = 1;
  for (int at = 0; at < count; at++) lightest[row_head + at] = sizes[at];
}

/* Gives the number of threads that are left. OpenMP's workers serve the nest that started their team, or else idle. */
run_function int take_sample(watched_process *process) {
  run_word *team = 0;
  long long total = 0;
  int alive = 0;
  for (watched_thread *thread = process->threads; thread; thread = thread->next) {
    thread->found = thread->nests[own_place];
    if (!thread->ended.words[0] && thread->nests[team_place]) team = thread->nests[team_place];
  }
  for (watched_thread *thread = process->threads; thread; thread = thread->next) {
    thread->used = 0;
    if (thread->ended.words[0]) continue;
    alive++;
    const long long now = nanoseconds_on(thread->clock);
    if (!thread->found && thread->is_worker) thread->found = team;
    if (now > thread->seen && (thread->found || !thread->is_worker)) total += thread->used = now - thread->seen;
    thread->seen = now;
  }
  const long long wall = nanoseconds_on(steady_clock), own = nanoseconds_on(own_clock);
  const long long used = nanoseconds_on(process_clock) - own;
  const long long passed = wall - process->seen_wall, spent = used - process->seen_used;
  const long long time = spent < 0 ? 0 : spent < passed ? spent : passed;
  long long left = time;
  process->seen_wall = wall;
  process->seen_used = used;
  for (watched_thread *thread = process->threads; thread; thread = thread->next) {
    const long long part = thread->used > 0 ? time * (thread->used * 1024 / total) / 1024 : 0;
    if (!thread->found || part == 0) continue;
    book_time(process, thread->found, part, 0);
    for (int place = first_outer_place; place < first_landing; place++) {
      run_word *const outer = thread->nests[place];
      if (outer && outer != thread->found) book_time(process, outer, part, 1);
    }
    left -= part;
  }
  *process->outside += left;
  return alive;
}

/* It looks more often early in a run, and never at a fixed rate. It ends with the last thread, as the process must. */
run_function void *run_sampler(void *given) {
  watched_process *const process = (watched_process *)given;
  const long long start = nanoseconds_on(steady_clock);
  pthread_mutex_lock(&process->mutex);
  for (int alive = 1; alive > 0 && !process->stops; alive = take_sample(process)) {
    const long long early = 100000 + (process->seen_wall - start) / 64, usual = 1000000 + 20000ll * alive;
    const long long period = early < 100000 ? 100000 : early < usual ? early : usual;
    const long long until = nanoseconds_on(wall_clock) + period / 2 + random_below(process, period);
    const posix_time deadline = {(long)(until / 1000000000), (long)(until % 1000000000), {0, 0}};
    pthread_cond_timedwait(&process->wakeup, &process->mutex, &deadline);
  }
  process->is_sampling = 0;
  pthread_mutex_unlock(&process->mutex);
  return 0;
}

/* With the mutex held and signals blocked. */
run_function void start_sampler(watched_process *process) {
  const long long no_source[2] = {0, 0};
  if (process->is_sampling || process->stops || !process->units) return;
  if (process->host) pthread_join(process->sampler, 0);
  process->host = 0;
  if (!process->outside && !(process->outside = run_append(&process->file, run_outside, no_source, 1))) return;
  process->seen_wall = nanoseconds_on(steady_clock);
  process->seen_used = nanoseconds_on(process_clock);
  process->random = (unsigned long long)process->seen_wall | 1;
  if (pthread_create(&process->sampler, 0, process->units->sampler, process) != 0) return;
  process->is_sampling = 1;
  process->host = process->units;
}

/* With the mutex held, which it gives up meanwhile. */
run_function void stop_sampler(watched_process *process) {
  process->stops = 1;
  pthread_cond_broadcast(&process->wakeup);
  pthread_mutex_unlock(&process->mutex);
  pthread_join(process->sampler, 0);
  pthread_mutex_lock(&process->mutex);
  process->stops = 0;
  process->host = 0;
}
