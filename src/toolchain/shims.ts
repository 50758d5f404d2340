/**
 * C that is linked into both programs, so that their output shows every bit and nothing else. The functions stand in
 * for the C library's. They are weak, so the user's own definitions win, and hidden, so shared libraries keep theirs.
 */

const PRELUDE = String.raw`
#define TEXT(name) #name
#define LABEL(prefix, name) __asm__(TEXT(prefix) #name)
#define STAND_IN(type, name, parameters) \
  __attribute__((weak, visibility("hidden"))) type lw_##name parameters LABEL(__USER_LABEL_PREFIX__, name); \
  type lw_##name parameters
`;

/** Prints floating-point numbers with enough digits to tell any two apart, whatever the format asks for. */
export const EXACT_PRINTING = String.raw`
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
${PRELUDE}
static int print(FILE *stream, const char *format, va_list arguments) {
  if (stream != stdout && stream != stderr) return vfprintf(stream, format, arguments);
  char *exact = malloc(3 * strlen(format) + 1), *end = exact;
  if (!exact) abort();
  while (*format) {
    if ((*end++ = *format++) != '%') continue;
    for (size_t n = strspn(format, "0123456789$#-+ '*"); n; n--) *end++ = *format++;
    const char *type = *format == '.' ? format + 1 + strspn(format + 1, "0123456789") : format;
    int is_long = *type == 'L';
    type += is_long || *type == 'l';
    if (*type && strchr("aAeEfFgG", *type)) {
      end += strlen(strcpy(end, is_long ? ".36Lg" : ".17g"));
      format = type + 1;
    } else if (*format) *end++ = *format++;
  }
  *end = 0;
  int count = vfprintf(stream, exact, arguments);
  free(exact);
  return count;
}
#define PRINT(stream) \
  va_list arguments; \
  va_start(arguments, format); \
  int count = print(stream, format, arguments); \
  va_end(arguments); \
  return count
STAND_IN(int, printf, (const char *format, ...)) { PRINT(stdout); }
STAND_IN(int, fprintf, (FILE *stream, const char *format, ...)) { PRINT(stream); }
STAND_IN(int, __printf_chk, (int level, const char *format, ...)) { (void)level; PRINT(stdout); }
STAND_IN(int, __fprintf_chk, (FILE *stream, int level, const char *format, ...)) { (void)level; PRINT(stream); }
`;

/** Each reading of a clock is 10 ms after the last, so timings and seeds agree between runs. */
export const FAKE_CLOCKS = String.raw`
#undef _POSIX_C_SOURCE
#define _POSIX_C_SOURCE 200809L
#include <sys/time.h>
#include <time.h>
${PRELUDE}
static long long microseconds(void) {
  static long long now;
  return __atomic_add_fetch(&now, 10000, __ATOMIC_RELAXED);
}
STAND_IN(clock_t, clock, (void)) { return (clock_t)(microseconds() * CLOCKS_PER_SEC / 1000000); }
STAND_IN(double, omp_get_wtime, (void)) { return (double)microseconds() / 1e6; }
STAND_IN(time_t, time, (time_t *into)) {
  time_t now = (time_t)(microseconds() / 1000000);
  return into ? (*into = now) : now;
}
STAND_IN(int, gettimeofday, (struct timeval *into, void *zone)) {
  long long now = microseconds();
  (void)zone;
  into->tv_sec = now / 1000000, into->tv_usec = now % 1000000;
  return 0;
}
STAND_IN(int, clock_gettime, (clockid_t which, struct timespec *into)) {
  long long now = microseconds();
  (void)which;
  into->tv_sec = now / 1000000, into->tv_nsec = now % 1000000 * 1000;
  return 0;
}
int lw_timespec_get(void *, int) LABEL(__USER_LABEL_PREFIX__, timespec_get);
int lwv_true_clock(int which, void *into) { return which == 0 && lw_timespec_get(into, 1) ? 0 : -1; }
`;

/** Our thread pool reads the clock too. It needs the true time, and must not move the program's. */
export function withTrueClockForPool(source: string): string {
  return source.replaceAll('_imported("clock_gettime")', '_imported("lwv_true_clock")');
}

/** Lets a file without `main` link, and prints nothing. */
export const SILENT_MAIN = "__attribute__((weak)) int main(void) { return 0; }\n";
