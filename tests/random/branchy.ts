/**
 * Random loop bodies full of branches on data, as one C program that prints a hash for each call.
 *
 * The data sets traps for a careless rewrite. Arrays have exact sizes. Where `keep` is 0, the cells of `part` are not
 * there and `big` would overflow. `frozen` is read-only, and the test before its store never holds. Floats include
 * NaN, infinities and both zeros.
 */
import { Dice } from "./dice.js";

const TYPES = ["float", "float", "double", "double", "int", "unsigned", "short", "unsigned char", "long long"];

type Shape = "map" | "sum" | "product" | "table";

class Body {
  private readonly isReal: boolean;
  private locals = 0;

  constructor(
    private readonly dice: Dice,
    private readonly type: string,
    private readonly shape: Shape,
  ) {
    this.isReal = type === "float" || type === "double";
  }

  private input(): string {
    const choices = {
      map: ["a[i*n+j]", "b[i*n+j]", "a[i*n+j-1]", "a[(i-1)*n+j]", "a[j]"],
      sum: ["a[i]", "a[j]", "b[i]", "b[j]", "b[j*n+i]"],
      product: ["a[i*n+k]", "b[k*n+j]"],
      table: ["a[i]", "b[j]", "x[(i-1)*n+j]", "x[i*n+j-1]", "x[(i-1)*n+j-1]"],
    };
    return this.dice.pick(choices[this.shape]);
  }

  /** Integers stay small, so that only the traps overflow. */
  private value(known: string[], depth = 0): string {
    const { dice, isReal } = this;
    if (depth > 1 || dice.chance(0.4))
      return dice.pick([this.input(), this.input(), dice.pick(known), String(dice.between(0, 9))]);
    const [p, q] = [this.value(known, depth + 1), this.value(known, depth + 1)];
    const common = [
      `(${p} + ${q})`,
      `(${p} - ${q})`,
      `(${p} > ${q} ? ${p} : ${q})`,
      `(${this.test(known, 1)} ? ${p} : ${q})`,
    ];
    const suffix = this.type === "float" ? "f" : "";
    return dice.pick(
      isReal
        ? [
            ...common,
            `(${p} * ${q})`,
            `(${p} / (${q} + 0.5${suffix}))`,
            `(-${p})`,
            `fabs${suffix}(${p} - 0.5${suffix})`,
            `sqrt${suffix}(${p})`,
          ]
        : [
            ...common,
            `(${p} >> 1)`,
            `((${p} & 7) << 2)`,
            `(${p} / 3)`,
            `abs((int)${p} - 5)`,
            `(${this.test(known, 1)})`,
            `(j & 5)`,
          ],
    );
  }

  private test(known: string[], depth = 0): string {
    const { dice } = this;
    if (depth === 0 && dice.chance(0.3))
      return `(${this.test(known, 1)} ${dice.pick(["&&", "||"])} ${this.test(known, 1)})`;
    if (dice.chance(0.15)) return dice.pick(["keep[j]", "!keep[i]", "(i != j)"]);
    return `(${this.input()} ${dice.pick(["<", ">", "<=", ">=", "==", "!="])} ${this.value(known, 2)})`;
  }

  private assignment(targets: string[], known: string[], value = this.value(known)): string {
    const target = this.dice.pick(targets);
    if (target.startsWith("at") && this.dice.chance(0.7)) return `${target} = ${this.shape === "product" ? "k" : "j"};`;
    if (target.startsWith("at")) return `${target}++;`;
    if (this.isReal) return `${target} ${this.dice.pick(["=", "+=", "-="])} ${value};`;
    return this.dice.chance(0.3) ? `${target} += ${this.input()} & 3;` : `${target} = ${value} % 100;`;
  }

  private trap(targets: string[], known: string[]): string {
    const at = this.dice.pick(["i", "j"]);
    const store = (value: string): string => `if (keep[${at}]) ${this.assignment(targets, known, value)}`;
    return this.dice.pick([
      store(`part[${at}]`),
      store(`(part[${at}] * ${this.input()})`),
      store(`(big[${at}] + 1)`),
      store(`(7 / keep[${at}])`),
      `if (keep[${at}] > 1) frozen[${at}] = 1;`,
    ]);
  }

  statements(targets: string[], known: string[], depth = 0): string {
    const { dice } = this;
    const one = (): string => {
      if (dice.chance(0.12)) return this.trap(targets, known);
      if (depth > 1 || (depth > 0 && dice.chance(0.75))) return this.assignment(targets, known);
      const arm = (): string => {
        if (dice.chance(0.7)) return `{ ${this.statements(targets, known, depth + 1)} }`;
        const name = `t${this.locals++}`;
        const rest = this.statements(targets, [...known, name, name], depth + 1);
        return `{ ${this.type} ${name} = ${this.value(known)}; ${rest} ${this.assignment(targets, known, name)} }`;
      };
      return `if (${this.test(known)}) ${arm()}${dice.chance(0.4) ? ` else ${arm()}` : ""}`;
    };
    return dice.several(1, depth === 0 && dice.chance(0.6) ? 1 : 2, one).join(" ");
  }
}

function nestOf(dice: Dice, type: string): string {
  const shape = dice.pick<Shape>(["map", "sum", "sum", "product", "table"]);
  const body = new Body(dice, type, shape);
  const loop = (counter: string): string => `for (int ${counter} = 1; ${counter} < n; ${counter}++)`;
  if (shape === "table") {
    const [whenTrue, whenFalse] = [0, 1].map(() => body.statements(["h"], ["h"], 1));
    return `${loop("i")} ${loop("j")} { ${type} h = x[i*n+j-1]; if (a[i] > b[j]) { ${whenTrue} } else { ${whenFalse} } x[i*n+j] = h; }`;
  }
  const cell = shape === "sum" ? "i" : "i*n+j";
  const inPlace = dice.chance(0.35);
  const [s, u, at] = inPlace ? [`x[${cell}]`, `y[${cell}]`, `at[${cell}]`] : ["s", "u", "at_best"];
  const before = inPlace
    ? dice.pick(["", `${s} = 0; ${u} = b[${cell}]; ${at} = -1;`])
    : `${type} s = a[${cell}], u = b[${cell}]; int at_best = -1;`;
  const after = inPlace ? "" : `x[${cell}] = s; y[${cell}] = u; at[${cell}] = at_best;`;
  const statements = body.statements([s, s, u, at], [s, u]);
  if (shape === "sum") return `${loop("i")} { ${before} ${loop("j")} { ${statements} } ${after} }`;
  return `${loop("i")} ${loop("j")} { ${before} ${shape === "product" ? loop("k") : ""} { ${statements} } ${after} }`;
}

const PRELUDE = `#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
static const int frozen[64] = {1};
static unsigned state;
static int next(int limit) { state = state * 1664525u + 1013904223u; return (int)(state >> 12) % limit; }
static double real(void) {
  static const double odd[] = {0.0, -0.0, -0.0, NAN, INFINITY, -INFINITY};
  return next(200) < 6 ? odd[next(6)] : next(9) == 0 ? -0.0 : next(17) / 4.0 - 2;
}
static unsigned long long mix(unsigned long long hash, double value) {
  union { double value; unsigned long long bits; } cell = {value};
  return (hash ^ (value != value ? 1 : cell.bits ^ cell.bits >> 32)) * 1099511628211ull;
}
#define EACH(count, action) for (volatile int e = 0; e < (count); e++) action;
#define RUN(kernel, T, draw) { \\
  const int n = size, cells = n * n, kept = n - 5; \\
  T *a = malloc(cells * sizeof(T)), *b = malloc(cells * sizeof(T)), *part = malloc(kept * sizeof(T)); \\
  T *x = malloc(cells * sizeof(T)), *y = malloc(cells * sizeof(T)); \\
  int *at = malloc(cells * sizeof(int)), *keep = malloc(n * sizeof(int)), *big = malloc(n * sizeof(int)); \\
  unsigned long long hash = 0; \\
  state = n; \\
  EACH(cells, (a[e] = draw, b[e] = draw, x[e] = draw, y[e] = draw, at[e] = e)) \\
  EACH(kept, part[e] = draw) \\
  EACH(n, (keep[e] = e < kept && next(3), big[e] = keep[e] ? e : INT_MAX)) \\
  kernel(n, a, b, part, keep, big, (int *)frozen, x, y, at); \\
  EACH(cells, hash = mix(mix(mix(hash, x[e]), y[e]), at[e])) \\
  printf(#kernel " %d %llx\\n", n, hash); \\
}
`;

export function branchyProgram(seeds: readonly number[]): string {
  const kernels = seeds.map((seed) => {
    const dice = new Dice(seed);
    const [name, type] = [`nest${seed}`, dice.pick(TYPES)];
    const inputs = ["a", "b", "part"].map((array) => `const ${type} *restrict ${array}`).join(", ");
    const others = `const int *restrict keep, const int *restrict big, int *restrict frozen, ${type} *restrict x, ${type} *restrict y, int *restrict at`;
    return {
      text: `__attribute__((noinline)) void ${name}(int n, ${inputs}, ${others}) {\n#pragma scop\n  ${nestOf(dice, type)}\n#pragma endscop\n}\n`,
      call: `  RUN(${name}, ${type}, ${type === "float" || type === "double" ? "real()" : "next(12)"})\n`,
    };
  });
  const calls = `static void run(int size) {\n${kernels.map(({ call }) => call).join("")}}\n`;
  return `${PRELUDE}${kernels.map(({ text }) => text).join("")}${calls}int main(void) { run(7); run(33); run(50); }\n`;
}
