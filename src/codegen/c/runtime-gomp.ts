/** Calls of GNU libgomp, as its ABI has them in libgomp_g.h. A team with one shared loop starts both in one call. */
import { nodesOf } from "../../ir/expression.js";
import { descendantsOf, type Loop } from "../../ir/loop-ast.js";
import { scheduleOf, type Threading } from "../../ir/threading.js";
import { flatten } from "../nodes.js";
import type { Team, ThreadRuntime } from "./runtime.js";
import { OMP_QUERIES, TRIPS } from "./support-chunks.js";
import { partOf, type Definition } from "./support.js";
import { printRange, runtimeOf } from "./team.js";

const GOMP: Definition = {
  name: "gomp_thread",
  needs: [OMP_QUERIES, TRIPS],
  text: `
void GOMP_parallel(void (*)(void *), void *, unsigned, unsigned);
void GOMP_barrier(void);
void GOMP_atomic_start(void);
void GOMP_atomic_end(void);
void GOMP_loop_end_nowait(void);
/* After a start call, first_answer holds what it said of the first chunk. At other times it is -1. */
typedef struct { $trips $loop; long $low, $high; int $first_answer; } $gomp_thread;
/* libgomp counts in long. Where that is too narrow, a trip stands for several. */
FUNCTION $trips $gomp_trips(long long $first, long long $end, long long $step) {
  const $trips $loop = $trips_of($first, $end, $step);
  return sizeof(long) < 8 ? $trips_of($first, $end, $step * (($loop.$count >> 29) + 1)) : $loop;
}`,
};

const GOMP_TRIPS = partOf(GOMP, "gomp_trips");

type Kind = "static" | "dynamic" | "guided" | "runtime";

/** The `runtime` calls take no chunk. */
function callsFor(kind: Kind): Definition {
  const chunk = kind === "runtime" ? "" : "long, ";
  return {
    name: `gomp_${kind}_next`,
    needs: [GOMP],
    text: `
void GOMP_parallel_loop_${kind}(void (*)(void *), void *, unsigned, long, long, long, ${chunk}unsigned);
_Bool GOMP_loop_${kind}_start(long, long, long, ${chunk}long *, long *);
_Bool GOMP_loop_${kind}_next(long *, long *);
FUNCTION void $gomp_${kind}_start($gomp_thread *$self, $trips $loop${chunk && ", long $size"}) {
  $self->$loop = $loop;
  $self->$first_answer = GOMP_loop_${kind}_start(0, (long)$loop.$count, 1, ${chunk && "$size, "}&$self->$low, &$self->$high);
}
FUNCTION int $gomp_${kind}_next($gomp_thread *$self, long long *$from, long long *$to) {
  const int $more = $self->$first_answer < 0 ? GOMP_loop_${kind}_next(&$self->$low, &$self->$high) : $self->$first_answer;
  $self->$first_answer = -1;
  if ($more) return $chunk(&$self->$loop, $self->$low, $self->$high, $from, $to);
  GOMP_loop_end_nowait();
  return 0;
}`,
  };
}

/** The team's only shared loop, if that runs once and the caller can work out its bounds. */
function onlyLoopOf({ body }: Team): Loop | undefined {
  const shared = descendantsOf(body).filter((node): node is Loop => node.kind === "loop" && node.shared !== undefined);
  const [loop] = shared;
  const outermost = flatten(body);
  if (shared.length !== 1 || !outermost.includes(loop!)) return undefined;
  const isSimple =
    outermost.slice(0, outermost.indexOf(loop!)).every(({ kind }) => kind === "declare" || kind === "buffer") &&
    [loop!.lower, loop!.upper]
      .flatMap((bound) => nodesOf(bound))
      .every(({ kind }) => kind !== "local" && kind !== "element" && kind !== "captured");
  return isSimple ? loop : undefined;
}

export function gompRuntime(threading: Threading): ThreadRuntime {
  /** A static chunk of 0 is one block for each thread. */
  const planOf = (loop: Loop): { kind: Kind; chunk: string } => {
    const schedule = scheduleOf(loop, threading);
    const chunk = schedule === "runtime" ? "" : `, ${schedule === "static" ? 0 : (threading.chunkSize ?? 1)}`;
    return { kind: schedule === "static-chunked" ? "static" : schedule, chunk };
  };
  return runtimeOf(
    {
      parameters: "void *$data",
      prologue: (support) => [
        `__attribute__((__unused__)) ${support.use(GOMP)} $self[1] = {{{0, 0, 1, 0}, 0, 0, -1}};`,
      ],
      launch({ work, data, threads }, team, setting) {
        const loop = onlyLoopOf(team);
        if (!loop) return `GOMP_parallel(${work}, ${data}, ${threads}, 0);`;
        const { kind, chunk } = planOf(loop);
        const { support } = setting;
        const count = `(long)${support.use(GOMP_TRIPS)}(${printRange(loop, setting)}).${support.prefix}count`;
        return `GOMP_parallel_loop_${kind}(${work}, ${data}, ${threads}, 0, ${count}, 1${chunk}, 0);`;
      },
      share(loop, team, setting) {
        const { kind, chunk } = planOf(loop);
        const { support } = setting;
        const { prefix } = support;
        const trips = `${support.use(GOMP_TRIPS)}(${printRange(loop, setting)})`;
        const start = onlyLoopOf(team)
          ? `${prefix}self->${prefix}loop = ${trips};`
          : `${prefix}gomp_${kind}_start(${prefix}self, ${trips}${chunk});`;
        return { start, next: support.use(callsFor(kind)) };
      },
      barrier: "GOMP_barrier();",
      lock: "GOMP_atomic_start();",
      unlock: "GOMP_atomic_end();",
      threadCount: (support) => (support.use(OMP_QUERIES), "omp_get_max_threads()"),
      threadNumber: (support) => (support.use(OMP_QUERIES), "omp_get_thread_num()"),
    },
    threading,
  );
}
