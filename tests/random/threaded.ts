/**
 * Random functions under OpenMP, without races. Some of their results depend on how the iterations are dealt out, or on
 * whether OpenMP is on at all; a static schedule makes those repeatable.
 */
import { Dice } from "./dice.js";
import { MARK } from "./print.js";

interface Draw {
  readonly dice: Dice;
  /** The matrix that a nest writes, and the two that it reads. */
  readonly arrays: readonly string[];
}

const omp = (text: string): string => `\n#pragma omp ${text}\n`;

/** The work for row `i`. It may set `j`, `k` and `s`. */
function row({ dice, arrays: [to, x, y] }: Draw): string {
  const cell = `${to}[i * m + j]`;
  const columns = (body: string): string => `for (j = 0; j < m; j++) ${body}`;
  const hinted = (body: string): string =>
    (dice.chance(0.5) ? omp(`simd${dice.pick(["", " simdlen(4)", " safelen(8)"])}`) : "") + columns(body);
  return dice.pick([
    hinted(`${cell} = 0.5 * ${cell} + ${x}[i * m + j]${MARK};`),
    `for (k = 0; k < n; k++) ${hinted(`${cell} += 0.01 * ${x}[i * m + k % 2] * ${y}[k * m + j]${MARK};`)}`,
    columns(`{ s = 0; for (k = 0; k < n; k++) s += ${x}[k * m + j] * ${y}[k * m]${MARK}; ${cell} = 0.01 * s; }`),
    `for (j = 1; j < m; j++) ${cell} = 0.5 * ${to}[i * m + j - 1] + ${x}[(i > 0 ? i - 1 : i) * m + j]${MARK};`,
    columns(`${to}[(n - 1 - i) * m + j] = halved(${x}[i * m + j])${MARK};`),
    columns(`${to}[order[i] * m + j] = ${x}[i * m + j] - 1${MARK};`),
  ]);
}

function rows(draw: Draw, rest = ""): string {
  const head = draw.dice.pick(["i = 0; i < n; i++", "i = n - 1; i >= 0; i--", "int i = 0; i < n; ++i"]);
  return `for (${head}) { ${row(draw)} ${rest} }`;
}

function schedule({ dice }: Draw): string {
  return dice.pick(["", "", " schedule(static, 2)", " schedule(dynamic, chunk)", " schedule(guided, CHUNK)"]);
}

const OWN = "private(j, k, s)";

const PIECES: Record<string, (draw: Draw) => string> = {
  combined: (draw) => {
    const listed = " default(none) shared(a, b, c, n, m, order, chunk)";
    const clause = draw.dice.pick([
      "",
      "",
      " if(n > 3)",
      " num_threads(2)",
      " firstprivate(m)",
      listed,
      " lastprivate(j)",
    ]);
    const own = clause.includes("last") ? "private(k, s)" : OWN;
    return omp(`parallel for ${own}${clause}${schedule(draw)}`) + rows(draw);
  },
  hidden: (draw) => `\n#ifdef _OPENMP${omp(`parallel for ${OWN}`)}#endif\n${rows(draw)}`,
  collapsed: ({ arrays: [to, x, y] }) =>
    `${omp("parallel for collapse(2) private(k)")}for (i = 0; i < n; i++) for (j = 0; j < m; j++)
       for (k = 0; k < n; k++) ${to}[i * m + j] += 0.01 * ${x}[k * m + j] * ${y}[k * m]${MARK};`,
  block: (draw) => {
    const { dice, arrays } = draw;
    const next = { dice, arrays: [...arrays.slice(1), arrays[0]!] };
    const between = dice.pick(["", "", `${omp("single")}out[0] += 1;`, `${omp("critical")}count++;`]);
    const wait = dice.chance(0.3) ? [" nowait", omp("barrier")] : ["", ""];
    const sweeps = `${omp(`for${wait[0]}${schedule(draw)}`)}${rows(draw)}${wait[1]}${between}${omp("for")}${rows(next)}`;
    return `${omp(`parallel ${OWN}`)}{ ${dice.chance(0.4) ? `for (int t = 0; t < 3; t++) { ${sweeps} }` : sweeps} }`;
  },
  counted: (draw) => {
    const update = draw.dice.pick([
      "count += i * 3;",
      "count -= order[i];",
      "count++;",
      "count++, order[n + i] = count;",
    ]);
    return omp(`parallel for schedule(static) ${OWN} reduction(+: count)`) + rows(draw, update);
  },
  // Two threads' sums give the same bits in either order, if they start from nothing.
  summed: (draw) =>
    `total = 0; ${omp(`parallel for schedule(static) num_threads(2) ${OWN} reduction(+: total)`)}${rows(draw, "total += 1.0 / (i + 3);")}
     out[1] += total;`,
  carried: (draw) => {
    const loop = rows(draw, "order[n + i] += seen++;");
    return draw.dice.chance(0.5)
      ? `${omp(`parallel for schedule(static) ${OWN} firstprivate(seen)`)}${loop}`
      : `${omp(`parallel ${OWN}`)}{ int seen = 1; ${omp("for schedule(static)")}${loop} }`;
  },
  sections: ({ dice, arrays: [to, x, y] }) => {
    const section = (own: string): string => `${omp("section")}${rows({ dice, arrays: [own, y!, y!] })}`;
    return `${omp(`parallel sections ${OWN} private(i)`)}{ ${section(to!)} ${section(x!)} }`;
  },
  serial: (draw) => rows(draw),
};

function kernel(seed: number): string {
  const dice = new Dice(seed);
  const pieces = dice.several(1, 3, () =>
    dice.pick(Object.values(PIECES))({ dice, arrays: dice.shuffled(["a", "b", "c"]) }),
  );
  return `void kernel_${seed}(int n, int m, double *a, double *b, double *c, int *restrict order, double *out) {
  int i = -1, j = -1, k = -1, chunk = n / 4 + 1, count = 5, seen = 1;
  double s = 0, total = 0;
  ${pieces.join("\n  ")}
  out[2] = count + seen${dice.chance(0.2) ? " + i" : ""};
}`;
}

/** Prints a hash for each call on standard output, and then how many assignments ran in the source's own text. */
export function threadedProgram(seeds: readonly number[]): string {
  return `#include <stdio.h>
#define CHUNK 3
static double half = 0.5, cells[3 * 37 * 21 + 3];
static double halved(double x) { return half * x; }
static long steps;
void step(void) { __atomic_fetch_add(&steps, 1, __ATOMIC_RELAXED); }
${seeds.map(kernel).join("\n")}
static void call(int seed, __typeof__(kernel_${seeds[0]}) *kernel, int n, int m) {
  int order[2 * 37];
  unsigned long long hash = 0, bits;
  for (volatile int at = 0; at < 2 * 37; at++) order[at] = at < n ? (at + 2) % n : 0;
  for (volatile unsigned at = 0; at < sizeof cells / 8; at++) cells[at] = at * 37 % 101 / 77.0;
  kernel(n, m, cells + 3, cells + 3 + n * m, cells + 3 + 2 * n * m, order, cells);
  for (volatile unsigned at = 0; at < sizeof cells / 8; at++)
    __builtin_memcpy(&bits, &cells[at], 8), hash = (hash ^ hash >> 31) * 31 + bits + order[at % (2 * 37)];
  printf("seed %d, %d by %d: %llx\\n", seed, n, m, hash);
}
int main(void) {
${seeds.map((seed) => `  call(${seed}, kernel_${seed}, 2, 3), call(${seed}, kernel_${seed}, 37, 21);`).join("\n")}
  printf("steps %ld", steps);
}
`;
}
