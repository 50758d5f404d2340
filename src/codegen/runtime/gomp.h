/* Shared loops through GNU libgomp, as its ABI has them in libgomp_g.h. It is asked for numbers of trips. */
#pragma once
#include "openmp.c"
#include "trips.h"

#pragma GCC visibility push(default)
void GOMP_parallel(void (*)(void *), void *, unsigned, unsigned);
void GOMP_barrier(void);
void GOMP_atomic_start(void);
void GOMP_atomic_end(void);
void GOMP_loop_end_nowait(void);
_Bool GOMP_loop_static_start(long, long, long, long, long *, long *);
_Bool GOMP_loop_dynamic_start(long, long, long, long, long *, long *);
_Bool GOMP_loop_guided_start(long, long, long, long, long *, long *);
_Bool GOMP_loop_runtime_start(long, long, long, long *, long *);
_Bool GOMP_loop_static_next(long *, long *);
_Bool GOMP_loop_dynamic_next(long *, long *);
_Bool GOMP_loop_guided_next(long *, long *);
_Bool GOMP_loop_runtime_next(long *, long *);
#pragma GCC visibility pop

enum { gomp_static, gomp_dynamic, gomp_guided, gomp_runtime };

/* After `gomp_start`, first_answer holds what the library said of the first chunk. At other times it is -1. */
typedef struct {
  trips loop;
  long low, high;
  int kind, first_answer;
} gomp_thread;

/* libgomp counts in long. Where that is too narrow, a trip stands for several. A static size of 0 is one block. */
static inline void gomp_start(gomp_thread *self, trips loop, int kind, long size) {
  self->loop = sizeof(long) < 8 ? trips_of(loop.first, loop.end, loop.step * ((loop.count >> 29) + 1)) : loop;
  const long count = (long)self->loop.count;
  self->kind = kind;
  if (kind == gomp_static) self->first_answer = GOMP_loop_static_start(0, count, 1, size, &self->low, &self->high);
  else if (kind == gomp_dynamic) self->first_answer = GOMP_loop_dynamic_start(0, count, 1, size, &self->low, &self->high);
  else if (kind == gomp_guided) self->first_answer = GOMP_loop_guided_start(0, count, 1, size, &self->low, &self->high);
  else self->first_answer = GOMP_loop_runtime_start(0, count, 1, &self->low, &self->high);
}

static inline int gomp_next(gomp_thread *self, long long *from, long long *to) {
  int more = self->first_answer;
  if (more < 0 && self->kind == gomp_static) more = GOMP_loop_static_next(&self->low, &self->high);
  else if (more < 0 && self->kind == gomp_dynamic) more = GOMP_loop_dynamic_next(&self->low, &self->high);
  else if (more < 0 && self->kind == gomp_guided) more = GOMP_loop_guided_next(&self->low, &self->high);
  else if (more < 0) more = GOMP_loop_runtime_next(&self->low, &self->high);
  self->first_answer = -1;
  if (more) return chunk(&self->loop, self->low, self->high, from, to);
  GOMP_loop_end_nowait();
  return 0;
}

#if defined _OPENMP || defined links_openmp
static inline void gomp_run(void (*work)(void *), void *data, int threads, long long trip_count) {
  openmp_team team;
  team.work = (void (*)(void))work, team.data = data;
  GOMP_parallel(gomp_member, &team, (unsigned)openmp_open(&team, threads, trip_count, 0), 0);
  openmp_close(&team);
}
#endif
