/*
 * Probes, which count the calls of a nest and show the sampler where a thread is.
 *
 * Each thread has its own slot for each nest, in the run's file, so a probe is a few plain loads and stores. All units
 * of a process share one file and one sampler. They find each other by a mark in the first values of their thread-local
 * variables, which also works for a library that is opened later by a program that exports nothing.
 */
#pragma once
#include "profile-sampler.h"

/* The generated code sets these: where runs go, the unit's key and build, and the first word of each slot. */
#ifndef LOOPWRIGHT_RUNS
#define LOOPWRIGHT_RUNS "."
#define LOOPWRIGHT_SOURCE 0, 0
#define LOOPWRIGHT_SHAPES 256
#define LOOPWRIGHT_WORDS 6
#endif

int pthread_key_create(unsigned *, int (*)(void *)) imported("pthread_key_create");
int pthread_key_delete(unsigned) imported("pthread_key_delete");
void *pthread_getspecific(unsigned) imported("pthread_getspecific");
int pthread_setspecific(unsigned, const void *) imported("pthread_setspecific");
int clock_of_thread(thread_handle, int *) imported("pthread_getcpuclockid");
optional(int, number_in_team, (void), "omp_get_thread_num");

typedef struct {
  __UINTPTR_TYPE__ base;
  const char *name;
  const __UINTPTR_TYPE__ *segments;
  unsigned short segment_count;
} loaded_module;
int for_each_module(int (*)(loaded_module *, __SIZE_TYPE__, void *), void *) imported("dl_iterate_phdr");

typedef struct {
  long long mark;
  watched_unit *unit;
  run_word *slots;
  /* Null until the thread has slots. */
  run_word *volatile *nests;
} probe_state;

static const long long this_source[2] = {LOOPWRIGHT_SOURCE};
static watched_unit this_unit = {0, 0, 0, 0, run_sampler};
static __thread __attribute__((__used__)) probe_state probes = {~run_magic, &this_unit, 0, 0};
/* Where nothing can be recorded, the probes write here. */
static run_word spare_slots[LOOPWRIGHT_WORDS], *volatile spare_nests[places];

run_function int find_process(loaded_module *module, __SIZE_TYPE__ size, void *found) {
  const int words = sizeof(void *) == 8 ? 7 : 8, thread_local_segment = 7;
  (void)size;
  for (int at = 0; at < module->segment_count; at++) {
    const __UINTPTR_TYPE__ *const segment = module->segments + at * words, start = module->base + segment[2];
    unsigned kind;
    __builtin_memcpy(&kind, segment, sizeof kind);
    if (kind != (unsigned)thread_local_segment) continue;
    for (__UINTPTR_TYPE__ place = start; place + sizeof(probe_state) <= start + segment[4]; place++) {
      probe_state state;
      if (place % __alignof__(probe_state) != 0) continue;
      __builtin_memcpy(&state, (const void *)place, sizeof state);
      if (state.mark == ~run_magic && state.unit->process) return *(watched_process **)found = state.unit->process, 1;
    }
  }
  return 0;
}

run_function void reset_process(watched_process *process) {
  pthread_mutex_init(&process->mutex, 0);
  pthread_cond_init(&process->wakeup, 0);
  process->id = getpid();
  process->is_sampling = process->stops = 0;
  process->host = 0;
  process->outside = 0;
  process->attacher = 0;
}

/* A thread's end is noted by a function of the C library, which outlives any library of the program's. */
run_function watched_process *create_process(void) {
  watched_process *const process = (watched_process *)run_map(sizeof *process, -1);
  if (!process) return 0;
  if (pthread_key_create(&process->key, sigfillset) == 0) {
    if (run_create(&process->file, LOOPWRIGHT_RUNS)) return reset_process(process), process;
    pthread_key_delete(process->key);
  }
  run_munmap(process, sizeof *process);
  return 0;
}

run_function void start_watching(watched_thread *thread) {
  clock_of_thread(pthread_self(), &thread->clock);
  thread->seen = nanoseconds_on(own_clock);
}

/* With the mutex held. A new thread takes over the slots of one that has ended. */
run_function watched_thread *this_thread(watched_process *process) {
  watched_thread *thread = (watched_thread *)pthread_getspecific(process->key);
  if (thread) return thread;
  for (thread = process->threads; thread && !thread->ended.words[0];) thread = thread->next;
  if (!thread) {
    if (!(thread = (watched_thread *)run_map(sizeof *thread, -1))) return 0;
    thread->next = process->threads;
    process->threads = thread;
  }
  thread->ended.words[0] = pthread_setspecific(process->key, thread);
  for (int place = 0; place < first_landing; place++) thread->nests[place] = 0;
  thread->is_worker = number_in_team && number_in_team() > 0;
  start_watching(thread);
  return thread;
}

/* The slots stay the parent's. The child gets its own, and a sampler, when it first enters a nest. */
run_function void forget_parent(void) {
  watched_process *const process = this_unit.process;
  probes.nests = 0;
  if (!process || process->id == getpid()) return;
  reset_process(process);
  for (watched_thread *thread = process->threads; thread; thread = thread->next) {
    for (int at = 0; at < process->unit_count; at++) thread->slots[at] = 0;
    if (thread == pthread_getspecific(process->key)) start_watching(thread);
    else thread->ended.words[0] = 1;
  }
}

/* A library that is opened again gets its old number, and so its old slots. */
run_function void join_process(void) {
  watched_process *process = 0;
  for_each_module(find_process, &process);
  if (process && process->attacher == pthread_self()) return;
  this_unit.is_tried = 1;
  if (!process && !(process = create_process())) return;
  pthread_mutex_lock(&process->mutex);
  int number = 0;
  while (number < process->unit_count && process->builds[number] != this_source[1]) number++;
  if (number < most_units && pthread_atfork(0, 0, forget_parent) == 0) {
    if (number == process->unit_count) {
      process->builds[process->unit_count++] = this_source[1];
      run_append(&process->file, run_loaded, this_source, 0);
      run_show_in(&process->file, LOOPWRIGHT_RUNS);
    }
    watched_unit **end = &process->units;
    while (*end) end = &(*end)->next;
    *end = &this_unit;
    this_unit.number = number;
    this_unit.process = process;
  }
  pthread_mutex_unlock(&process->mutex);
}

run_function run_word *create_slots(watched_process *process) {
  static const int shapes[] = {LOOPWRIGHT_SHAPES};
  run_word *const slots = run_append(&process->file, run_slots, this_source, LOOPWRIGHT_WORDS);
  const int *shape = shapes;
  for (run_word *slot = slots; slots && slot < slots + LOOPWRIGHT_WORDS; shape++) {
    const int count = *shape & 255;
    *slot = *shape;
    slot += (1 + (*shape >> 8) + (count > 0 ? sizes_kept : 0)) * (row_head + count);
  }
  return slots;
}

/* The C library may call the program's own allocator meanwhile, whose nests find the spare slots. */
run_function __attribute__((__noinline__)) void attach_thread(int wants_slots) {
  probes.slots = spare_slots;
  probes.nests = spare_nests;
  /* Before the unit's constructor, as in the resolver of an `ifunc`, the C library may not be linked yet. */
  if (wants_slots && !this_unit.is_tried) return;
  posix_object signals;
  const thread_state state = save_thread_state();
  block_signals(&signals);
  if (!this_unit.is_tried) join_process();
  watched_process *const process = this_unit.process;
  if (process && process->attacher != pthread_self()) {
    pthread_mutex_lock(&process->mutex);
    process->attacher = pthread_self();
    watched_thread *const thread = this_thread(process);
    run_word **const slots = thread && wants_slots ? &thread->slots[this_unit.number] : 0;
    start_sampler(process);
    if (slots && (*slots || (*slots = create_slots(process)))) {
      probes.slots = *slots;
      probes.nests = thread->nests;
    }
    process->attacher = 0;
    pthread_mutex_unlock(&process->mutex);
  }
  restore_signals(&signals);
  restore_thread_state(state);
}

run_function __attribute__((__constructor__(101))) void load_unit(void) {
  if (!this_unit.is_tried) attach_thread(0);
  probes.nests = 0;
}

/* This also runs at `exit`, where other threads may go on. So memory is released only where there never were any. */
run_function __attribute__((__destructor__(101))) void unload_unit(void) {
  watched_process *const process = this_unit.process;
  if (!process || process->id != getpid()) return;
  posix_object signals;
  const thread_state state = save_thread_state();
  block_signals(&signals);
  this_unit.process = 0;
  probes.nests = 0;
  pthread_mutex_lock(&process->mutex);
  watched_unit **link = &process->units;
  while (*link != &this_unit) link = &(*link)->next;
  *link = this_unit.next;
  if (process->host == &this_unit) stop_sampler(process);
  start_sampler(process);
  const watched_thread *const thread = process->threads;
  const int is_last = !process->units;
  const int is_alone = thread && !thread->next && thread == pthread_getspecific(process->key);
  pthread_mutex_unlock(&process->mutex);
  if (is_last) pthread_key_delete(process->key);
  if (is_last && is_alone) {
    run_munmap(process->threads, sizeof *thread);
    run_munmap(process->file.head, run_limit);
    run_munmap(process, sizeof *process);
  }
  restore_signals(&signals);
  restore_thread_state(state);
}

#define probe_function static __inline__ __attribute__((__unused__, __no_sanitize_thread__))

/* A variable of this type puts the outer nest back when its block is left. */
typedef struct {
  run_word *volatile *place, *outer;
} probe_watch;

probe_function void leave_nest(probe_watch *watch) { *watch->place = watch->outer; }

probe_function void need_slots(void) {
  if (__builtin_expect(!probes.nests, 0)) attach_thread(1);
}

probe_function probe_watch enter_nest(int slot, int place) {
  need_slots();
  const probe_watch watch = {probes.nests + place, probes.nests[place]};
  *watch.place = probes.slots + slot;
  return watch;
}

probe_function void note_size(int slot, int number, long long value) { probes.slots[slot + row_head + number] = value; }

probe_function void count_call(int slot, int size_count) { ((long long *)probes.slots)[slot + row_head + size_count]++; }

/* The outcome of a guard is 0, or the number of the test that failed. Test 1 stands for those that don't tell. */
probe_function int fails(int slot, int test) { return probes.slots[slot + 1] = test, 0; }

probe_function void falls_back(int slot) {
  if (probes.slots[slot + 1] == 0) fails(slot, 1);
}

probe_function void count_outcome(int slot, int size_count) {
  run_word *const own = probes.slots + slot, *const row = own + (1 + own[1]) * (row_head + size_count);
  if (__builtin_expect(row[0]++ == 0, 0))
    for (int at = 0; at < size_count; at++) row[row_head + at] = own[row_head + at];
}

/* `longjmp` runs no cleanup. So `setjmp` notes the nest that it stands in, and each of its returns puts that back. */
#define landing (first_landing + ((__UINTPTR_TYPE__)__builtin_frame_address(0) / 16 + __LINE__) % most_landings)
#define watching_jumps(call) land((need_slots(), probes.nests[landing] = probes.nests[own_place], call), landing)

probe_function int land(int value, __UINTPTR_TYPE__ at) {
  need_slots();
  probes.nests[own_place] = probes.nests[at];
  return value;
}
