/** Definitions for overlap checks and heap buffers. Addresses are integers here, so no pointer is ever out of bounds. */
import { partOf, type Definition } from "./support.js";

export const RANGE: Definition = {
  name: "range",
  text: `
/* The addresses from low up to, but not including, high. */
typedef struct { long long $low, $high; } $range;
FUNCTION int $apart($range $a, $range $b) { return $a.$high <= $b.$low || $b.$high <= $a.$low; }
FUNCTION $range $between(long long $low, long long $high) { $range $r = {$low, $high}; return $r; }
FUNCTION $range $nowhere(void) { return $between(__LONG_LONG_MAX__, -__LONG_LONG_MAX__); }
FUNCTION $range $cell(__UINTPTR_TYPE__ $at, long long $size) { return $between((long long)$at, (long long)$at + $size); }
/* What r covers when it is moved by first to last times stride * size bytes. On overflow, all memory. */
FUNCTION $range $sweep($range $r, long long $first, long long $last, long long $stride, long long $size) {
  if ($first > $last || $r.$low > $r.$high) return $nowhere();
  if (__builtin_mul_overflow($stride, $size, &$stride) || __builtin_mul_overflow($first, $stride, &$first)
      || __builtin_mul_overflow($last, $stride, &$last)
      || __builtin_add_overflow($r.$low, $first < $last ? $first : $last, &$r.$low)
      || __builtin_add_overflow($r.$high, $first < $last ? $last : $first, &$r.$high))
    return $between(-__LONG_LONG_MAX__, __LONG_LONG_MAX__);
  return $r;
}`,
};

export const APART: Definition = partOf(RANGE, "apart");
export const NOWHERE: Definition = partOf(RANGE, "nowhere");
export const CELL: Definition = partOf(RANGE, "cell");
export const SWEEP: Definition = partOf(RANGE, "sweep");

export const ROWS: Definition = {
  name: "rows",
  needs: [RANGE],
  text: `
/* The range row, counted from each of count pointers in a table. Without a table it stands for itself. */
typedef struct { const void *$table; long long $count; $range $row; } $rows;
FUNCTION $rows $rows_of(const void *$table, long long $count, $range $row) {
  $rows $r = {$table, $row.$low < $row.$high ? $count : 0, $row};
  return $r;
}`,
};

export const ROWS_OF: Definition = partOf(ROWS, "rows_of");

/** Heapsort needs no callback and has no bad case; the rows of one array all have one width, so their starts suffice. */
export const ROWS_APART: Definition = {
  name: "rows_apart",
  needs: [ROWS],
  text: `
FUNCTION long long $row_start($rows $a, long long $at) {
  __UINTPTR_TYPE__ $address = 0;
  if ($a.$table) __builtin_memcpy(&$address, (const char *)$a.$table + $at * (long long)sizeof $address, sizeof $address);
  return (long long)((unsigned long long)$address + (unsigned long long)$a.$row.$low);
}
/* Whether a row of a meets a row or the table of b, or the reverse; with self, whether two rows of a meet. */
FUNCTION int $rows_apart($rows $a, $rows $b, int $self) {
  const long long $n = $a.$count, $limit = 1LL << 48;
  const $range $a_table = $cell((__UINTPTR_TYPE__)$a.$table, $n * (long long)sizeof(void *));
  long long *$starts, $i, $width;
  int $ok = 1;
  if ($n <= 0 || $b.$count <= 0) return 1;
  if ($a.$row.$low < -$limit || $a.$row.$high > $limit) return 0;
  if ($b.$table && ($b.$row.$low < -$limit || $b.$row.$high > $limit)) return 0;
  $width = $a.$row.$high - $a.$row.$low;
  /* The starts take 8 MiB at most, or half the bytes of the rows and their table. */
  if ($n > 1L << 20 && $width + (long long)sizeof(void *) < 16) return 0;
  if ($n > __INT_MAX__ / 8 || !($starts = (long long *)__builtin_malloc((__SIZE_TYPE__)$n * 8))) return 0;
  for ($i = 0; $i < $n; $i++) {
    $starts[$i] = $row_start($a, $i);
    if ($i > 0 && $starts[$i] < $starts[$i - 1]) $ok = 0;
  }
  for ($i = $n + $n / 2 - 1; !$ok && $i > 0; $i--) {
    /* Heapsort: the first steps build the heap, and each later one moves its top behind it. */
    const long long $end = $i < $n ? $i : $n, $from = $i < $n ? $i : $i - $n, $moved = $starts[$from];
    long long $at = $i < $n ? 0 : $from, $child;
    $starts[$from] = $starts[$at];
    for (; ($child = 2 * $at + 1) < $end; $at = $child) {
      if ($child + 1 < $end && $starts[$child + 1] > $starts[$child]) $child++;
      if ($starts[$child] <= $moved) break;
      $starts[$at] = $starts[$child];
    }
    $starts[$at] = $moved;
  }
  for ($ok = 1, $i = 1; $ok && $self && $i < $n; $i++) $ok = $starts[$i - 1] + $width <= $starts[$i];
  for ($i = $b.$table ? -1 : 0; $ok && $i < ($self ? 0 : $b.$count); $i++) {
    $range $r = $b.$row;
    long long $at = 0, $end = $n;
    if ($i < 0) $r = $cell((__UINTPTR_TYPE__)$b.$table, $b.$count * (long long)sizeof(void *));
    else if ($b.$table) $r.$low = $row_start($b, $i), $r.$high = $r.$low + ($b.$row.$high - $b.$row.$low);
    while ($at < $end) {
      const long long $middle = ($at + $end) / 2;
      if ($starts[$middle] + $width <= $r.$low) $at = $middle + 1;
      else $end = $middle;
    }
    $ok = ($at == $n || $starts[$at] >= $r.$high) && ($i < 0 || $apart($r, $a_table));
  }
  __builtin_free($starts);
  return $ok;
}`,
};

/** 2^48 is more than any allocation, and sums of thousands of such sizes still fit. */
export const ALLOCATE: Definition = {
  name: "allocate",
  text: `
/* A product of sizes: 0 if one is negative, and at most 2^48, which is never allocated. */
FUNCTION long long $times(long long $a, long long $b) {
  return $a <= 0 || $b <= 0 ? 0 : __builtin_mul_overflow($a, $b, &$a) || $a > 1LL << 48 ? 1LL << 48 : $a;
}
/* Buffers are whole cache lines, placed from the first line boundary in the memory. */
FUNCTION long long $lines(long long $count, long long $size) { return ($times($count, $size) + 63) / 64 * 64; }
FUNCTION void *$place(char *$memory, long long $offset) { return $memory + (-(__UINTPTR_TYPE__)$memory & 63) + $offset; }
FUNCTION char *$allocate(long long $bytes) {
  return $bytes < 1LL << 48 && $bytes < __PTRDIFF_MAX__ - 64 ? (char *)__builtin_malloc((__SIZE_TYPE__)$bytes + 64) : 0;
}`,
};

export const TIMES: Definition = partOf(ALLOCATE, "times");
export const LINES: Definition = partOf(ALLOCATE, "lines");
export const PLACE: Definition = partOf(ALLOCATE, "place");
