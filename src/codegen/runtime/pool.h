/*
 * A pool of POSIX threads, in which work is claimed and never assigned.
 *
 * One caller at a time owns the pool; any other does its work alone. For each phase the owner deals the parts into one
 * block for each thread, and opens the gate. A thread claims tasks from the front of its own block, which keeps its
 * data in its cache from phase to phase, and then from the back of the others'. The owner works too. When nothing is
 * left it closes the gate, and waits only for those that are inside. So a worker that is asleep, waits for a processor,
 * could not be created or was lost in a fork holds up nothing.
 *
 * Only a worker that loses its processor in the middle of a task does, and on Linux the owner then lends it its own.
 *
 * A signal handler may take the owner out of a phase, by fork, exit or siglongjmp. The workers then leave first.
 */
#pragma once
#include "fp-mode.h"
#include "posix.h"
#include "processors.h"
#include "task.h"

/* The gate counts the workers inside in its low bits, and the phases in its high half. */
enum { most_threads = 4096, gate_inside = 0x3fff, gate_stop = 0x4000, gate_open = 0x8000, gate_phase = 0x10000 };
/* In microseconds: how long a waiting thread keeps its processor and stays awake, and the owner trusts what it knows and sleeps. */
enum { hold_time = 50, spin_time = 1000, review_time = 10000, nap_time = 50000 };

typedef struct {
  unsigned sleepers;
  posix_object mutex, wakeup;
} __attribute__((__aligned__(64))) pool_event;

/* The block holds the first part that is left in its high half, and the end in its low half. */
typedef struct {
  unsigned block, is_inside;
  long long seen_running;
  thread_handle handle;
  char own_cache_lines[112 - sizeof(thread_handle)];
} pool_member;

typedef struct {
  void (*work)(void *, const void *);
  void *data;
  int parts, size, policy;
  unsigned mode;
} pool_phase;

static __attribute__((__unused__)) struct {
  unsigned gate __attribute__((__aligned__(64))), flags;
  int turn, error, is_abandoned;
  pool_phase phase;
  pool_member *members;
  pool_event opened, emptied;
  /* The rest is the owner's. */
  int is_owned, workers, capacity, tried, process, is_passive, watches_forks, watches_exit, guest, wants_turn;
  thread_handle leader;
  long long reviewed;
#ifdef __linux__
  processor_mask mask;
#endif
} pool;

local void spin_hint(void) {
#if defined __x86_64__ || defined __i386__
  __asm__ __volatile__("pause");
#elif defined __aarch64__
  __asm__ __volatile__("isb");
#endif
}

#if defined __linux__ && !defined __ANDROID__
int pthread_getcpuclockid(thread_handle, int *) imported("pthread_getcpuclockid");
int sched_getcpu(void) imported("sched_getcpu");
int pthread_setaffinity_np(thread_handle, __SIZE_TYPE__, const void *) imported("pthread_setaffinity_np");

/*
 * Gives the workers the owner's mask. Linux may queue a new or woken thread behind the owner though another processor is
 * idle, and take milliseconds to part them. So such workers first get the mask without the owner's processor.
 */
local void place_workers(int are_fresh) {
  const int error = *errno_location();
  const processor_mask mask = mask_of(0);
  const int here = sched_getcpu();
  *errno_location() = error;
  const int moves = are_fresh && !pool.is_passive && here >= 0 && here < 4096;
  const int differs = __builtin_memcmp(&mask, &pool.mask, sizeof mask) != 0;
  processor_mask others = pool.mask = mask;
  if (moves) others.words[here / mask_bits] &= ~(1ul << here % mask_bits);
  for (int thread = 1; thread <= pool.workers && (moves || differs); thread++) {
    if (moves) pthread_setaffinity_np(pool.members[thread].handle, sizeof mask, &others);
    pthread_setaffinity_np(pool.members[thread].handle, sizeof mask, &mask);
  }
}

/* Moves a worker that has a task, but whose clock has stood still since the last look, onto the owner's processor. */
local void lend_processor(void) {
  if (pool.guest && __atomic_load_n(&pool.members[pool.guest].is_inside, __ATOMIC_RELAXED)) return;
  for (int thread = 1, clock, here; thread <= pool.workers; thread++) {
    pool_member *const member = &pool.members[thread];
    posix_time used = {0, 0, {0, 0}};
    if (!__atomic_load_n(&member->is_inside, __ATOMIC_RELAXED)) continue;
    if (pthread_getcpuclockid(member->handle, &clock) != 0 || clock_gettime(clock, &used) != 0) continue;
    const long long before = member->seen_running;
    member->seen_running = used.seconds * 1000000000ll + used.nanoseconds;
    if (member->seen_running != before || (here = sched_getcpu()) < 0 || here >= 4096) continue;
    processor_mask own = {{0}};
    own.words[here / mask_bits] = 1ul << here % mask_bits;
    pthread_setaffinity_np(member->handle, sizeof own, &own);
    pool.guest = thread;
    pthread_setaffinity_np(member->handle, sizeof own, &pool.mask);
    return;
  }
}
#else
local void lend_processor(void) {}
local void place_workers(int are_fresh) { (void)are_fresh; }
#endif

/* Gives the gate once its bits in `mask` differ from those of `old`, or after a second; the owner much sooner. */
local unsigned await_gate(pool_event *event, unsigned mask, unsigned old) {
  unsigned gate;
  for (long long since = 0, now; !__atomic_load_n(&pool.is_passive, __ATOMIC_RELAXED);) {
    for (int spins = 0; spins < 256; spins++, spin_hint())
      if (((gate = __atomic_load_n(&pool.gate, __ATOMIC_ACQUIRE)) ^ old) & mask) return gate;
    now = microseconds();
    if (since == 0) since = now;
    if (has_passed(since, now, spin_time)) break;
    if (event == &pool.emptied && now != since) lend_processor();
    if (has_passed(since, now, hold_time) || (event == &pool.emptied && pool.guest)) sched_yield();
  }
  const thread_state state = save_thread_state();
  posix_time deadline = {0, 0, {0, 0}};
  posix_object signals;
  clock_gettime(0, &deadline);
  /* No handler may find the owner with the mutex, so its signals wait for the end of a short sleep. */
  if (event == &pool.emptied) block_signals(&signals), deadline.nanoseconds += nap_time * 1000l;
  else deadline.seconds++;
  if (deadline.nanoseconds >= 1000000000l) deadline.seconds++, deadline.nanoseconds -= 1000000000l;
  pthread_mutex_lock(&event->mutex);
  __atomic_add_fetch(&event->sleepers, 1u, __ATOMIC_SEQ_CST);
  while (!(((gate = __atomic_load_n(&pool.gate, __ATOMIC_SEQ_CST)) ^ old) & mask))
    if (pthread_cond_timedwait(&event->wakeup, &event->mutex, &deadline) != 0) break;
  __atomic_sub_fetch(&event->sleepers, 1u, __ATOMIC_SEQ_CST);
  pthread_mutex_unlock(&event->mutex);
  restore_thread_state(state);
  if (event == &pool.emptied) restore_signals(&signals);
  return gate;
}

local int has_sleepers(pool_event *event) { return __atomic_load_n(&event->sleepers, __ATOMIC_SEQ_CST) > 0; }

/* Follows a change of the gate. */
local void wake(pool_event *event) {
  if (!has_sleepers(event)) return;
  pthread_mutex_lock(&event->mutex);
  pthread_mutex_unlock(&event->mutex);
  pthread_cond_broadcast(&event->wakeup);
}

/* The turn is the first part that may enter where they are ordered. Elsewhere it is a lock, and free at 0. */
local void take_turn(const void *argument, int enters) {
  const task *const self = (const task *)argument;
  const int is_ordered = pool.phase.policy == ordered_parts;
  if (!enters) __atomic_store_n(&pool.turn, is_ordered ? self->to : 0, __ATOMIC_RELEASE);
  if (self->thread == 0) __atomic_store_n(&pool.wants_turn, enters, __ATOMIC_RELAXED);
  for (int spins = 0, wanted; enters && !__atomic_load_n(&pool.is_abandoned, __ATOMIC_RELAXED); spins = (spins + 1) % 256) {
    wanted = is_ordered ? self->from : 0;
    if (__atomic_compare_exchange_n(&pool.turn, &wanted, -1, 0, __ATOMIC_ACQUIRE, __ATOMIC_RELAXED)) return;
    if (spins == 255) sched_yield();
    else spin_hint();
  }
}

/* Tasks shrink as a block empties, so that the threads end together. */
local int task_size(const pool_phase *phase, int left) {
  const int least = phase->parts / phase->size / 8;
  if (phase->policy == even_parts) return left <= least ? left : (left + 1) / 2;
  return phase->policy == uneven_parts ? (left + 7) / 8 : phase->policy == block_parts ? left : 1;
}

local void claim_tasks(const pool_phase *phase, pool_member *members, int thread) {
  for (int distance = 0; distance < phase->size; distance++) {
    unsigned *const block = &members[(thread + distance) % phase->size].block;
    const int from_front = distance == 0 || phase->policy == ordered_parts;
    for (unsigned old = __atomic_load_n(block, __ATOMIC_RELAXED); old >> 16 < (old & 0xffffu);) {
      const int first = (int)(old >> 16), end = (int)(old & 0xffffu), size = task_size(phase, end - first);
      const unsigned rest = from_front ? old + ((unsigned)size << 16) : old - (unsigned)size;
      const task self = {from_front ? first : end - size, from_front ? first + size : end, phase->parts, thread, take_turn};
      if (!__atomic_compare_exchange_n(block, &old, rest, 1, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) continue;
      phase->work(phase->data, &self);
      old = rest;
    }
  }
}

local int acquire_pool(void) {
  return !__atomic_load_n(&pool.is_owned, __ATOMIC_RELAXED) && !__atomic_exchange_n(&pool.is_owned, 1, __ATOMIC_ACQUIRE);
}

local void release_pool(void) { __atomic_store_n(&pool.is_owned, 0, __ATOMIC_RELEASE); }

local void stop_workers(void) {
  __atomic_or_fetch(&pool.gate, (unsigned)gate_stop, __ATOMIC_SEQ_CST);
  wake(&pool.opened);
}

local void assist(int thread) {
  const pool_phase phase = pool.phase;
  if (thread >= phase.size) return;
  if (fp_mode() != phase.mode || (fp_flags() & ~__atomic_load_n(&pool.flags, __ATOMIC_RELAXED))) fp_set(phase.mode, 0);
  __atomic_store_n(&pool.members[thread].is_inside, 1u, __ATOMIC_RELAXED);
  *errno_location() = 0;
  claim_tasks(&phase, pool.members, thread);
  if (*errno_location()) __atomic_store_n(&pool.error, *errno_location(), __ATOMIC_RELAXED);
  __atomic_store_n(&pool.members[thread].is_inside, 0u, __ATOMIC_RELAXED);
  const unsigned flags = fp_flags();
  if (flags & ~__atomic_load_n(&pool.flags, __ATOMIC_RELAXED)) __atomic_or_fetch(&pool.flags, flags, __ATOMIC_RELAXED);
}

/* After a second without work all workers end, so they never keep a process alive. */
local void *run_worker(void *thread) {
  const unsigned news = ~(unsigned)(gate_inside | gate_open);
  for (unsigned seen = 0, gate; !((gate = await_gate(&pool.opened, news, seen)) & gate_stop); seen = gate & ~(unsigned)gate_stop) {
    if (!((gate ^ seen) & news)) {
      if (acquire_pool()) stop_workers(), release_pool();
      continue;
    }
    while ((gate & gate_open) && !__atomic_compare_exchange_n(&pool.gate, &gate, gate + 1, 1, __ATOMIC_ACQUIRE, __ATOMIC_RELAXED)) {}
    if (!(gate & gate_open)) continue;
    assist((int)(thread_handle)thread);
    if (!(__atomic_sub_fetch(&pool.gate, 1u, __ATOMIC_SEQ_CST) & (gate_open | gate_inside))) wake(&pool.emptied);
  }
  return 0;
}

/* The child of a fork has none of the workers, and its locks may be held. */
local void forget_workers(void) {
  pool.gate = pool.opened.sleepers = pool.emptied.sleepers = 0;
  pool.workers = pool.capacity = pool.tried = pool.process = pool.guest = 0;
  pool.members = 0;
}

/* Whether a signal handler has interrupted this thread's own phase. */
local int is_leading(void) { return __atomic_load_n(&pool.leader, __ATOMIC_RELAXED) == pthread_self(); }

local void release_phase(void) { __atomic_store_n(&pool.leader, 0u, __ATOMIC_RELAXED), release_pool(); }

local void empty_gate(void) {
  while (__atomic_and_fetch(&pool.gate, ~(unsigned)gate_open, __ATOMIC_SEQ_CST) & gate_inside) sched_yield();
}

/* The owner will not come back to its phase, and its data may go. */
local void abandon_phase(void *unused) {
  if ((void)unused, !is_leading()) return;
  for (int thread = 0; thread < pool.phase.size; thread++) __atomic_store_n(&pool.members[thread].block, 0u, __ATOMIC_RELAXED);
  __atomic_store_n(&pool.is_abandoned, 1, __ATOMIC_RELAXED);
  empty_gate();
  pool.is_abandoned = pool.wants_turn = 0;
  release_phase();
}

local void after_fork(void) {
  if (is_leading()) pool.gate = pool.opened.sleepers = 0, pool.reviewed = 0, pool.process = -1;
  else forget_workers(), release_phase();
}

/* For the owner. A fork need not run our handlers. */
local void join_workers(void) {
  if (pool.process != getpid()) forget_workers();
  if (!pool.members) return;
  const thread_state state = save_thread_state();
  stop_workers();
  for (; pool.workers > 0; pool.workers--) pthread_join(pool.members[pool.workers].handle, 0);
  __builtin_free(pool.members);
  pool.gate = 0, pool.members = 0, pool.capacity = pool.tried = 0;
  restore_thread_state(state);
}

/* A program without threads of its own then forks as such. A handler's child needs the tasks that workers have begun. */
local void before_fork(void) {
  if (acquire_pool()) join_workers(), release_pool();
  else if (is_leading() && pool.phase.policy != ordered_parts && !pool.wants_turn) empty_gate();
}

/* No worker may outlive its code. The pool stays owned, so later calls run alone. */
local void close_pool(void) {
  abandon_phase(0);
  if (acquire_pool()) join_workers();
}

/* Small stacks leave the address space to the program. One with much thread-local data needs the usual size. */
local int start_worker(int thread) {
  thread_handle *const handle = &pool.members[thread].handle;
  pool.members[thread].is_inside = 0, pool.members[thread].seen_running = -1;
  void *const argument = (void *)(thread_handle)thread;
  posix_object attributes;
  if (pthread_attr_init(&attributes) != 0) return 0;
  pthread_attr_setstacksize(&attributes, 1 << 20);
  const int error = pthread_create(handle, &attributes, run_worker, argument), is_too_small = error == 22;
  pthread_attr_destroy(&attributes);
  return error == 0 || (is_too_small && pthread_create(handle, 0, run_worker, argument) == 0);
}

local void start_workers(int size) {
  posix_object signals;
  if (!pool.watches_forks) pool.watches_forks = !pthread_atfork(before_fork, 0, after_fork);
  /* It runs before the exit handlers that the program has by now, which may free its arrays. */
  if (!pool.watches_exit) pool.watches_exit = !at_exit(abandon_phase, 0, &this_library);
  if (pool.process == 0) {
    const char *const policy = getenv("OMP_WAIT_POLICY");
    if (pthread_mutex_init(&pool.opened.mutex, 0) || pthread_cond_init(&pool.opened.wakeup, 0)) return;
    if (pthread_mutex_init(&pool.emptied.mutex, 0) || pthread_cond_init(&pool.emptied.wakeup, 0)) return;
    pool.is_passive = policy && (*policy | 32) == 'p', pool.process = getpid();
  }
  if (pool.capacity < size) {
    void *const members = __builtin_realloc(pool.members, (unsigned)size * sizeof(pool_member));
    if (!members) return;
    pool.members = (pool_member *)members, pool.capacity = size;
  }
  block_signals(&signals);
  while (pool.workers + 1 < size && start_worker(pool.workers + 1)) pool.workers++;
  restore_signals(&signals);
}

/* Starts the workers that are missing, as far as it can. Tells whether any is new. */
local int review_workers(int size) {
  const thread_state state = save_thread_state();
  if (pool.process != getpid() || (__atomic_load_n(&pool.gate, __ATOMIC_RELAXED) & gate_stop)) join_workers();
  const int before = pool.workers;
  if (before + 1 < size) start_workers(size);
  pool.tried = size;
  restore_thread_state(state);
  return pool.workers > before;
}

/* Whether it ran the phase. */
local int run_phase(pool_phase *phase) {
  if (fp_stays_with_caller(phase->mode) || !acquire_pool()) return 0;
  const long long now = microseconds();
  const int are_asleep = has_sleepers(&pool.opened) || (__atomic_load_n(&pool.gate, __ATOMIC_RELAXED) & gate_stop);
  const int reviews = are_asleep || pool.tried < phase->size || has_passed(pool.reviewed, now, review_time);
  const int are_new = reviews && review_workers(phase->size);
  if (reviews) pool.reviewed = now;
  if (pool.workers == 0) return release_pool(), 0;
  if (phase->size > pool.workers + 1) phase->size = pool.workers + 1;

  const int owners = phase->policy == ordered_parts ? 1 : phase->size;
  for (int thread = 0, first = 0; thread < phase->size; thread++) {
    const int end = thread < owners ? ((thread + 1) * phase->parts + owners - 1) / owners : first;
    __atomic_store_n(&pool.members[thread].block, (unsigned)first << 16 | (unsigned)end, __ATOMIC_RELAXED);
    first = end;
  }
  pool.phase = *phase, pool.turn = pool.error = 0, pool.flags = fp_flags();
  posix_object cleanup;
  if (unwinds_jumps) push_cleanup(&cleanup, abandon_phase, 0);
  __atomic_store_n(&pool.leader, pthread_self(), __ATOMIC_RELAXED);
  const unsigned phases = __atomic_load_n(&pool.gate, __ATOMIC_RELAXED) / gate_phase % 0xffffu + 1;
  __atomic_store_n(&pool.gate, phases * gate_phase | gate_open, __ATOMIC_SEQ_CST);
  wake(&pool.opened);
  if (reviews) place_workers(are_asleep || are_new);

  claim_tasks(phase, pool.members, 0);
  unsigned gate = __atomic_and_fetch(&pool.gate, ~(unsigned)gate_open, __ATOMIC_SEQ_CST);
  while (gate & gate_inside) gate = await_gate(&pool.emptied, gate_inside, gate);
  if (pool.guest) place_workers(1), pool.guest = 0;
  fp_raise(pool.flags);
  if (pool.error) *errno_location() = pool.error;
  release_phase();
  if (unwinds_jumps) pop_cleanup(&cleanup, 0);
  return 1;
}
