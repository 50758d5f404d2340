/* Prints "memory RESIDENT HEAP", both peaks in bytes, when the program ends. Link with --wrap=malloc --wrap=free. */
#include <malloc.h>
#include <stdatomic.h>
#include <stdio.h>

void *__real_malloc(size_t bytes);
void __real_free(void *block);

static atomic_llong taken, peak;

void *__wrap_malloc(size_t bytes) {
  void *block = __real_malloc(bytes);
  long long now = taken += (long long)malloc_usable_size(block), seen = peak;
  while (now > seen && !atomic_compare_exchange_weak(&peak, &seen, now)) continue;
  return block;
}

void __wrap_free(void *block) {
  taken -= (long long)malloc_usable_size(block);
  __real_free(block);
}

/* getrusage would also count the parent's pages from before exec. */
__attribute__((destructor)) static void report(void) {
  char line[256];
  long long kibibytes = 0;
  FILE *status = fopen("/proc/self/status", "r");
  while (status && fgets(line, sizeof line, status))
    if (sscanf(line, "VmHWM: %lld", &kibibytes) == 1) printf("memory %lld %lld\n", kibibytes * 1024, (long long)peak);
}
