/*
 * A task: some of the parts into which a team's work is cut.
 *
 * The team's function runs once for each task, and takes from each shared loop the trips that fall into those parts.
 */
#pragma once
#include "trips.h"

/* LLVM IR reads these fields too. */
typedef struct task_struct {
  int from, to, parts, thread;
  /* Enters or leaves the section that combines reductions. It is null where one thread has all tasks. */
  void (*take_turn)(const void *, int);
} task;

/* How tasks are cut. Those of `ordered_parts` are fixed and take turns in order, so that no sum depends on a timing. */
enum { even_parts, uneven_parts, block_parts, ordered_parts };

/* Gives the counter's values from `from` up to, but not including, `to`. */
static inline int task_range(const void *argument, trips loop, long long *from, long long *to) {
  const task *const self = (const task *)argument;
  const long long each = loop.count / self->parts, more = loop.count % self->parts;
  const long long low = each * self->from + more * self->from / self->parts;
  const long long high = each * self->to + more * self->to / self->parts;
  return low < high && chunk(&loop, low, high, from, to);
}

static inline int task_thread(const void *self) { return ((const task *)self)->thread; }

static inline void task_turn(const void *argument, int enters) {
  const task *const self = (const task *)argument;
  if (self->take_turn) self->take_turn(self, enters);
}
