/*
 * What threads need of the C library, under names of our own.
 *
 * A header in the middle of the user's file would bring its names along, fall prey to the user's macros, and settle the
 * feature macros too early. Only names that C or POSIX threads reserve are imported: the file may have a static `read`.
 */
#pragma once
#include "local.h"
#include "symbol.h"

typedef __UINTPTR_TYPE__ thread_handle;
/* Room for a mutex, a condition variable, a thread's attributes or a set of signals, on any system. */
typedef struct {
  long long words[16];
} posix_object;
typedef struct {
  long seconds, nanoseconds, room[2];
} posix_time;

char *getenv(const char *) imported("getenv");
/* Unlike `atexit` under gcc's ThreadSanitizer, this forgets the function when its library is unloaded. */
int at_exit(void (*)(void *), void *, void *) imported("__cxa_atexit");
extern void *this_library symbol("__dso_handle") __attribute__((__visibility__("hidden")));
int getpid(void) imported("getpid");
int clock_gettime(int, void *) imported("clock_gettime");
int sched_yield(void) imported("sched_yield");
int sigfillset(void *) imported("sigfillset");
int sigdelset(void *, int) imported("sigdelset");
int pthread_sigmask(int, const void *, void *) imported("pthread_sigmask");
int pthread_atfork(void (*)(void), void (*)(void), void (*)(void)) imported("pthread_atfork");
int pthread_setcancelstate(int, int *) imported("pthread_setcancelstate");
int pthread_attr_init(void *) imported("pthread_attr_init");
int pthread_attr_setstacksize(void *, __SIZE_TYPE__) imported("pthread_attr_setstacksize");
int pthread_attr_destroy(void *) imported("pthread_attr_destroy");
int pthread_create(thread_handle *, const void *, void *(*)(void *), void *) imported("pthread_create");
thread_handle pthread_self(void) imported("pthread_self");
int pthread_join(thread_handle, void **) imported("pthread_join");
int pthread_mutex_init(void *, const void *) imported("pthread_mutex_init");
int pthread_mutex_lock(void *) imported("pthread_mutex_lock");
int pthread_mutex_unlock(void *) imported("pthread_mutex_unlock");
int pthread_cond_init(void *, const void *) imported("pthread_cond_init");
int pthread_cond_timedwait(void *, void *, const void *) imported("pthread_cond_timedwait");
int pthread_cond_broadcast(void *) imported("pthread_cond_broadcast");

/* glibc's longjmp runs the cleanup handlers of the frames that it leaves, if they were pushed in this way. */
optional(const char *, glibc_version, (void), "gnu_get_libc_version");
optional(void, push_cleanup, (void *, void (*)(void *), void *), "_pthread_cleanup_push");
optional(void, pop_cleanup, (void *, int), "_pthread_cleanup_pop");
#define unwinds_jumps (glibc_version && push_cleanup && pop_cleanup)

#if defined __linux__ && defined __sparc__
enum { set_mask = 4, bus_error = 10 };
#elif defined __linux__ && !defined __mips__ && !defined __alpha__
enum { set_mask = 2, bus_error = 7 };
#else
enum { set_mask = 3, bus_error = 10 };
#endif
#ifdef __APPLE__
enum { cancel_disable = 0 };
#else
enum { cancel_disable = 1 };
#endif

#ifdef __linux__
int *errno_location(void)
#ifdef __ANDROID__
    imported("__errno");
#else
    imported("__errno_location");
#endif
#elif defined __APPLE__ || defined __FreeBSD__
int *errno_location(void) imported("__error");
#else
local int *errno_location(void) {
  static int unknown;
  return &unknown;
}
#endif

/* What the program could notice of our calls of the library: they may set errno, or be points of cancellation. */
typedef struct {
  int error, cancels;
} thread_state;

local thread_state save_thread_state(void) {
  thread_state state = {*errno_location(), 0};
#ifndef __ANDROID__
  pthread_setcancelstate(cancel_disable, &state.cancels);
#endif
  return state;
}

local void restore_thread_state(thread_state state) {
#ifndef __ANDROID__
  pthread_setcancelstate(state.cancels, &state.cancels);
#endif
  *errno_location() = state.error;
}

/*
 * Threads that start from here on take none of the program's signals, whichever it blocks later. Those of a fault stay
 * open, since the program's handler may mend it: SIGILL, SIGTRAP, SIGFPE, SIGSEGV and SIGBUS.
 */
local void block_signals(posix_object *before) {
  const int faults[] = {4, 5, 8, 11, bus_error};
  posix_object blocked;
  sigfillset(&blocked);
  for (int at = 0; at < 5; at++) sigdelset(&blocked, faults[at]);
  pthread_sigmask(set_mask, &blocked, before);
}

local void restore_signals(const posix_object *before) { pthread_sigmask(set_mask, before, 0); }

local long long microseconds_on(int clock) {
  posix_time now = {0, 0, {0, 0}};
  clock_gettime(clock, &now);
  return now.seconds * 1000000ll + now.nanoseconds / 1000;
}

local long long microseconds(void) { return microseconds_on(0); }

/* Also where the clock was set back. */
local int has_passed(long long since, long long now, int time) { return now < since || now - since >= time; }

/* The digits at the start of an environment variable, or 0. */
local int setting(const char *name) {
  const char *text = getenv(name);
  int value = 0;
  while (text && *text == ' ') text++;
  for (; text && *text >= '0' && *text <= '9' && value < 100000; text++) value = 10 * value + (*text - '0');
  return value;
}
