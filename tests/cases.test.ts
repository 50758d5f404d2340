import { readdirSync, readFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { describe, test, vi } from "vitest";
import type { Options } from "../src/index.js";
import { TRUE } from "../src/ir/condition.js";
import { binary } from "../src/ir/expression.js";
import type { LoopProgram } from "../src/ir/loop-ast.js";
import { toText } from "../src/bytes.js";
import { printerOf } from "../src/pipeline/emit.js";
import { optimizeKeepingStages } from "../src/pipeline/inspect.js";
import { interpretRegion } from "../src/pipeline/interpretation.js";
import { readSource } from "../src/pipeline/model.js";
import { compile, findClang, findGcc, outputOf, run, SANITIZERS, scratchFolder } from "./support/c.js";
import { announcingNests, splitAnnouncements } from "./support/fallback.js";
import { MACHINE } from "./support/machine.js";

vi.setConfig({ maxConcurrency: availableParallelism() });

const FOLDER = fileURLToPath(new URL("cases", import.meta.url));
const CASES = readdirSync(FOLDER).filter((name) => name.endsWith(".c") && name !== "check.c");
const HEADER = readFileSync(join(FOLDER, "check.h"), "utf8");

const VARIANTS = {
  default: { dispatch: "none" },
  forced: { force: true },
  "odd tiles": { force: true, tileSizes: [4, 3, 5] },
} satisfies Record<string, Options>;
type Variant = keyof typeof VARIANTS;

const [gcc, clang] = [findGcc(), findClang()];
const NATIVE = process.arch === "x64" ? ["-march=native"] : [];

/** The full product would take too long, so each build takes the variants that it is most likely to fault. */
const BUILDS: { name: string; compiler?: string; flags: string[]; variants: Variant[] }[] = [
  { name: "gcc", compiler: gcc, flags: ["-O2", "-fopenmp"], variants: ["default", "forced", "odd tiles"] },
  { name: "gcc without OpenMP", compiler: gcc, flags: ["-O2", ...NATIVE], variants: ["forced"] },
  { name: "clang", compiler: clang, flags: ["-O2", "-fopenmp", ...NATIVE], variants: ["default", "forced"] },
  { name: "clang without OpenMP", compiler: clang, flags: ["-O1"], variants: ["odd tiles"] },
  {
    name: "sanitizers",
    compiler: findGcc(SANITIZERS),
    flags: ["-O0", "-fopenmp", ...SANITIZERS],
    variants: ["forced", "odd tiles"],
  },
];

function once<T>(make: (key: string) => T): (key: string) => T {
  const made = new Map<string, T>();
  return (key) => made.get(key) ?? made.set(key, make(key)).get(key)!;
}

const ENDS_AT_A_THREAD = join(
  scratchFolder({ "thread.c": "void _Exit(int);\nvoid pthread_create(void) { _Exit(77); }\n" }),
  "thread.c",
);

const checkObject = once(async (compiler) => {
  const object = join(scratchFolder(), "check.o");
  await run(compiler, ["-O2", "-ffp-contract=off", "-c", join(FOLDER, "check.c"), "-o", object]);
  return object;
});

async function build(compiler: string, source: string, flags: string[]) {
  const args = ["-std=c99", "-Wall", "-Wextra", "-I", FOLDER, ...flags, await checkObject(compiler)];
  return compile(compiler, source, args);
}

/** The warnings that the original lacks. Its text stays in the output as the fallback, so repeats don't count. */
function gainedWarnings(before: string, after: string): string[] {
  const warningsIn = (text: string): string[] => text.match(/warning: .*/g) ?? [];
  return warningsIn(after).filter((warning) => !warningsIn(before).includes(warning));
}

/** The cases are small, so the guards on the sizes and on the number of threads are made to hold. */
async function optimizeForAllSizes(request: Parameters<typeof optimizeKeepingStages>[0]) {
  const { result, answer, job } = await optimizeKeepingStages(request);
  const model = await readSource(job);
  const forAllSizes = (program: LoopProgram): LoopProgram => ({
    ...program,
    worthwhile: program.worthwhile && binary("||", program.worthwhile, TRUE),
    needsThreads: false,
    sizesFor: undefined,
    versions: program.versions?.map(forAllSizes),
  });
  const programs = answer.outcomes.flatMap(({ program }, at) =>
    program ? [[model.regions[at]!, forAllSizes(program)] as const] : [],
  );
  const { code } = (await printerOf(job)).print(job, [], { model, programs: new Map(programs) });
  return { code: toText(code), report: result.report, outcomes: answer.outcomes, job };
}

describe.concurrent.each(CASES)("%s", (name) => {
  const source = readFileSync(join(FOLDER, name), "utf8");
  const expectation = /^\/\/ expect: (\S+)/.exec(source)?.[1];
  const fallbacks = Number(/^\/\/ fallback: (\d+)/m.exec(source)?.[1] ?? 0);
  const request = { source, path: name, files: { "check.h": HEADER }, machine: MACHINE };
  const optimized = once((variant) => optimizeForAllSizes({ ...request, options: VARIANTS[variant as Variant] }));

  test(`meets "expect: ${expectation}"`, async ({ expect }) => {
    expect(["any", "modelled", "parallel", "partly-parallel"]).toContain(expectation);
    const regions = (await optimized("forced")).report.regions.filter((region) => region.function === "kernel");
    const rejected = regions.filter((region) => region.status === "rejected");
    expect(regions).not.toEqual([]);
    expect(rejected.filter((region) => region.reasons.length === 0)).toEqual([]);
    if (expectation === "modelled" || expectation === "parallel") expect(rejected).toEqual([]);
    if (expectation !== "any") expect(regions.map((region) => region.status)).toContain("optimized");
    if (expectation!.endsWith("parallel")) expect(regions.map((region) => region.parallel)).toContain(true);
  });

  test("meets no internal error", async ({ expect }) => {
    for (const variant of Object.keys(VARIANTS)) {
      const reasons = (await optimized(variant)).report.regions.flatMap((region) => region.reasons);
      expect(
        reasons.filter(({ code }) => code === "internal-error"),
        variant,
      ).toEqual([]);
    }
  });

  test("leaves the same terms in the interpreter", async ({ expect }) => {
    const seen = new Set<string>();
    for (const variant of Object.keys(VARIANTS)) {
      const { code, outcomes, job } = await optimized(variant);
      if (seen.has(code)) continue;
      seen.add(code);
      for (const outcome of outcomes.filter(({ status }) => status === "optimized"))
        expect(await interpretRegion(outcome, job), `${variant}, line ${outcome.span.line}`).toMatchObject({
          outcome: "same",
        });
    }
  });

  if (expectation?.endsWith("parallel")) {
    test("keeps its threads under given tile sizes", async ({ expect }) => {
      const { regions } = (await optimized("odd tiles")).report;
      expect(regions.filter((region) => region.function === "kernel").map(({ parallel }) => parallel)).toContain(true);
    });

    test.skipIf(!gcc)("starts threads when it runs", async ({ expect }) => {
      const { program } = await build(gcc!, (await optimized("forced")).code, ["-O0", "-fopenmp", ENDS_AT_A_THREAD]);
      expect((await run(program, [], { env: { OMP_NUM_THREADS: "2" } })).status).toBe(77);
    });
  }

  for (const { name: title, compiler, flags, variants } of BUILDS) {
    test.skipIf(!compiler)(`runs the new loops, prints the same and gains no warning: ${title}`, async ({ expect }) => {
      const modelled = (await optimized("forced")).outcomes.flatMap(({ scop, span }) => (scop ? [span] : []));
      const original = await build(compiler!, announcingNests(source, source, modelled), flags);
      const expected = splitAnnouncements(await outputOf(original.program, 1));
      expect(expected.printed).not.toBe("");
      const seen = new Set([source]);
      for (const variant of variants) {
        const { code, outcomes } = await optimized(variant);
        // Wide vectors in loops that can't leave their function run only where the flags allow them.
        if (seen.has(code) || (/&& \w+_has_registers\(/.test(code) && !flags.includes(NATIVE[0]!))) continue;
        seen.add(code);
        const changed = outcomes.flatMap(({ program, span }) => (program ? [span] : []));
        const { program, warnings } = await build(compiler!, announcingNests(code, source, changed), flags);
        expect(gainedWarnings(original.warnings, warnings), variant).toEqual([]);
        for (const threads of flags.includes("-fopenmp") ? [1, 3] : [1]) {
          const setting = `${variant} on ${threads} threads`;
          const { printed, runs } = splitAnnouncements(await outputOf(program, threads));
          expect(printed, setting).toBe(expected.printed);
          expect(runs.length, `runs of the fallback, ${setting}`).toBe(fallbacks);
          for (const { line } of changed) {
            const count = (lines: number[]) => lines.filter((other) => other === line).length;
            expect(count(expected.runs) - count(runs), `fast runs of line ${line}, ${setting}`).toBeGreaterThan(0);
          }
        }
      }
    });
  }
});
