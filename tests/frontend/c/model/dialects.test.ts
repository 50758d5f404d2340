/** Nests that mean what they do only under a flag, compiled and run against the original. */
import { describe, expect, it } from "vitest";
import { optimize, type Options } from "../../../../src/index.js";
import { compileAndRun, findClang, findGcc } from "../../../support/c.js";
import { announcingNests, splitAnnouncements } from "../../../support/fallback.js";
import { MACHINE } from "../../../support/machine.js";
import { regionsOf } from "./read.js";

/** How often the original loops of `f` ran in the output, which must print what the source does. */
async function fallbacksOf(compiler: string, source: string, flag: string, more: Options = {}): Promise<number> {
  const options = { force: true, runtime: "none", compilerFlags: [flag], ...more } satisfies Options;
  const { code, report } = await optimize({ source, options, machine: MACHINE });
  const regions = report.regions.filter((region) => region.function === "f");
  expect(regions.map(({ status }) => status)).toEqual(["optimized"]);
  const nest = (await regionsOf(source, options.compilerFlags)).find((region) => region.function === "f")!;
  const announcing = announcingNests(code, source, [nest.span]);
  const [actual, expected] = await Promise.all(
    [announcing, source].map((text) => compileAndRun(compiler, text, ["-O2", flag])),
  );
  const { printed, runs } = splitAnnouncements(actual!);
  expect(printed).toBe(expected);
  return runs.length;
}

function program(head: string, statement: string, first = "0"): string {
  return `${head}
__attribute__((noinline)) void f(int n, int first, int a[restrict n][n]) {
  for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) { ${statement} }
}
int a[40][40];
int main(void) {
  unsigned hash = 0;
  for (unsigned k = 0; k < 1600; k++) a[k / 40][k % 40] = (int)(k % 3 ? k * 2654435761u : 0x80000000u);
  f(40, ${first}, a);
  for (int k = 0; k < 1600; k++) hash = hash * 31 + (unsigned)a[k / 40][k % 40];
  __builtin_printf("%u\\n", hash);
}
`;
}

const gcc = findGcc();
const clang = findClang(["-std=c23"]);

describe.skipIf(!gcc)("where signed arithmetic wraps", () => {
  const test = "if (first + j > first) a[j][i] = 1;";

  it.each([
    ["data overflow", "a[j][i] = abs(a[j][i]) < 0 ? -a[j][i] / 3 : (a[j][i] * 77 + i) / 77;", "0", 0],
    ["a condition on counters does not overflow", test, "5", 0],
    ["a condition on counters overflows", test, "2147483640", 1],
  ])("keeps the result if %s", async (_, statement, first, fallbacks) => {
    expect(await fallbacksOf(gcc!, program("#include <stdlib.h>", statement, first), "-fwrapv")).toBe(fallbacks);
  });

  it("does so under -fno-strict-overflow too", async () => {
    expect(await fallbacksOf(gcc!, program("", test, "2147483640"), "-fno-strict-overflow")).toBe(1);
  });
});

describe.skipIf(!clang)("C23", () => {
  it.each([
    ["bool", "", "bool odd = a[j][i] & 6; a[j][i] = (odd ? true : false) + odd + sizeof true;"],
    [
      "constexpr",
      "constexpr int N = 3'0; constexpr double H = 0.5;",
      "constexpr int k = 2; if (j < N) a[j][i] = H * a[j][i] / k;",
    ],
    [
      "enumerations with a fixed type",
      "enum small : unsigned char { LOW, HIGH = 200 }; enum : unsigned long long { ONE = 1 };",
      "enum small s = a[j][i]; a[j][i] = s + HIGH + (a[j][i] < ONE);",
    ],
  ])("has %s", async (_, head, statement) => {
    expect(await fallbacksOf(clang!, program(head, statement), "-std=c23")).toBe(0);
  });

  it("falls back where an unread header makes bool something else", async () => {
    const source = program("", "bool low = a[j][i]; a[j][i] = low;");
    expect(await fallbacksOf(clang!, source, "-Dbool=char", { compilerFlags: [] })).toBe(1);
  });
});
