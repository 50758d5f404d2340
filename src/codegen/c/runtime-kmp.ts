/**
 * Calls of LLVM's libomp, as its kmp.h declares them. Its upper bounds are inclusive. In a program that also links
 * libgomp, that may answer the `omp_` functions, so each fork names its size and a thread's number comes from the fork.
 */
import { KMP_SCHEDULES, scheduleOf, type Threading } from "../../ir/threading.js";
import type { ThreadRuntime } from "./runtime.js";
import { OMP_QUERIES, TRIPS } from "./support-chunks.js";
import { partOf, type Definition } from "./support.js";
import { printRange, runtimeOf } from "./team.js";

const KMP: Definition = {
  name: "kmp_thread",
  needs: [OMP_QUERIES, TRIPS],
  text: `
int __kmpc_global_thread_num(const void *);
void __kmpc_push_num_threads(const void *, int, int);
void __kmpc_fork_call(const void *, int, void (*)(int *, int *, void *), ...);
void __kmpc_barrier(const void *, int);
void __kmpc_critical(const void *, int, void *);
void __kmpc_end_critical(const void *, int, void *);
static __attribute__((__unused__)) long long $kmp_lock[4];
typedef struct { int $id; $trips $loop; long long $low, $high, $stride; } $kmp_thread;
FUNCTION const void *$kmp_place(void) {
  static const struct { int $flags[4]; const char *$source; } $here = {{0, 2, 0, 0}, ";unknown;unknown;0;0;;"};
  return &$here;
}
FUNCTION void $kmp_fork(void (*$work)(int *, int *, void *), void *$data, int $threads) {
  if ($threads == 0) $threads = omp_get_max_threads();
  __kmpc_push_num_threads($kmp_place(), __kmpc_global_thread_num($kmp_place()), $threads);
  __kmpc_fork_call($kmp_place(), 1, $work, $data);
}`,
};

const FORK = partOf(KMP, "kmp_fork");

const STATIC_LOOP: Definition = {
  name: "kmp_static_next",
  needs: [KMP],
  text: `
void __kmpc_for_static_init_8(const void *, int, int, int *, long long *, long long *, long long *, long long, long long);
void __kmpc_for_static_fini(const void *, int);
/* The library gives the first chunk, which may reach past the end, and the distance to the thread's next one. */
FUNCTION void $kmp_static_start($kmp_thread *$self, $trips $loop, int $kind, long long $size) {
  int $is_last = 0;
  $self->$loop = $loop, $self->$low = 0, $self->$high = $loop.$count - 1, $self->$stride = 1;
  if ($loop.$count == 0) return;
  __kmpc_for_static_init_8($kmp_place(), $self->$id, $kind, &$is_last, &$self->$low, &$self->$high, &$self->$stride, 1, $size);
  if ($kind == ${KMP_SCHEDULES.static}) $self->$stride = $loop.$count;
}
FUNCTION int $kmp_static_next($kmp_thread *$self, long long *$from, long long *$to) {
  const long long $low = $self->$low, $high = $self->$high;
  $self->$low += $self->$stride, $self->$high += $self->$stride;
  if ($low <= $high && $low < $self->$loop.$count) return $chunk(&$self->$loop, $low, $high + 1, $from, $to);
  if ($self->$loop.$count > 0) __kmpc_for_static_fini($kmp_place(), $self->$id);
  return 0;
}`,
};

const DISPATCH_LOOP: Definition = {
  name: "kmp_dispatch_next",
  needs: [KMP],
  text: `
void __kmpc_dispatch_init_8(const void *, int, int, long long, long long, long long, long long);
int __kmpc_dispatch_next_8(const void *, int, int *, long long *, long long *, long long *);
FUNCTION void $kmp_dispatch_start($kmp_thread *$self, $trips $loop, int $kind, long long $size) {
  $self->$loop = $loop;
  if ($loop.$count > 0) __kmpc_dispatch_init_8($kmp_place(), $self->$id, $kind, 0, $loop.$count - 1, 1, $size);
}
FUNCTION int $kmp_dispatch_next($kmp_thread *$self, long long *$from, long long *$to) {
  int $is_last = 0;
  return $self->$loop.$count > 0
      && __kmpc_dispatch_next_8($kmp_place(), $self->$id, &$is_last, &$self->$low, &$self->$high, &$self->$stride)
      && $chunk(&$self->$loop, $self->$low, $self->$high + 1, $from, $to);
}`,
};

export function kmpRuntime(threading: Threading): ThreadRuntime {
  return runtimeOf(
    {
      parameters: "int *$id, __attribute__((__unused__)) int *$number, void *$data",
      prologue: (support) => [
        `__attribute__((__unused__)) ${support.use(KMP)} $self[1] = {{*$id, {0, 0, 1, 0}, 0, 0, 0}};`,
      ],
      launch: ({ work, data, threads }, _, { support }) => `${support.use(FORK)}(${work}, ${data}, ${threads});`,
      share(loop, _, setting) {
        const { support } = setting;
        const { prefix } = support;
        const schedule = scheduleOf(loop, threading);
        const next = support.use(schedule.startsWith("static") ? STATIC_LOOP : DISPATCH_LOOP);
        const plan = `${KMP_SCHEDULES[schedule]} /* ${schedule} */, ${threading.chunkSize ?? 1}`;
        const trips = `${prefix}trips_of(${printRange(loop, setting)})`;
        return { start: `${next.replace(/next$/, "start")}(${prefix}self, ${trips}, ${plan});`, next };
      },
      barrier: "__kmpc_barrier($kmp_place(), *$id);",
      lock: "__kmpc_critical($kmp_place(), *$id, $kmp_lock);",
      unlock: "__kmpc_end_critical($kmp_place(), *$id, $kmp_lock);",
      threadCount: (support) => (support.use(OMP_QUERIES), "omp_get_max_threads()"),
      threadNumber: (support) => `*${support.prefix}number`,
    },
    threading,
  );
}
