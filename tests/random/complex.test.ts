/** Random nests over complex numbers, on plain inputs and on inputs with infinities, NaNs and signed zeros. */
import { expect, test } from "vitest";
import { optimize } from "../../src/index.js";
import { compileAndRun, findGcc } from "../support/c.js";
import { announcingNests, splitAnnouncements } from "../support/fallback.js";
import { MACHINE } from "../support/machine.js";
import { regionsOf } from "../frontend/c/model/read.js";
import { Dice } from "./dice.js";

const gcc = findGcc();
const [first = 0, count = 4] = (process.env.LOOPWRIGHT_SEEDS ?? "0 4").split(" ").map(Number);

function programOf(seed: number): string {
  const dice = new Dice(seed);
  const [narrow, wide] = [dice.pick(["float", "double"]), dice.pick(["float", "double"])];
  const factor = (): string =>
    dice
      .pick(["$", "$", "-$", "conj($)"])
      .replace("$", dice.pick(["a[i * n + k]", "b[k][j]", "b[j][k]", "a[k * n + i]", "z"]));
  const value = (depth: number): string => {
    if (depth === 0) return dice.pick([factor(), `${factor()} * ${factor()}`, "c[i * n + j]"]);
    return dice
      .pick(["($ + $)", "($ - $)", "(r - $)", "($ + 2)", "r * ($)", "($) / 3", "conj($)", "(cimag($) * z)"])
      .replace(/\$/g, () => value(depth - 1));
  };
  const target = dice.pick(["c[i * n + j]", "sum"]);
  const update = `${target} ${dice.pick(["+=", "-=", "="])} ${factor()} * ${factor()} + ${value(dice.between(0, 2))} / 64;`;
  return `#include <complex.h>
#include <stdio.h>
void f(int n, float r, ${narrow} complex z, const ${narrow} complex *a, ${narrow} complex b[n][n], ${wide} complex *c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      ${wide} complex sum = c[i * n + j];
      for (int k = 0; k < n; k++) ${update}
      c[i * n + j] ${dice.pick(["+= sum", "= conj(sum) - c[i * n + j]", "*= creal(sum)"])};
    }
}
${narrow} a[722], b[722];
${wide} c[722];
int main(void) {
  const float special[] = {0.0f, -0.0f, __builtin_inff(), -__builtin_inff(), __builtin_nanf(""), 3e38f};
  for (int kinds = 2; kinds <= 6; kinds += 4) {
    for (int k = 0; k < 722; k++) a[k] = k % 11 / 7.0f - 1, b[k] = k % 13 / 9.0f - 1, c[k] = k % 5;
    for (int k = 0; k < 6; k++) a[k * 41] = special[k % kinds], b[k * 83] = special[(k + 1) % kinds];
    f(19, 0.3f, 0.5f - 0.25f * I, (void *)a, (void *)b, (void *)c);
    for (int k = 0; k < 722; k++) printf("%a\\n", c[k] != c[k] ? 7.0 : c[k]);
  }
}
`;
}

test.skipIf(!gcc).each(Array.from({ length: count }, (_, at) => first + at))(
  "complex nest %i keeps its bits",
  async (seed) => {
    const source = programOf(seed);
    const options = { force: true, runtime: "none" } as const;
    const { code, report } = await optimize({ source, options, machine: MACHINE });
    expect(report.regions[0]!.status, source).toBe("optimized");
    const announcing = announcingNests(code, source, [(await regionsOf(source))[0]!.span]);
    const [actual, expected] = await Promise.all(
      [announcing, source].map((text) => compileAndRun(gcc!, text, ["-O1"])),
    );
    const { printed, runs } = splitAnnouncements(actual!);
    expect(printed, source).toBe(expected);
    expect(runs.length, source).toBeLessThan(2);
  },
);
