/**
 * What the `thrd` runtime needs of the C library, under names of our own. A header in the middle of the user's file
 * would bring its names along, fall prey to the user's macros, and settle the feature macros too early.
 */
import { embedded } from "./embedded.js";
import type { Definition } from "./support.js";

/** `extern type $name(parameters)` for the linker's symbol. */
export function printImport(type: string, name: string, parameters: string, symbol: string = name): string {
  return `${type} $${name}(${parameters}) $symbol("${symbol}");`.replace("* $", "*$");
}

const IMPORTS: readonly (readonly [string, string, string])[] = [
  ["char *", "getenv", "const char *"],
  ["int", "sched_yield", "void"],
  ["int", "pthread_create", "__UINTPTR_TYPE__ *, const void *, void *(*)(void *), void *"],
  ["int", "pthread_join", "__UINTPTR_TYPE__, void **"],
  ["int", "pthread_atfork", "void (*)(void), void (*)(void), void (*)(void)"],
  ["int", "pthread_setcancelstate", "int, int *"],
  ["int", "pthread_key_create", "$posix_key *, void (*)(void *)"],
  ["int", "pthread_key_delete", "$posix_key"],
  ["int", "pthread_setspecific", "$posix_key, const void *"],
  ["int", "pthread_mutex_init", "void *, const void *"],
  ["int", "pthread_mutex_lock", "void *"],
  ["int", "pthread_mutex_unlock", "void *"],
  ["int", "pthread_cond_init", "void *, const void *"],
  ["int", "pthread_cond_wait", "void *, void *"],
  ["int", "pthread_cond_broadcast", "void *"],
];

export const SYMBOL: Definition = embedded("symbol.h");

export const POSIX: Definition = {
  name: "posix",
  needs: [SYMBOL],
  text: `
/* This copy may serve files that were built for an older processor. */
#if defined __x86_64__ && defined __SSE2__
#define $baseline __attribute__((__target__("arch=x86-64,no-sse3,no-popcnt,no-lzcnt,no-bmi,no-bmi2,no-movbe")))
#elif defined __aarch64__ && !defined __clang__
#define $baseline __attribute__((__target__("arch=armv8-a")))
#else
#define $baseline
#endif
#define $local static __attribute__((__unused__)) $baseline
#ifdef __APPLE__
typedef unsigned long $posix_key;
enum { $cancel_disable = 0 };
#else
typedef unsigned $posix_key;
enum { $cancel_disable = 1 };
#endif
/* Room for a mutex or a condition variable of any system. */
typedef struct { long long $words[16]; } $posix_object;
${IMPORTS.map(([type, name, parameters]) => printImport(type, name, parameters)).join("\n")}
#ifdef __linux__
${printImport("int", "sched_getaffinity", "int, __SIZE_TYPE__, void *")}
#elif defined __APPLE__ || defined __FreeBSD__
${printImport("long", "sysconf", "int")}
#endif
/* The processors that this thread may use, or 1 where we cannot ask. */
$local int $processors(void) {
  int $count = 0;
#ifdef __linux__
  unsigned long $mask[256] = {0};
  if ($sched_getaffinity(0, sizeof $mask, $mask) == 0)
    for (int $at = 0; $at < 256; $at++) $count += __builtin_popcountl($mask[$at]);
#elif defined __APPLE__ || defined __FreeBSD__
  $count = (int)$sysconf(58); /* _SC_NPROCESSORS_ONLN */
#endif
  return $count > 0 ? $count : 1;
}
#if defined __linux__ && !defined __ANDROID__
${printImport("int", "sched_getcpu", "void")}
${printImport("int", "pthread_getaffinity_np", "__UINTPTR_TYPE__, __SIZE_TYPE__, void *")}
${printImport("int", "pthread_setaffinity_np", "__UINTPTR_TYPE__, __SIZE_TYPE__, const void *")}
/* Moves a thread that waits for this processor to another. It is not pinned: its own mask is put back at once. */
$local void $send_away(__UINTPTR_TYPE__ $thread) {
  unsigned long $mask[1024 / __SIZEOF_LONG__ / 8] = {0};
  const unsigned $here = (unsigned)$sched_getcpu(), $bits = 8 * sizeof *$mask;
  if ($here >= 1024 || $pthread_getaffinity_np($thread, sizeof $mask, $mask)) return;
  const unsigned long $allowed = $mask[$here / $bits];
  $mask[$here / $bits] &= ~(1ul << $here % $bits);
  if ($mask[$here / $bits] == $allowed || $pthread_setaffinity_np($thread, sizeof $mask, $mask)) return;
  $mask[$here / $bits] = $allowed;
  $pthread_setaffinity_np($thread, sizeof $mask, $mask);
}
#else
$local void $send_away(__UINTPTR_TYPE__ $thread) { (void)$thread; }
#endif`,
};
