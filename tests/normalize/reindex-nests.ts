/** Nests whose iterators play several roles, and a program that runs them at many sizes. */
import { Dice } from "../random/dice.js";

export const up = (name: string, from: string, to: string, step = 1) =>
  `for (int ${name} = ${from}; ${name} < ${to}; ${name} += ${step}) `;
export const down = (name: string, from: string, to: string) =>
  `for (int ${name} = ${to} - 1; ${name} >= ${from}; ${name}--) `;
export const block = (name: string, size: number, to = "n") =>
  `for (int ${name} = ${name}${name}; ${name} < ${name}${name} + ${size} && ${name} < ${to}; ${name}++) `;

/** The sizes stay below 24, so rows of 64 cells hold any nest here. Its counter `last` is printed. */
export const kernel = (body: string, name = "kernel") => `int ${name}(int n, int m, int r, float o[restrict][64],
    const float a[restrict][64], const float b[restrict][64], float *restrict p, const float *restrict q) {
  int last = -7;
#pragma scop
  ${body}
#pragma endscop
  return last;
}
`;

export function program(bodies: readonly string[]): string {
  return `#include <stdio.h>
#include <string.h>
${bodies.map((body, at) => kernel(body, `kernel${at}`)).join("")}
static float data[5][64 * 64];
int main(void) {
  static const int sizes[][3] = {{0, 0, 0}, {-1, 5, 1}, {5, 0, 1}, {1, 1, 0}, {2, 3, 4}, {7, 6, -1}, {8, 16, 1}, {23, 21, 2}};
  __typeof__(kernel0) *kernels[] = {${bodies.map((_, at) => `kernel${at}`).join(", ")}};
  for (unsigned k = 0; k < ${bodies.length}; k++)
    for (unsigned s = 0; s < sizeof sizes / sizeof *sizes; s++) {
      unsigned hash = 1, bits;
      for (int i = 0; i < 5 * 4096; i++) data[i / 4096][i % 4096] = (float)((hash = hash * 1664525 + 1013904223) >> 8) / 9999991 - 0.8f;
      int last = kernels[k](sizes[s][0], sizes[s][1], sizes[s][2], (void *)data[0], (void *)data[1], (void *)data[2], data[3], data[4]);
      for (int i = 0; i < 5 * 4096; i++) memcpy(&bits, &data[i / 4096][i % 4096], 4), hash = hash * 31 + bits;
      printf("kernel%u at size %u: %d %x\\n", k, s, last, hash);
    }
}
`;
}

function window(dice: Dice): string {
  const centre = dice.pick(["x", "2 * x", "n - x"]);
  const [from, to] = [`${centre} - ${dice.pick(["r", "0", "2"])}`, `${centre} + ${dice.pick(["r + 1", "3"])}`];
  const test = dice.pick(["", "if (v >= 0 && v < n) ", "if (v >= 1) "]);
  const term = dice.pick(["a[y][v + 8]", "a[y][v + 8] * v", "a[y][v + 8] * o[y][x + 1]"]);
  return `${up("y", "0", "m")}${up("x", "0", "n")}{ float s = 0; ${dice.pick([up, down])("v", from, to)}${test}s += ${term}; o[y][x] = s; }`;
}

function channels(dice: Dice): string {
  const size = dice.between(2, 4);
  const at = (shift: number) => `${size} * (x + ${shift}) + c`;
  const term = dice.pick([`q[${at(2)}]`, `q[${at(0)}] * (${at(1)})`, `p[${at(0)}]`, "q[c]"]);
  return `${up("x", dice.pick(["0", "1"]), "n")}${up("c", "0", `${size - dice.pick([0, 0, 0, 1])}`)}p[${at(1)}] += ${term};`;
}

function blocks(dice: Dice): string {
  const size = dice.between(2, 5);
  const start = dice.pick(["1", "2"]);
  const outer = dice.shuffled(["i", "j"]).map((name) => up(name + name, start, name === "i" ? "n" : "m", size));
  const inner = dice.shuffled([block("i", size), dice.pick([block("j", size, "m"), up("j", "jj", `jj + ${size}`)])]);
  const body = dice.pick([
    "o[j][i] = a[i][j];",
    "o[i][j] += o[i - 1][j] * o[i][j - 1];",
    "o[i][j] += o[i - 1][j + 1];",
    "p[i] += a[i][j];",
    "p[0] += a[i][j];",
    "{ float t = a[i][j] + 1; o[i][j] = t * t; }",
  ]);
  return [...outer, ...inner, body].join("");
}

function scatter(dice: Dice): string {
  const loop = (name: string, to: string) => dice.pick([up, up, down])(name, "0", to);
  const loops = dice.shuffled([loop("i", "n"), loop("j", dice.pick(["m", "3"])), loop("k", "r + 1")]);
  const cell = `o[${dice.pick(["0", "k"])}][${dice.pick(["i + j", "i - j + 24", "j - i + 24", "50 - i - j"])}]`;
  return `${loops.join("")}${cell} = ${dice.pick([cell, `0.5f * ${cell}`])} + a[k][i] * b[k][j];`;
}

export function randomNest(seed: number): string {
  return [window, channels, blocks, scatter][seed % 4]!(new Dice(seed));
}
