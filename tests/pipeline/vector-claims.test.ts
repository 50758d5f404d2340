/** What the report says of vectors, against the object code. */
import { readFileSync } from "node:fs";
import { beforeAll, describe, expect, test } from "vitest";
import type { RegionReport } from "../../src/api/report.js";
import { optimize } from "../../src/index.js";
import { findClang, findGcc, run, scratchFolder } from "../support/c.js";
import { hasTool } from "../support/tools.js";

const KERNELS = readFileSync(new URL("vector-claims.c", import.meta.url), "utf8");
const SUM = `float sum(int n, const float *x) { float s = 0; for (int i = 0; i < n; i++) s += x[i] * x[i]; return s; }`;
const OPTIONS = { target: "x86-64-v3", dispatch: "none", runtime: "none" } as const;

/** Each kind of claim, with instructions that it cannot do without. */
const ARITHMETIC = /\bv(?:(?:add|sub|mul|div|sqrt|min|max|cmp\w*)p[sd]|p(?:add|sub|mul|madd|min|max|cmp)\w+) .*%ymm/;
const CLAIMS: readonly (readonly [RegExp, RegExp])[] = [
  [/is a vector loop/, ARITHMETIC],
  [/run together as vectors/, ARITHMETIC],
  [/in vectors along/, ARITHMETIC],
  [/are written out where compilers make none/, /\bv(?:sqrt|div)p[sd] .*%ymm/],
  [/terms are computed in vectors/, /\bv(?:sqrt|div)p[sd] /],
  [/finds its winning iteration in vectors/, /\bv(?:min|max|cmp\w*)ps .*%ymm/],
  [/run in the lanes of vectors/, /\bvcmp\w*ps .*%ymm/],
  [/loaded as vectors, and transposed/, /\bv(?:unpck[lh]|shuf)p[sd] .*%ymm/],
  [/split over the lanes/, /\bvaddps .*%ymm/],
  [/paired for pmaddwd/, /\bvpmaddwd /],
  [/compiler vectorizes the loops already/, ARITHMETIC],
];

function sentencesOf({ transformations, reasons }: RegionReport): string[] {
  const own = transformations.filter((sentence) => !sentence.startsWith("where "));
  return [...own, ...reasons.map(({ message }) => message)].filter((one) => /vector|lanes|paired/.test(one));
}

let regions: RegionReport[] = [];
let code = "";

beforeAll(async () => {
  const exact = await optimize({ source: KERNELS, options: OPTIONS });
  const reordered = await optimize({ source: SUM, options: { ...OPTIONS, fp: "reassociate" } });
  regions = [...exact.report.regions, ...reordered.report.regions];
  code = `${exact.code}\n${reordered.code}`;
}, 100_000);

test("the kernels make each kind of claim, and no other", () => {
  const sentences = regions.flatMap(sentencesOf);
  expect(CLAIMS.filter(([claim]) => !sentences.some((one) => claim.test(one)))).toEqual([]);
  expect(sentences.filter((one) => !CLAIMS.some(([claim]) => claim.test(one)))).toEqual([]);
});

test("an independent loop that a compiler leaves scalar is not called a vector loop", () => {
  const scalar = regions.filter((region) => region.function.startsWith("scalar_"));
  expect(scalar.map((region) => [region.status, sentencesOf(region)])).toEqual(Array(4).fill(["optimized", []]));
});

test.each(["limited_escape_times", "alternating_escape_times"])(
  "%s runs in lanes, though it loads under two tests",
  (name) => {
    const region = regions.find((one) => one.function === name)!;
    expect(sentencesOf(region)).toEqual([expect.stringContaining("run in the lanes of vectors")]);
  },
);

test("a plan whose vectors were not made is not called optimized", () => {
  expect(regions.filter(({ status, transformations }) => status === "optimized" && !transformations[0])).toEqual([]);
});

describe.each([findGcc(), findClang()])("%s", (compiler) => {
  /** The disassembly of each function. */
  async function functionsOf(source: string, level: string): Promise<Map<string, string>> {
    const cwd = scratchFolder({ "a.c": source });
    const built = await run(compiler!, [level, "-march=x86-64-v3", "-ffp-contract=off", "-c", "a.c"], { cwd });
    expect(built).toMatchObject({ status: 0 });
    const { stdout } = await run("objdump", ["-d", "--no-show-raw-insn", "a.o"], { cwd });
    return new Map([...stdout.matchAll(/<([\w.]+)>:\n((?:.+\n)*)/g)].map(([, name, body]) => [name!, body!]));
  }

  test.skipIf(!compiler || process.arch !== "x64" || !hasTool("objdump"))(
    "each claim holds for the object code",
    async () => {
      const [optimized, original] = [await functionsOf(code, "-O2"), await functionsOf(KERNELS, "-O3")];
      const untrue = regions.flatMap((region) => {
        const own = [...optimized].filter(([name]) => name.startsWith(`lw_${region.function}_`));
        const instructions =
          region.status === "optimized" ? own.map(([, body]) => body).join("") : original.get(region.function)!;
        return sentencesOf(region)
          .filter((sentence) => CLAIMS.some(([claim, needed]) => claim.test(sentence) && !needed.test(instructions)))
          .map((sentence) => `${region.function}: ${sentence}`);
      });
      expect(untrue).toEqual([]);
    },
  );
});
