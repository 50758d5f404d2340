/* The processors that the program may use: its affinity mask, and the quotas of its control groups. */
#pragma once
#include "posix.h"

#if defined __linux__
enum { mask_bits = 8 * sizeof(long), mask_words = 4096 / mask_bits };
typedef struct {
  unsigned long words[mask_words];
} processor_mask;

int sched_getaffinity(int, __SIZE_TYPE__, void *) imported("sched_getaffinity");
void *open_file(const char *, const char *) imported("fopen");
char *fgets(char *, int, void *) imported("fgets");
int fclose(void *) imported("fclose");
int snprintf(char *, __SIZE_TYPE__, const char *, ...) imported("snprintf");
long strtol(const char *, char **, int) imported("strtol");
optional(int, binding_policy, (void), "omp_get_proc_bind");
optional(int, place_count, (void), "omp_get_num_places");
optional(int, place_size, (int), "omp_get_place_num_procs");
optional(void, place_members, (int, int *), "omp_get_place_proc_ids");

/* Of a thread; 0 is the running one. Under OMP_PROC_BIND the OpenMP library has pinned it, and all its places count. */
local processor_mask mask_of(int thread) {
  processor_mask mask = {{0}};
  sched_getaffinity(thread, sizeof mask, &mask);
  if (!binding_policy || !place_count || !place_size || !place_members || binding_policy() == 0) return mask;
  for (int place = place_count() - 1; place >= 0; place--) {
    int members[1024];
    const int size = place_size(place);
    if (size > 1024) continue;
    place_members(place, members);
    for (int at = 0; at < size; at++)
      if (members[at] < 4096) mask.words[members[at] / mask_bits] |= 1ul << members[at] % mask_bits;
  }
  return mask;
}

/* The first two numbers in a file of a group, or zeros. */
local void read_numbers(const char *root, const char *group, const char *name, long numbers[2]) {
  char text[640], *rest = text;
  void *const file = snprintf(text, sizeof text, "%s%s/%s", root, group, name) > 0 ? open_file(text, "re") : 0;
  if (!file || !fgets(text, sizeof text, file)) text[0] = 0;
  if (file) fclose(file);
  numbers[0] = strtol(rest, &rest, 10);
  numbers[1] = strtol(rest, &rest, 10);
}

/* The least quota of the process's groups and their parents, in whole processors, under either version of cgroups. */
local int within_quota(int count) {
  char line[512];
  void *const groups = open_file("/proc/self/cgroup", "re");
  while (groups && fgets(line, sizeof line, groups)) {
    char *const group = __builtin_strchr(line, '/');
    const int is_unified = line[0] == '0';
    if (!group) continue;
    if (!is_unified && !__builtin_strstr(line, ":cpu:") && !__builtin_strstr(line, ":cpu,") && !__builtin_strstr(line, ",cpu:"))
      continue;
    for (char *end = group + __builtin_strcspn(group, "\n"); end; end = __builtin_strrchr(group, '/')) {
      long quota[2], period[2];
      *end = 0;
      if (is_unified) read_numbers("/sys/fs/cgroup", group, "cpu.max", quota);
      else read_numbers("/sys/fs/cgroup/cpu", group, "cpu.cfs_quota_us", quota);
      if (quota[0] <= 0) continue;
      if (is_unified) period[0] = quota[1];
      else read_numbers("/sys/fs/cgroup/cpu", group, "cpu.cfs_period_us", period);
      if (period[0] > 0 && (quota[0] - 1) / period[0] < count) count = (int)((quota[0] - 1) / period[0]) + 1;
    }
  }
  if (groups) fclose(groups);
  return count;
}

local int processors(void) {
  const processor_mask mask = mask_of(getpid());
  int count = 0;
  for (int at = 0; at < mask_words; at++) count += __builtin_popcountl(mask.words[at]);
  return count > 1 ? within_quota(count) : 1;
}

#elif defined __APPLE__ || defined __FreeBSD__
long sysconf(int) imported("sysconf");
local int processors(void) {
  const long online = sysconf(58);
  return online > 1 ? (int)online : 1;
}

#else
local int processors(void) { return 1; }
#endif
