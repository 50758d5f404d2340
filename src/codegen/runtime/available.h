/* The source's test for a failed allocation, where the new loops do without its memory. */
#pragma once

/* The memory is never touched, so it takes no pages. Without `volatile`, compilers drop the call. */
static inline int available(long long bytes) {
  void *volatile memory = bytes > 0 && bytes < 1LL << 48 && bytes < __PTRDIFF_MAX__ ? __builtin_malloc((__SIZE_TYPE__)bytes) : 0;
  const int granted = memory != 0;
  __builtin_free(memory);
  return granted;
}
