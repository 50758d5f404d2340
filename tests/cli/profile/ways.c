/* The ways in which a program enters and leaves its nests. The argument picks one. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* Uses the processor for 30 ms, without a nest of this file. */
void burn(void);
/* Calls `jumping` under `setjmp`, and then `burn`. */
void catching(void);

static volatile int sink;
jmp_buf landing;

static void leaf(int n) {
  for (int i = 0; i < n; i++) sink = i;
}

static void burning(void) {
  for (int i = 0; i < 2; i++) burn();
}

static int returning(int n) {
  for (int i = 0; i < n; i++)
    if (sink + i > 2) return i;
  return 0;
}

static void going(int n) {
  for (int i = 0; i < n; i++)
    if (sink + i > 2) goto out;
out:
  burn();
}

void jumping(int n) {
  for (int i = 0; i < n; i++) longjmp(landing, 1);
}

static void exiting(void) {
  for (;;) burn(), exit(0);
}

static void recursing(int depth) {
  for (int i = 0; i < 2; i++)
    if (depth > 0) recursing(depth - 1);
    else if (sink++ == 4) burn();
}

static void duff(int n) {
  switch (n % 2) {
  case 0:
    do {
      sink++;
      __attribute__((fallthrough));
    case 1:
      sink++;
    } while ((n -= 2) > 0);
  }
}

static void leaving(int n) {
  for (int i = 0; i < n; i++) __asm__ goto("" : : : : out);
out:;
}

/* The dynamic linker runs this nest, before the C library can be called. */
static void (*resolve(void))(int) {
  for (int i = 0; i < 2; i++) sink = i;
  return leaving;
}
void resolved(int) __attribute__((ifunc("resolve")));

static void hinted(int n) {
#pragma GCC unroll 2
  for (int i = 0; i < n; i++) sink = i;
}

static void *work(void *calls) {
  for (long i = 0; i < (long)calls; i++) leaf(3);
  return 0;
}

static void threads(void) {
  for (int round = 0; round < 3; round++) {
    pthread_t a, b;
    pthread_create(&a, 0, work, (void *)200000);
    pthread_create(&b, 0, work, (void *)200000);
    pthread_join(a, 0);
    pthread_join(b, 0);
  }
}

static void team(int n) {
#pragma omp parallel for default(none) shared(n) num_threads(3)
  for (int i = 0; i < n; i++) leaf(i % 4);
}

static void forks(void) {
  for (int child = 0; child < 3; child++) {
    if (fork() > 0) continue;
    work((void *)100000);
    if (child == 0) burning(), _exit(0);
    if (child == 1) exit(0);
    raise(SIGKILL);
  }
  work((void *)100000);
  wait(0), wait(0), wait(0);
}

static void plugins(void) {
  for (int round = 0; round < 3; round++) {
    void *library = dlopen("./plugin.so", RTLD_NOW);
    void (*plugged)(void (*)(void));
    *(void **)&plugged = dlsym(library, "plugged");
    plugged(burn);
    dlclose(library);
    if (dlopen("./plugin.so", RTLD_NOW | RTLD_NOLOAD)) abort();
  }
}

int main(int argc, char **argv) {
  const char *way = argv[argc - 1];
  errno = 77;
  leaf(5);
  printf("%d %d %s\n", errno, __LINE__, __FILE__);
  fflush(stdout);
  if (!strcmp(way, "early")) returning(9), burn(), going(9), catching(), exiting();
  if (!strcmp(way, "recursion")) recursing(3), duff(5), hinted(4), resolved(2);
  if (!strcmp(way, "threads")) threads(), team(1000);
  if (!strcmp(way, "forks")) forks();
  if (!strcmp(way, "plugins")) plugins();
  if (!strcmp(way, "elsewhere") && chdir("/") == 0) threads();
  if (!strcmp(way, "last thread")) pthread_exit(0);
  return 0;
}
