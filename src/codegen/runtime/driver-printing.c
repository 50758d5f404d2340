/* Prints floating-point numbers with enough digits to tell any two apart, whatever the format asks for. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include "driver-stand-in.h"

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
