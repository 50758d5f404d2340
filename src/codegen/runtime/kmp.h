/*
 * Shared loops through LLVM's libomp, as its kmp.h declares them.
 *
 * Its upper bounds are inclusive. In a program that also links libgomp, that may answer the `omp_` functions, so each
 * fork names its size and a thread's number comes from the fork.
 */
#pragma once
#include "openmp.c"
#include "trips.h"

#pragma GCC visibility push(default)
int __kmpc_global_thread_num(const void *);
void __kmpc_push_num_threads(const void *, int, int);
void __kmpc_fork_call(const void *, int, void (*)(int *, int *, void *), ...);
void __kmpc_barrier(const void *, int);
void __kmpc_critical(const void *, int, void *);
void __kmpc_end_critical(const void *, int, void *);
void __kmpc_for_static_init_8(const void *, int, int, int *, long long *, long long *, long long *, long long, long long);
void __kmpc_for_static_fini(const void *, int);
void __kmpc_dispatch_init_8(const void *, int, int, long long, long long, long long, long long);
int __kmpc_dispatch_next_8(const void *, int, int *, long long *, long long *, long long *);
#pragma GCC visibility pop

enum { kmp_static = 34 };

static __attribute__((__unused__)) long long kmp_lock[4];

typedef struct {
  int id, kind;
  trips loop;
  long long low, high, stride;
} kmp_thread;

static inline const void *kmp_place(void) {
  static const struct {
    int flags[4];
    const char *source;
  } here = {{0, 2, 0, 0}, ";unknown;unknown;0;0;;"};
  return &here;
}

/* A static schedule gives the first chunk, which may reach past the end, and the distance to the thread's next one. */
static inline void kmp_start(kmp_thread *self, trips loop, int kind, long long size) {
  int is_last = 0;
  self->kind = kind, self->loop = loop, self->low = 0, self->high = loop.count - 1, self->stride = 1;
  if (loop.count == 0) return;
  if (kind > kmp_static) __kmpc_dispatch_init_8(kmp_place(), self->id, kind, 0, loop.count - 1, 1, size);
  else __kmpc_for_static_init_8(kmp_place(), self->id, kind, &is_last, &self->low, &self->high, &self->stride, 1, size);
  if (kind == kmp_static) self->stride = loop.count;
}

static inline int kmp_next(kmp_thread *self, long long *from, long long *to) {
  const long long low = self->low, high = self->high;
  int is_last = 0;
  if (self->loop.count == 0) return 0;
  if (self->kind > kmp_static)
    return __kmpc_dispatch_next_8(kmp_place(), self->id, &is_last, &self->low, &self->high, &self->stride) &&
           chunk(&self->loop, self->low, self->high + 1, from, to);
  self->low += self->stride, self->high += self->stride;
  if (low <= high && low < self->loop.count) return chunk(&self->loop, low, high + 1, from, to);
  __kmpc_for_static_fini(kmp_place(), self->id);
  return 0;
}

#if defined _OPENMP || defined links_openmp
static inline void kmp_run(void (*work)(int *, int *, void *), void *data, int threads, long long trip_count) {
  openmp_team team;
  team.work = (void (*)(void))work, team.data = data;
  __kmpc_push_num_threads(kmp_place(), __kmpc_global_thread_num(kmp_place()), openmp_open(&team, threads, trip_count, 1));
  __kmpc_fork_call(kmp_place(), 1, kmp_member, &team);
  openmp_close(&team);
}
#endif
