/*
 * Overlap checks for tables of row pointers.
 *
 * Heapsort needs no callback and has no bad case; the rows of one array all have one width, so their starts suffice.
 */
#pragma once
#include "range.h"

/*
 * The range row, counted from each of count pointers in a table. Without a table it stands for itself. All rows lie in
 * hull, and where they ascend, each ends before the next starts.
 */
typedef struct { const void *table; long long count; range row, hull; int ascends; } rows;

static inline long long row_start(rows a, long long at) {
  __UINTPTR_TYPE__ address = 0;
  long long start;
  if (a.table) __builtin_memcpy(&address, (const char *)a.table + at * (long long)sizeof address, sizeof address);
  return (void)__builtin_add_overflow(address, a.row.low, &start), start;
}

static inline rows rows_of(const void *table, long long count, range row) {
  const long long limit = 1LL << 48;
  rows r = {table, row.low < row.high ? count : 0, row, row, 0};
  long long i, least = __LONG_LONG_MAX__, most = -__LONG_LONG_MAX__, before = 0;
  if (!table || r.count <= 0) return r;
  r.hull = between(-__LONG_LONG_MAX__, __LONG_LONG_MAX__);
  if (row.low < -limit || row.high > limit) return r;
  for (r.ascends = 1, i = 0; i < count; i++) {
    const long long start = row_start(r, i);
    r.ascends &= i == 0 || (start >= before && (unsigned long long)start - (unsigned long long)before >= (unsigned long long)(row.high - row.low));
    least = start < least ? start : least;
    most = start > most ? start : most;
    before = start;
  }
  if (!__builtin_add_overflow(most, row.high - row.low, &most)) r.hull = between(least, most);
  return r;
}

/* The pointers of several tables, copied into one. Its count is negative where that has failed. */
typedef struct { void *table; long long count, room; } row_list;

static inline void add_rows(row_list *list, const void *table, long long count) {
  const long long size = (long long)sizeof(void *), most = 1L << 20;
  if (list->count < 0 || count <= 0) return;
  if (list->count + count > list->room) {
    const long long room = 2 * (list->count + count) < most ? 2 * (list->count + count) : most;
    void *const grown = list->count + count > most ? 0 : __builtin_realloc(list->table, (__SIZE_TYPE__)(room * size));
    if (!grown) {
      list->count = -1;
      return;
    }
    list->table = grown;
    list->room = room;
  }
  __builtin_memcpy((char *)list->table + list->count * size, table, (__SIZE_TYPE__)(count * size));
  list->count += count;
}

/* Whether a row of a meets a row or the table of b, or the reverse; with self, whether two rows of a meet. */
static inline int rows_apart(rows a, rows b, int self) {
  const long long n = a.count, limit = 1LL << 48;
  const range a_table = cell((__UINTPTR_TYPE__)a.table, n * (long long)sizeof(void *));
  const range b_table = b.table ? cell((__UINTPTR_TYPE__)b.table, b.count * (long long)sizeof(void *)) : nowhere();
  long long *starts, i, width, at = 0;
  int ok = 1;
  if (n <= 0 || b.count <= 0) return 1;
  if (apart(a.hull, b_table) && (self ? a.ascends : apart(a.hull, b.hull) && apart(b.hull, a_table))) return 1;
  if (a.row.low < -limit || a.row.high > limit) return 0;
  if (b.table && (b.row.low < -limit || b.row.high > limit)) return 0;
  width = a.row.high - a.row.low;
  /* The starts take 8 MiB at most, or half the bytes of the rows and their table. */
  if (n > 1L << 20 && width + (long long)sizeof(void *) < 16) return 0;
  if (n > __INT_MAX__ / 8 || !(starts = (long long *)__builtin_malloc((__SIZE_TYPE__)n * 8))) return 0;
  for (i = 0; i < n; i++) {
    starts[i] = row_start(a, i);
    if (i > 0 && starts[i] < starts[i - 1]) ok = 0;
  }
  for (i = n + n / 2 - 1; !ok && i > 0; i--) {
    /* Heapsort: the first steps build the heap, and each later one moves its top behind it. */
    const long long end = i < n ? i : n, from = i < n ? i : i - n, moved = starts[from];
    long long child;
    at = i < n ? 0 : from;
    starts[from] = starts[at];
    for (; (child = 2 * at + 1) < end; at = child) {
      if (child + 1 < end && starts[child + 1] > starts[child]) child++;
      if (starts[child] <= moved) break;
      starts[at] = starts[child];
    }
    starts[at] = moved;
  }
  for (ok = 1, i = 1; ok && self && i < n; i++) ok = starts[i - 1] + width <= starts[i];
  for (at = 0, i = b.table ? -1 : 0; ok && i < (self ? 0 : b.count); i++) {
    range r = b.row;
    long long end = n;
    if (i < 0) r = b_table;
    else if (b.table) r.low = row_start(b, i), r.high = r.low + (b.row.high - b.row.low);
    /* Rows that were allocated in turns lie close to the last one's place. */
    if (at > 0 && starts[at - 1] + width > r.low) end = at - 1, at = 0;
    else if (at + 2 < n && starts[at + 2] + width > r.low) end = at + 2;
    while (at < end) {
      const long long middle = (at + end) / 2;
      if (starts[middle] + width <= r.low) at = middle + 1;
      else end = middle;
    }
    ok = (at == n || starts[at] >= r.high) && (i < 0 || apart(r, a_table));
  }
  __builtin_free(starts);
  return ok;
}
