/*
 * Teams of an OpenMP library, with the protections that it allows.
 *
 * The caller opens a team, starts it with the size that it is told, and closes it. Each member takes over the caller's
 * floating-point mode. Threads that the library is about to create are tried first, since it ends the process where it
 * gets none; they start with signals blocked; and the library is kept loaded for them. libgomp would wait for ever in
 * the child of a fork that left threads behind, so that child runs alone.
 *
 * A team also runs alone where threads don't pay, as payoff.h and stalls.h find. It ends only when all its members have, so the time
 * beyond the longest work of a member is lost: to waking them, and to whatever else runs on their processors.
 */
#include "fp-mode.h"
#include "posix.h"
#include "stalls.h"
#include "trips.h"

/* LLVM IR reserves 256 bytes for it. */
typedef struct {
  void (*work)(void);
  void *data;
  const void *caller;
  unsigned mode, flags;
  int blocks_signals, size;
  team_record *record;
  long long trip_count, opened;
  long longest_work, all_work;
  posix_object signals;
} openmp_team;

/* Whether the library behind the compiler's directives survives a fork: libomp does. */
#ifdef __clang__
enum { directives_survive_fork = 1 };
#else
enum { directives_survive_fork = 0 };
#endif

#if defined _OPENMP || defined links_openmp
int openmp_open(void *, int, long long, int) symbol("lw_openmp_open_v2");
unsigned long long openmp_enter(void *) symbol("lw_openmp_enter_v2");
void openmp_leave(void *, unsigned long long) symbol("lw_openmp_leave_v2");
void openmp_close(void *) symbol("lw_openmp_close_v2");
void gomp_member(void *) symbol("lw_gomp_member_v2");
void kmp_member(int *, int *, void *) symbol("lw_kmp_member_v2");
int openmp_count(void) imported("omp_get_max_threads");
int openmp_number(void) imported("omp_get_thread_num");

#ifndef LOOPWRIGHT_OPENMP_V2
#define LOOPWRIGHT_OPENMP_V2
int openmp_is_nested(void) imported("omp_in_parallel");

#if defined __unix__ || defined __APPLE__
/* The largest team that this thread has started, and the smallest that it could not. */
static __thread int started_size, refused_size;
static int had_threads, lost_threads;

#if defined __ELF__ && defined __PIC__ && !defined __PIE__
optional(int, find_library, (int (*)(void), void *), "dladdr");
optional(void *, open_library, (const char *, int), "dlopen");
local void keep_library(void) {
  const char *library[8] = {0};
  if (find_library && open_library && find_library(openmp_count, library)) open_library(library[0], 1);
}
#else
local void keep_library(void) {}
#endif

#ifdef __ELF__
extern char is_single_threaded imported("__libc_single_threaded") __attribute__((__weak__));
local void note_threads(void) { __atomic_store_n(&had_threads, !&is_single_threaded || !is_single_threaded, __ATOMIC_RELAXED); }
#else
local void note_threads(void) { __atomic_store_n(&had_threads, 1, __ATOMIC_RELAXED); }
#endif
local void note_loss(void) { lost_threads = had_threads; }
static __attribute__((__constructor__)) baseline void watch_forks(void) { pthread_atfork(note_threads, 0, note_loss); }

local void *pass_mutex(void *mutex) { return pthread_mutex_lock(mutex), pthread_mutex_unlock(mutex), mutex; }

/* Whether so many more threads can exist at once. */
local int can_start(int count) {
  thread_handle *const handles = (thread_handle *)__builtin_malloc((unsigned)count * sizeof *handles);
  posix_object mutex;
  int started = 0;
  if (handles && pthread_mutex_init(&mutex, 0) == 0) {
    pthread_mutex_lock(&mutex);
    while (started < count && pthread_create(&handles[started], 0, pass_mutex, &mutex) == 0) started++;
    pthread_mutex_unlock(&mutex);
  }
  for (int at = 0; at < started; at++) pthread_join(handles[at], 0);
  __builtin_free(handles);
  return started == count;
}

local int safe_size(openmp_team *team, int size, int survives_fork) {
  if ((lost_threads && !survives_fork) || (refused_size > 0 && size >= refused_size)) return 1;
  if (size <= started_size || openmp_is_nested()) return size;
  const thread_state state = save_thread_state();
  block_signals(&team->signals);
  team->blocks_signals = can_start(size - (started_size > 0 ? started_size : 1));
  if (team->blocks_signals) started_size = size, team->caller = &started_size, keep_library();
  else refused_size = size, restore_signals(&team->signals);
  restore_thread_state(state);
  return team->blocks_signals ? size : 1;
}

/* The threads exist by the time that the caller works. */
local void open_signals(const openmp_team *team) {
  if (team->blocks_signals && team->caller == &started_size) restore_signals(&team->signals);
}

/* In microseconds. A thread's own clock is slow to read, so only a phase of twice this length is measured by it. */
enum { reading_time = 250 };
#ifdef __linux__
enum { work_clock = 3 };
#else
enum { work_clock = 0 };
#endif
static __thread long long read_at, work_before;
static __thread stall_account stalls;

local int paying_size(openmp_team *team, int size, long long trip_count, __UINTPTR_TYPE__ place) {
  if (size == 1 || trip_count < 1 || team->blocks_signals || openmp_is_nested()) return size;
  if (!(team->record = take_record(place, trip_count, size))) return size;
  team->trip_count = trip_count, team->longest_work = team->all_work = 0, team->opened = microseconds();
  if (rests(&stalls, team->record, team->opened)) return give_back_record(team->record), team->record = 0, 1;
  return runs_alone(team->record) ? 1 : size;
}

local void begin_work(const openmp_team *team) {
  const long long now = team->record && team->size > 1 ? microseconds() : read_at;
  if (has_passed(read_at, now, reading_time)) read_at = now, work_before = microseconds_on(work_clock);
}

local void end_work(openmp_team *team) {
  if (!team->record || team->size == 1 || !has_passed(team->opened, microseconds(), 2 * reading_time)) return;
  const long work = (long)(microseconds_on(work_clock) - work_before);
  __atomic_add_fetch(&team->all_work, work, __ATOMIC_RELAXED);
  for (long longest = 0; longest < work;)
    if (__atomic_compare_exchange_n(&team->longest_work, &longest, work, 1, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) break;
}

local void note_team(const openmp_team *team) {
  if (!team->record) return;
  const long long time = microseconds() - team->opened;
  const int is_measured = team->size > 1 && time >= 2 * reading_time;
  const long long work = is_measured && team->longest_work < time ? team->longest_work : time;
  note_phase(team->record, team->trip_count, work);
  const long long others_work = is_measured ? team->all_work - team->longest_work : time * (team->size - 1);
  if (team->size > 1 && time >= 0) note_stall(&stalls, team->record, time - work, others_work, team->opened + time);
  give_back_record(team->record);
}
#else
local int safe_size(openmp_team *team, int size, int survives_fork) { return (void)team, (void)survives_fork, size; }
local void open_signals(const openmp_team *team) { (void)team; }
local int paying_size(openmp_team *team, int size, long long trip_count, __UINTPTR_TYPE__ place) { return (void)team, (void)trip_count, (void)place, size; }
local void begin_work(const openmp_team *team) { (void)team; }
local void end_work(openmp_team *team) { (void)team; }
local void note_team(const openmp_team *team) { (void)team; }
#endif

/* Gives the size of the team, for which 0 asks the library. A team is known by its function, or else by the place of this call. */
shared int openmp_open(void *argument, int threads, long long trip_count, int survives_fork) {
  openmp_team *const team = (openmp_team *)argument;
  const int size = threads > 0 ? threads : openmp_count();
  /* libomp clears the caller's flags at the end of a team of one. */
  team->mode = fp_mode(), team->flags = fp_flags(), team->blocks_signals = 0, team->record = 0;
  const int safe = size > 1 && !fp_stays_with_caller(team->mode) ? safe_size(team, size, survives_fork) : 1;
  const __UINTPTR_TYPE__ place = team->work ? (__UINTPTR_TYPE__)team->work : (__UINTPTR_TYPE__)__builtin_return_address(0);
  return team->size = paying_size(team, safe, trip_count, place);
}

/* Gives the thread's own mode and flags, which the program's teams may rely on. */
shared unsigned long long openmp_enter(void *argument) {
  const openmp_team *const team = (const openmp_team *)argument;
  const unsigned mode = fp_mode(), flags = fp_flags();
  open_signals(team), begin_work(team);
  if (mode != team->mode || flags != 0) fp_set(team->mode, 0);
  return (unsigned long long)mode << 32 | flags;
}

shared void openmp_leave(void *argument, unsigned long long own) {
  openmp_team *const team = (openmp_team *)argument;
  const unsigned flags = fp_flags();
  end_work(team);
  if (flags & ~__atomic_load_n(&team->flags, __ATOMIC_RELAXED)) __atomic_or_fetch(&team->flags, flags, __ATOMIC_RELAXED);
  if (own != ((unsigned long long)team->mode << 32 | flags)) fp_set((unsigned)(own >> 32), (unsigned)own);
}

shared void openmp_close(void *team) { note_team((openmp_team *)team), fp_raise(((openmp_team *)team)->flags); }

/* What the library runs in place of a team's function. */
shared void gomp_member(void *argument) {
  const openmp_team *const team = (const openmp_team *)argument;
  const unsigned long long own = openmp_enter(argument);
  ((void (*)(void *))team->work)(team->data);
  openmp_leave(argument, own);
}

shared void kmp_member(int *id, int *number, void *argument) {
  const openmp_team *const team = (const openmp_team *)argument;
  const unsigned long long own = openmp_enter(argument);
  ((void (*)(int *, int *, void *))team->work)(id, number, team->data);
  openmp_leave(argument, own);
}
#endif

#else
static inline int openmp_open(void *team, int threads, long long trip_count, int survives_fork) { return (void)team, (void)threads, (void)trip_count, (void)survives_fork, 1; }
static inline unsigned long long openmp_enter(void *team) { return (void)team, 0; }
static inline void openmp_leave(void *team, unsigned long long own) { (void)team, (void)own; }
static inline void openmp_close(void *team) { (void)team; }
static inline int openmp_count(void) { return 1; }
static inline int openmp_number(void) { return 0; }
#endif
