/** A program whose team records which thread ran each iteration, and the means to build it for each runtime. */
import { join } from "node:path";
import { expect } from "vitest";
import { binary, convert, type Expression, type Local } from "../../../src/ir/expression.js";
import type { Node } from "../../../src/ir/loop-ast.js";
import { hasBarriers, type Threading } from "../../../src/ir/threading.js";
import { INT } from "../../../src/ir/types.js";
import { compile, findCompiler, findGcc, run, scratchFolder } from "../../support/c.js";
import { array, assign, at, cell, literal, loop, parameter, program, splice } from "./fixture.js";

export const LIBRARIES = {
  auto: "-fopenmp",
  openmp: "-fopenmp",
  gomp: "-lgomp",
  kmp: "-lomp",
  thrd: "-pthread",
} as const;
export const QUIET_BUILD = ["-std=c99", "-Wall", "-Wextra", "-Werror", "-pthread"];

export const gcc = findGcc();
export const gccWithLibomp = findCompiler(["gcc"], ["-lomp"]);

export function runOn(program: string, threads: number, env: Record<string, string> = {}) {
  const waiting = { OMP_WAIT_POLICY: "passive", KMP_BLOCKTIME: "0", OMP_DYNAMIC: "false" };
  return run(program, [], { env: { OMP_NUM_THREADS: `${threads}`, LOOPWRIGHT_THREADS: "", ...waiting, ...env } });
}

/** The lines that `main` prints on three threads. One of the files defines `team`. */
export async function linesOf(
  main: string,
  { files = [] as string[], flags = [] as string[], compiler = gcc!, env = {} },
) {
  const folder = scratchFolder(Object.fromEntries(files.map((text, at) => [`${at}.c`, text])));
  const paths = files.map((_, at) => join(folder, `${at}.c`));
  const { program } = await compile(compiler, HARNESS + main, [...QUIET_BUILD, ...paths, ...flags]);
  const { status, stdout, stderr } = await runOn(program, 3, env);
  expect([status, stderr]).toEqual([0, ""]);
  return stdout.trim().split("\n");
}

const one = literal("1", INT);
const int = (name: string, ...subscripts: string[]) => cell(name, subscripts, INT);
const add = (target: Expression, value: Expression) => assign(target as never, binary("+", target, value));
const part: Local = { kind: "local", type: INT, name: "part" };
const thread: Expression = { kind: "call", type: INT, callee: "__builtin_thread", operands: [] };
const strided = (counter: string, shared: "even" | "uneven", body: Node[]) =>
  loop(counter, "n - 1", body, { lower: at(2), step: 3, shared });

const when = binary(">", at("n"), at(3));
const start: Node = { kind: "declare", local: part, value: literal("0", INT) };
const reduce: Node = { kind: "reduce", body: [add(int("total"), part)] };
const step = add(int("total"), one);
const loops = [
  strided("@i", "uneven", [
    loop("@j", "@i", [assign(int("own", "@j"), convert(at("@i"), INT))]),
    loop("@j", "@i", [add(part, int("own", "@j"))]),
  ]),
  strided("@i", "uneven", [add(int("visits", "@i"), one)]),
];

/** The first team is one loop. The second has all else: buffers, loops with no barrier between, singles, reductions. */
function bodyFor({ runtime }: Threading): Node[] {
  const barrier: Node = { kind: "barrier" };
  const steps = loop("@t", "9", [...loops, barrier, { kind: "single", body: [step] }]);
  return [
    {
      kind: "team",
      body: [strided("@i", "even", [assign(int("owner", "@i"), thread), add(int("visits", "@i"), one)])],
    },
    hasBarriers(runtime)
      ? { kind: "team", when, body: [start, steps, barrier, reduce] }
      : loop("@t", "9", [{ kind: "team", when, body: [start, ...loops, reduce] }, step]),
  ];
}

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
  return splice(source, [program({ parameters: [parameter("n")], arrays }, bodyFor(threading), { buffers })], {
    threading,
  }).code;
}

/**
 * `letters(n, team)` prints a letter for each iteration: `a` for the first thread that ran any, `b` for the next.
 * `meet(count, team)` holds each thread until so many are in the team, and prints how many ran iterations.
 */
export const HARNESS = String.raw`
#define _GNU_SOURCE
#include <dirent.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>
int team(int, int *);
static int threads_seen, meeting, awaited, arrived;
void (*in_team)(void);
int this_thread(void) {
  static __thread int number, met;
  if (met != meeting) met = meeting, __atomic_add_fetch(&arrived, 1, __ATOMIC_RELAXED);
  for (int naps = 0; __atomic_load_n(&arrived, __ATOMIC_RELAXED) < awaited && naps < 5000; naps++) usleep(1000);
  if (in_team) in_team();
  return number ? number : (number = __atomic_add_fetch(&threads_seen, 1, __ATOMIC_RELAXED));
}
void meet(int count, int (*work)(int, int *)) {
  int owner[200];
  meeting++, arrived = 0, awaited = count;
  if (!work(42, owner)) printf("wrong ");
  printf("%d\n", arrived), fflush(stdout), awaited = 0;
}
int threads_alive(void) {
  DIR *const tasks = opendir("/proc/self/task");
  int count = -2;
  while (readdir(tasks)) count++;
  return closedir(tasks), count;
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
