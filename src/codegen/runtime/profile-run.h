/*
 * The record of a run: a file that is mapped, so that it is complete however the program ends.
 *
 * It holds 64-bit words: a head of one line, then records of whole lines. A forked child shares the mapping, and adds
 * records of its own. toolchain/profile/run-file.ts reads it, and codegen/c/probe-layout.ts says what a slot holds.
 */
#pragma once
#include "posix.h"

typedef volatile long long run_word;

/* A record starts with its length, its kind, and the key and the build of its source. */
enum { run_loaded = 1, run_slots, run_outside };
enum { run_line = 8, run_chunk = 1 << 14, run_limit = 1 << 25, run_path_limit = 4096, run_working_folder = -100 };
#define run_magic 0x016e7572706f6f6cll

typedef struct {
  long long magic;
  /* In bytes: where the records end, and how much the disk has granted. */
  unsigned end, room;
} run_head;

typedef struct {
  run_head *head;
  char path[run_path_limit];
} run_file;

int run_mkdir(const char *, unsigned) imported("mkdir");
int run_mkstemp(char *) imported("mkstemp");
int run_fchmod(int, unsigned) imported("fchmod");
int run_symlink(const char *, const char *) imported("symlink");
int run_openat(int, const char *, int, ...) imported("openat");
int run_unlinkat(int, const char *, int) imported("unlinkat");
int run_getrlimit(int, void *) imported("getrlimit");
int run_fallocate(int, long, long) imported("posix_fallocate");
void *run_mmap(void *, __SIZE_TYPE__, int, int, int, long) imported("mmap");
int run_munmap(void *, __SIZE_TYPE__) imported("munmap");
/* The first is glibc's, and no name of the user's can hide it. */
optional(int, run_reserved_close, (int), "__close");
int run_plain_close(int) imported("close");

/* Not `cold`: gcc would take the nests after such a call for cold too. */
#define run_function static __attribute__((__unused__, __no_sanitize_thread__))

/* Readable and writable: of the file, or else private zeros. Null where that fails. */
run_function void *run_map(__SIZE_TYPE__ bytes, int descriptor) {
#ifdef __mips__
  const int anonymous = 0x802;
#else
  const int anonymous = 0x22;
#endif
  void *const memory = run_mmap(0, bytes, 3, descriptor < 0 ? anonymous : 1, descriptor, 0);
  return memory == (void *)-1 ? 0 : memory;
}

run_function void run_close(int descriptor) {
  if (run_reserved_close) run_reserved_close(descriptor);
  else run_plain_close(descriptor);
}

/* Beyond the limit on the size of files, the attempt alone would end the program with a signal. */
run_function int run_reserve(int descriptor, unsigned bytes) {
  const int file_size_limit = 1;
  unsigned long limits[4] = {0, 0, 0, 0};
  return run_getrlimit(file_size_limit, limits) == 0 && bytes <= limits[0] && run_fallocate(descriptor, 0, (long)bytes) == 0;
}

/* Makes the folder, and gives the path of a file in it. */
run_function int run_path_in(char *path, const char *folder, const char *name) {
  const __SIZE_TYPE__ length = __builtin_strlen(folder), rest = __builtin_strlen(name) + 1;
  if (length + rest > run_path_limit) return 0;
  run_mkdir(folder, 0777);
  __builtin_memcpy(path, folder, length);
  __builtin_memcpy(path + length, name, rest);
  return 1;
}

run_function int run_create(run_file *file, const char *folder) {
  const int descriptor = run_path_in(file->path, folder, "/run-XXXXXX") ? run_mkstemp(file->path) : -1;
  if (descriptor < 0) return 0;
  run_fchmod(descriptor, 0644);
  if (run_reserve(descriptor, run_chunk)) file->head = (run_head *)run_map(run_limit, descriptor);
  run_close(descriptor);
  if (!file->head) return run_unlinkat(run_working_folder, file->path, 0), 0;
  file->head->end = 8 * run_line;
  file->head->room = run_chunk;
  file->head->magic = run_magic;
  return 1;
}

/* For a part of the program that was built elsewhere. */
run_function void run_show_in(const run_file *file, const char *folder) {
  char path[run_path_limit];
  if (run_path_in(path, folder, __builtin_strrchr(file->path, '/'))) run_symlink(file->path, path);
}

/* A record with this many zeros after its first line, or null. The disk grants them first, so no store can fault. */
run_function run_word *run_append(run_file *file, int kind, const long long *source, unsigned words) {
  run_head *const head = file->head;
  const unsigned length = run_line + (words + run_line - 1) / run_line * run_line;
  if (__atomic_load_n(&head->end, __ATOMIC_RELAXED) >= run_limit) return 0;
  const unsigned start = __atomic_fetch_add(&head->end, 8 * length, __ATOMIC_RELAXED);
  const unsigned room = (start + 8 * length + run_chunk - 1) / run_chunk * run_chunk;
  if (room > run_limit) return 0;
  if (room > __atomic_load_n(&head->room, __ATOMIC_RELAXED)) {
    const int descriptor = run_openat(run_working_folder, file->path, 2);
    if (descriptor < 0) return 0;
    const int is_granted = run_reserve(descriptor, room);
    run_close(descriptor);
    if (!is_granted) return 0;
    __atomic_store_n(&head->room, room, __ATOMIC_RELAXED);
  }
  run_word *const record = (run_word *)head + start / 8;
  record[0] = length;
  record[2] = source[0];
  record[3] = source[1];
  record[1] = kind;
  return record + run_line;
}
