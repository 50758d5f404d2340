/** A program whose team records which thread ran each iteration, and the means to build it for each runtime. */
import { binary, convert, type Expression, type Local } from "../../../src/ir/expression.js";
import type { Node } from "../../../src/ir/loop-ast.js";
import type { Threading } from "../../../src/ir/threading.js";
import { INT } from "../../../src/ir/types.js";
import { findCompiler, findGcc, run } from "../../support/c.js";
import { array, assign, at, cell, literal, loop, parameter, program, splice } from "./fixture.js";

export const LIBRARIES = { openmp: "-fopenmp", gomp: "-lgomp", kmp: "-lomp", thrd: "-pthread" } as const;
export const QUIET_BUILD = ["-std=c99", "-Wall", "-Wextra", "-Werror", "-pthread"];

export const gcc = findGcc();
export const gccWithLibomp = findCompiler(["gcc"], ["-lomp"]);

export function runOn(program: string, threads: number, env: Record<string, string> = {}) {
  const waiting = { OMP_WAIT_POLICY: "passive", KMP_BLOCKTIME: "0", OMP_DYNAMIC: "false" };
  return run(program, [], { env: { OMP_NUM_THREADS: `${threads}`, LOOPWRIGHT_THREADS: "", ...waiting, ...env } });
}

const one = literal("1", INT);
const int = (name: string, ...subscripts: string[]) => cell(name, subscripts, INT);
const add = (target: Expression, value: Expression) => assign(target as never, binary("+", target, value));
const part: Local = { kind: "local", type: INT, name: "part" };
const thread: Expression = { kind: "call", type: INT, callee: "__builtin_thread", operands: [] };
const strided = (counter: string, shared: "even" | "uneven", body: Node[]) =>
  loop(counter, "n - 1", body, { lower: at(2), step: 3, shared });

/** The first team is one loop. The second has all else: buffers, loops with no barrier between, singles, reductions. */
const BODY: Node[] = [
  { kind: "team", body: [strided("@i", "even", [assign(int("owner", "@i"), thread), add(int("visits", "@i"), one)])] },
  {
    kind: "team",
    when: binary(">", at("n"), at(3)),
    body: [
      { kind: "declare", local: part, value: literal("0", INT) },
      loop("@t", "9", [
        strided("@i", "uneven", [
          loop("@j", "@i", [assign(int("own", "@j"), convert(at("@i"), INT))]),
          loop("@j", "@i", [add(part, int("own", "@j"))]),
        ]),
        strided("@i", "uneven", [add(int("visits", "@i"), one)]),
        { kind: "barrier" },
        { kind: "single", body: [add(int("total"), one)] },
      ]),
      { kind: "barrier" },
      { kind: "reduce", body: [add(int("total"), part)] },
    ],
  },
];

/** `int NAME(int n, int *owner)` is 1 where the team did all its work exactly once. The original loops do none of it. */
export function teamSource(threading: Threading, name = "team", prelude = ""): string {
  const source = `${prelude}
int this_thread(void);
#define __builtin_thread this_thread
static void ${name}_kernel(int n, int *owner, int *visits, int *result) {
  register int total = 0;
  /*@<*/(void)n, (void)owner, (void)visits;/*@>*/
  *result = total;
}
int ${name}(int n, int *owner) {
  int visits[200] = {0}, total, wanted = 10, right = 1;
  ${name}_kernel(n, owner, visits, &total);
  for (int i = 0; i < 200; i++) {
    const int runs = i < n && i % 3 == 2;
    right &= visits[i] == 11 * runs;
    wanted += 10 * runs * i * (i + 1);
  }
  return right && total == wanted;
}
`;
  const arrays = [
    array("owner", 1, undefined, INT),
    array("visits", 1, undefined, INT),
    array("total", 0, undefined, INT),
  ];
  const buffers = [{ name: "own", type: INT, size: [at("n")], perThread: true }];
  return splice(source, [program({ parameters: [parameter("n")], arrays }, BODY, { buffers })], { threading }).code;
}

/** `letters(n, team)` prints a letter for each iteration: `a` for the first thread that ran any, `b` for the next. */
export const HARNESS = String.raw`
#define _POSIX_C_SOURCE 200809L
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
int team(int, int *);
static int threads_seen;
int this_thread(void) {
  static __thread int number;
  return number ? number : (number = __atomic_add_fetch(&threads_seen, 1, __ATOMIC_RELAXED));
}
void letters(int n, int (*work)(int, int *)) {
  int owner[200], used = 0;
  char names[999] = {0};
  if (!work(n, owner)) printf("wrong ");
  for (int i = 2; i < n; i += 3) putchar(names[owner[i]] ? names[owner[i]] : (names[owner[i]] = (char)('a' + used++)));
  putchar('\n');
}
void *all_sizes(void *result) {
  int owner[200];
  for (int n = -1; n < 200; n += 1 + n / 6)
    if (!team(n, owner)) printf("wrong at %d\n", n);
  return result;
}
void from_three_threads(void) {
  pthread_t callers[3];
  for (int at = 0; at < 3; at++) pthread_create(&callers[at], 0, all_sizes, 0);
  for (int at = 0; at < 3; at++) pthread_join(callers[at], 0);
}
`;
