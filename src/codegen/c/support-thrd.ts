/**
 * The `thrd` runtime: one pool of POSIX threads for the whole process.
 *
 * Each file carries a copy as weak symbols, of which the linker keeps one. Their names end in the version of the pool's
 * layout and protocol, so any change to either needs a new version. One caller at a time owns the pool; any other, such
 * as a thread of an outer team, runs its work alone. Threads wait on a word, first spinning and then asleep; they
 * hardly spin where they outnumber the processors.
 *
 * A kernel may queue a new or woken thread behind the one that started it, though another processor is idle, and take
 * milliseconds to part them. So the owner sends such workers away, where there is a processor for each.
 *
 * Uneven loops draw their trips from one counter that is never reset inside a team. All threads meet the same loops in
 * the same order, so each knows which tickets belong to its present loop, and none needs to wait for the others.
 */
import { POSIX, printImport } from "./support-posix.js";
import type { Definition } from "./support.js";

export const THRD_VERSION = "v1";
/** The size of a team lies in the low 16 bits of the word that starts it. */
const THRD_MAX_THREADS = 4096;

const WORK = "void (*)(void *, void *)";

const EXPORTS: readonly (readonly [string, string, string])[] = [
  ["int", "count", "void"],
  ["void", "run", `${WORK}, void *, int`],
  ["int", "create", `${WORK}, void *, int`],
  ["void", "join", "void *"],
  ["void", "barrier", "void *"],
  ["void", "lock", "void *"],
  ["void", "unlock", "void *"],
  ["int", "number", "void *"],
  ["int", "size", "void *"],
  ["void", "loop", "void *, long long, long long, long long, int"],
  ["int", "next", "void *, long long *, long long *"],
];

const STATE = `
typedef struct { unsigned $word, $sleepers; $posix_object $mutex, $wakeup; } __attribute__((__aligned__(64))) $thrd_event;
typedef struct {
  /* The word of start counts the teams in its high half and has the size of the last in its low half; 1 means stop. */
  $thrd_event $start, $passed;
  long long $ticket __attribute__((__aligned__(64)));
  int $arrived __attribute__((__aligned__(64)));
  void (*$work)(void *, void *) __attribute__((__aligned__(64)));
  void *$data;
  int $spins, $workers, $spinners, $wanted, $is_owned, $is_ready, $has_key, $watches_forks;
  $posix_key $key;
  $posix_object $reduction;
  __UINTPTR_TYPE__ $handles[${THRD_MAX_THREADS}];
} $thrd_state;
/* What one thread knows: its place in the team, and its part of the present loop. */
typedef struct { int $number, $size, $draws; long long $first, $end, $step, $low, $high; } $thrd_member;
$thrd_weak $thrd_state $pool $symbol("lw_thrd_pool_${THRD_VERSION}");`;

const WAITING = `
$local unsigned $thrd_await($thrd_event *$event, unsigned $old) {
  unsigned $now;
  for (int $spins = __atomic_load_n(&$pool.$spins, __ATOMIC_RELAXED); $spins > 0; $spins--) {
    if (($now = __atomic_load_n(&$event->$word, __ATOMIC_ACQUIRE)) != $old) return $now;
    if ($spins % 2048 == 0) $sched_yield(); /* The awaited thread may be on this processor. */
#if defined __x86_64__ || defined __i386__
    __builtin_ia32_pause();
#elif defined __aarch64__
    __asm__ __volatile__("isb");
#endif
  }
  int $cancels;
  $pthread_setcancelstate($cancel_disable, &$cancels);
  $pthread_mutex_lock(&$event->$mutex);
  __atomic_add_fetch(&$event->$sleepers, 1, __ATOMIC_SEQ_CST);
  while (($now = __atomic_load_n(&$event->$word, __ATOMIC_SEQ_CST)) == $old) $pthread_cond_wait(&$event->$wakeup, &$event->$mutex);
  __atomic_sub_fetch(&$event->$sleepers, 1, __ATOMIC_SEQ_CST);
  $pthread_mutex_unlock(&$event->$mutex);
  $pthread_setcancelstate($cancels, &$cancels);
  return $now;
}
/* Tells whether it woke a thread. */
$local int $thrd_signal($thrd_event *$event, unsigned $word) {
  __atomic_store_n(&$event->$word, $word, __ATOMIC_SEQ_CST);
  if (__atomic_load_n(&$event->$sleepers, __ATOMIC_SEQ_CST) == 0) return 0;
  $pthread_mutex_lock(&$event->$mutex);
  $pthread_mutex_unlock(&$event->$mutex);
  $pthread_cond_broadcast(&$event->$wakeup);
  return 1;
}
$local void $thrd_arrive(int $size, int $waits) {
  const unsigned $round = __atomic_load_n(&$pool.$passed.$word, __ATOMIC_RELAXED);
  if (__atomic_add_fetch(&$pool.$arrived, 1, __ATOMIC_ACQ_REL) == $size) {
    __atomic_store_n(&$pool.$arrived, 0, __ATOMIC_RELAXED);
    $thrd_signal(&$pool.$passed, $round + 1);
  } else if ($waits) $thrd_await(&$pool.$passed, $round);
}`;

const LIFETIME = `
$local void *$thrd_worker(void *$number) {
  for (unsigned $word = 0; (($word = $thrd_await(&$pool.$start, $word)) & 0xffff) != 1;) {
    $thrd_member $self = {(int)(__UINTPTR_TYPE__)$number, (int)($word & 0xffff), 0, 0, 0, 1, 0, 0};
    if ($self.$number >= $self.$size) continue;
    $pool.$work($pool.$data, &$self);
    $thrd_arrive($self.$size, 0);
  }
  return 0;
}
$local int $thrd_acquire(void) {
  return !__atomic_load_n(&$pool.$is_owned, __ATOMIC_RELAXED) && !__atomic_exchange_n(&$pool.$is_owned, 1, __ATOMIC_ACQUIRE);
}
/* Idle workers must not keep the process alive after its last thread, nor outlive their code in a library. */
$local void $thrd_retire(void *$only_workers) {
  if (!$thrd_acquire()) return;
  if ($pool.$workers > 0) $thrd_signal(&$pool.$start, 1);
  while ($pool.$workers > 0) $pthread_join($pool.$handles[--$pool.$workers], 0);
  $pool.$start.$word = 0;
  if (!$only_workers && $pool.$has_key) $pool.$has_key = $pthread_key_delete($pool.$key) != 0;
  __atomic_store_n(&$pool.$is_owned, 0, __ATOMIC_RELEASE);
}
$local __attribute__((__destructor__)) void $thrd_unload(void) { $thrd_retire(0); }
/* The child of a fork has none of the workers, and its locks may be held. */
$local void $thrd_forget(void) {
  $pool.$start.$word = $pool.$start.$sleepers = $pool.$passed.$sleepers = 0;
  $pool.$workers = $pool.$arrived = $pool.$is_ready = $pool.$is_owned = 0;
}
$local int $thrd_prepare(void) {
  if (!$pool.$watches_forks) $pool.$watches_forks = !$pthread_atfork(0, 0, $thrd_forget);
  if (!$pool.$has_key) $pool.$has_key = !$pthread_key_create(&$pool.$key, $thrd_retire);
  if ($pool.$has_key) $pthread_setspecific($pool.$key, &$pool);
  if ($pool.$is_ready) return 1;
  const char *$policy = $getenv("OMP_WAIT_POLICY");
  $pool.$spinners = $policy && (*$policy | 32) == 'p' ? 0 : $processors();
  return $pool.$is_ready = $pool.$watches_forks && !$pthread_mutex_init(&$pool.$reduction, 0)
      && !$pthread_mutex_init(&$pool.$start.$mutex, 0) && !$pthread_cond_init(&$pool.$start.$wakeup, 0)
      && !$pthread_mutex_init(&$pool.$passed.$mutex, 0) && !$pthread_cond_init(&$pool.$passed.$wakeup, 0);
}`;

const TEAMS = `
$local int $thrd_setting(const char *$name) {
  const char *$text = $getenv($name);
  int $value = 0;
  for (; $text && *$text >= '0' && *$text <= '9' && $value < ${THRD_MAX_THREADS}; $text++) $value = 10 * $value + (*$text - '0');
  return $value;
}
/* It never changes, since callers size their buffers by it. */
$thrd_shared int $thrd_count(void) {
  int $count = __atomic_load_n(&$pool.$wanted, __ATOMIC_RELAXED), $earlier = 0;
  if ($count > 0) return $count;
  if (!($count = $thrd_setting("LOOPWRIGHT_THREADS")) && !($count = $thrd_setting("OMP_NUM_THREADS"))) $count = $processors();
  if ($count > ${THRD_MAX_THREADS}) $count = ${THRD_MAX_THREADS};
  return __atomic_compare_exchange_n(&$pool.$wanted, &$earlier, $count, 0, __ATOMIC_RELAXED, __ATOMIC_RELAXED) ? $count : $earlier;
}
/* Starts the work on the other threads of a team, and gives its size: the caller and as many as there can be. */
$thrd_shared int $thrd_create(void (*$work)(void *, void *), void *$data, int $threads) {
  int $size = $threads <= 0 ? $thrd_count() : $threads < ${THRD_MAX_THREADS} ? $threads : ${THRD_MAX_THREADS};
  if ($size == 1 || !$thrd_acquire()) return 1;
  const int $old_workers = $pool.$workers;
  for (int $may_grow = $thrd_prepare(); $may_grow && $pool.$workers + 1 < $size; $pool.$workers += $may_grow)
    $may_grow = !$pthread_create(&$pool.$handles[$pool.$workers], 0, $thrd_worker, (void *)(__UINTPTR_TYPE__)($pool.$workers + 1));
  if ($size > $pool.$workers + 1) $size = $pool.$workers + 1;
  if ($size == 1) return __atomic_store_n(&$pool.$is_owned, 0, __ATOMIC_RELEASE), 1;
  $pool.$work = $work, $pool.$data = $data;
  __atomic_store_n(&$pool.$ticket, 0, __ATOMIC_RELAXED);
  const int $has_room = $pool.$workers < $pool.$spinners;
  __atomic_store_n(&$pool.$spins, $has_room ? 100000 : 100, __ATOMIC_RELAXED);
  const unsigned $word = (__atomic_load_n(&$pool.$start.$word, __ATOMIC_RELAXED) | 0xffff) + 1 + (unsigned)$size;
  for (int $at = $thrd_signal(&$pool.$start, $word) ? 0 : $old_workers; $has_room && $at < $size - 1; $at++) $send_away($pool.$handles[$at]);
  return $size;
}
$thrd_shared int $thrd_number(void *$self) { return (($thrd_member *)$self)->$number; }
$thrd_shared int $thrd_size(void *$self) { return (($thrd_member *)$self)->$size; }
$thrd_shared void $thrd_barrier(void *$self) { if ($thrd_size($self) > 1) $thrd_arrive($thrd_size($self), 1); }
$thrd_shared void $thrd_lock(void *$self) { if ($thrd_size($self) > 1) $pthread_mutex_lock(&$pool.$reduction); }
$thrd_shared void $thrd_unlock(void *$self) { if ($thrd_size($self) > 1) $pthread_mutex_unlock(&$pool.$reduction); }
$thrd_shared void $thrd_join(void *$self) {
  $thrd_barrier($self);
  if ($thrd_size($self) > 1) __atomic_store_n(&$pool.$is_owned, 0, __ATOMIC_RELEASE);
}
$thrd_shared void $thrd_run(void (*$work)(void *, void *), void *$data, int $threads) {
  $thrd_member $self = {0, $thrd_create($work, $data, $threads), 0, 0, 0, 1, 0, 0};
  $work($data, &$self);
  $thrd_join(&$self);
}`;

const LOOPS = `
/* Each thread takes one block of the trips, or draws them one by one where they are uneven: tickets low to high. */
$thrd_shared void $thrd_loop(void *$member, long long $first, long long $end, long long $step, int $is_uneven) {
  $thrd_member *const $self = ($thrd_member *)$member;
  const long long $trips = $first < $end ? ($end - $first - 1) / $step + 1 : 0;
  const long long $each = $trips / $self->$size, $more = $trips % $self->$size, $number = $self->$number;
  $self->$first = $first, $self->$end = $end, $self->$step = $step;
  if (($self->$draws = $is_uneven && $self->$size > 1)) {
    $self->$low = $self->$high, $self->$high += $trips;
    return;
  }
  $self->$first += ($number * $each + ($number < $more ? $number : $more)) * $step;
  if (($self->$end = $self->$first + ($each + ($number < $more)) * $step) > $end) $self->$end = $end;
}
$thrd_shared int $thrd_next(void *$member, long long *$from, long long *$to) {
  $thrd_member *const $self = ($thrd_member *)$member;
  if (!$self->$draws) {
    *$from = $self->$first, *$to = $self->$first = $self->$end;
    return *$from < *$to;
  }
  long long $ticket = __atomic_load_n(&$pool.$ticket, __ATOMIC_RELAXED);
  do if ($ticket >= $self->$high) return 0;
  while (!__atomic_compare_exchange_n(&$pool.$ticket, &$ticket, $ticket + 1, 1, __ATOMIC_RELAXED, __ATOMIC_RELAXED));
  *$from = $self->$first + ($ticket - $self->$low) * $self->$step, *$to = *$from + 1;
  return 1;
}`;

/** The bodies have a guard without the prefix: files with different prefixes can meet in one translation unit. */
export const THRD: Definition = {
  name: "thrd",
  needs: [POSIX],
  text: `
/* Threads: one pool for the process, shared with all other files that hold this runtime. Link with -pthread. */
#define $thrd_weak __attribute__((__weak__, __visibility__("default")))
#define $thrd_shared $thrd_weak $baseline
${EXPORTS.map(([type, name, parameters]) => printImport(type, `thrd_${name}`, parameters, `lw_thrd_${name}_${THRD_VERSION}`)).join("\n")}
#ifndef LOOPWRIGHT_THRD_${THRD_VERSION.toUpperCase()}
#define LOOPWRIGHT_THRD_${THRD_VERSION.toUpperCase()}${STATE}${WAITING}${LIFETIME}${TEAMS}${LOOPS}
#endif`,
};
