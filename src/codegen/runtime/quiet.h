/*
 * Switches warnings off for our code, from `quiet` to `quiet_end`.
 *
 * Tiles that are larger than a fixed array are dead code, and a copy may be of a variable that no iteration reads.
 * Inlining and unrolling put constants and comparisons where the source has variables, even into a division that is
 * never reached. Nor does our code follow the project's style. The original loops stay outside, so true warnings
 * still come from there.
 */
#pragma once

#define pragma_of(words) _Pragma(#words)
#define ignore(warning) pragma_of(GCC diagnostic ignored warning)

#ifdef __clang__
#define quiet _Pragma("GCC diagnostic push") ignore("-Weverything")
#else
/* gcc has no name for all warnings. The first lets an older version pass over those that it lacks. */
#define quiet _Pragma("GCC diagnostic push") ignore("-Wpragmas") ignore("-Wunused-macros") ignore("-Wundef") \
  ignore("-Warray-bounds") ignore("-Wstringop-overflow") ignore("-Wstringop-overread") ignore("-Wrestrict") \
  ignore("-Wuninitialized") ignore("-Wmaybe-uninitialized") ignore("-Wnull-dereference") ignore("-Waddress") \
  ignore("-Wtautological-compare") ignore("-Wtype-limits") ignore("-Wbool-compare") ignore("-Wbool-operation") \
  ignore("-Wint-in-bool-context") ignore("-Wlogical-op") ignore("-Wduplicated-cond") ignore("-Wduplicated-branches") \
  ignore("-Wdiv-by-zero") ignore("-Woverflow") ignore("-Wstrict-overflow") ignore("-Wshift-overflow") \
  ignore("-Wshift-count-overflow") ignore("-Wshift-count-negative") ignore("-Wshift-negative-value") \
  ignore("-Wconversion") ignore("-Wsign-conversion") ignore("-Wfloat-conversion") ignore("-Wtraditional-conversion") \
  ignore("-Wdouble-promotion") ignore("-Wfloat-equal") ignore("-Wunsuffixed-float-constants") ignore("-Wsign-compare") \
  ignore("-Wcast-qual") ignore("-Wcast-align") ignore("-Wbad-function-cast") ignore("-Wstrict-aliasing") \
  ignore("-Wshadow") ignore("-Wshadow=local") ignore("-Wshadow=compatible-local") ignore("-Wredundant-decls") \
  ignore("-Wmissing-prototypes") ignore("-Wmissing-declarations") ignore("-Wmissing-variable-declarations") \
  ignore("-Wpadded") ignore("-Waggregate-return") ignore("-Wvla") ignore("-Wlong-long") ignore("-Wc++-compat") \
  ignore("-Wdeclaration-after-statement") ignore("-Wc90-c99-compat") ignore("-Wc99-c11-compat") ignore("-Winline") \
  ignore("-Wsuggest-attribute=const") ignore("-Wsuggest-attribute=pure") ignore("-Wsuggest-attribute=malloc") \
  ignore("-Wsuggest-attribute=noreturn") ignore("-Wsuggest-attribute=cold") ignore("-Wstack-protector") \
  ignore("-Waggressive-loop-optimizations") ignore("-Wvector-operation-performance") ignore("-Wdisabled-optimization") \
  ignore("-Wlarger-than=") ignore("-Wframe-larger-than=") ignore("-Wstack-usage=") \
  ignore("-Wattribute-alias") ignore("-Wmissing-attributes") ignore("-Wnested-externs")
#endif
#define quiet_end _Pragma("GCC diagnostic pop")
