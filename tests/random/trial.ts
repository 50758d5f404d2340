/** Optimizes a batch of programs as one file, builds it beside the originals under the sanitizers, and runs both. */
import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Options } from "../../src/api/options.js";
import type { RegionReport, Report } from "../../src/api/report.js";
import type { Judgement } from "../../src/check/interpreter.js";
import { callerOf, driverInput, UNCHECKED } from "./calls.js";
import { MARK, printProgram, sourceOf, type Printed } from "./print.js";
import type { Program } from "./program.js";

export type Optimizer = (request: { source: string; path: string; options: Options }) => Promise<{
  code: string;
  report: Report;
  interpret?: (name: string) => Promise<Judgement[]>;
  reached?: ReadonlyMap<string, ReadonlySet<string>>;
}>;

export interface Failure {
  /** An `invalid-program` is a fault of the generator: the original broke a rule of C. */
  readonly kind: "exception" | "compile-error" | "crash" | "mismatch" | "invalid-program";
  readonly detail: string;
}

export interface CallOutcome {
  /** Generated code did some of the work. */
  readonly fast: boolean;
  readonly finite: boolean;
}

export interface Outcome {
  readonly program: Program;
  readonly regions: readonly RegionReport[];
  /** The source text of the optimized ones. */
  readonly nests?: readonly string[];
  /** Those that ended with equal results. */
  readonly calls: readonly CallOutcome[];
  readonly failure?: Failure;
  /** The interpreter's, one for each optimized region. */
  readonly judgements?: readonly Judgement[];
  /** The normalizations, steps and passes that changed it. */
  readonly reached?: ReadonlySet<string>;
}

export interface Toolchain {
  readonly compiler: string;
  /** Such as `-O0`, which builds several times faster than the others. */
  readonly level: string;
  readonly folder: string;
}

const CHECKS =
  "address,signed-integer-overflow,shift,integer-divide-by-zero,float-cast-overflow,bounds,vla-bound,alignment";
/** For one program, where the message matters. */
const VERBOSE_SANITIZERS = [`-fsanitize=${CHECKS}`, "-fno-sanitize-recover=all"];

/** The same checks as traps and calls, which build in about half the time. */
function terseSanitizers(compiler: string): string[] {
  const calls = compiler.includes("clang")
    ? "-fsanitize-address-outline-instrumentation"
    : "--param=asan-instrumentation-with-call-threshold=0";
  return [`-fsanitize=${CHECKS}`, "-fsanitize-undefined-trap-on-error", "-fno-sanitize-address-use-after-scope", calls];
}

const ENVIRONMENT = {
  ASAN_OPTIONS: "detect_leaks=0:symbolize=0:print_legend=0",
  OMP_WAIT_POLICY: "passive",
  OMP_DYNAMIC: "false",
};

/** Our sizes are small. With lower thresholds on the work, they reach what the size guards choose among. */
function withLowThresholds(code: string): string {
  return code.replace(/(\(double\)[^&|;\n]*>= )\d{3,}\.0\b/g, (_, head: string) => `${head}50.0`);
}

/** The optimizer reads C23, which gcc knows only from version 13 on. These spellings mean the same. */
function inOlderC(code: string): string {
  const older = code
    .replace(/^constexpr (\w+) (\w+) = (.*);/gm, "#define $2 (($1)$3)")
    .replace(/^enum level : unsigned char \{(.*)\};/m, (_, list: string) => {
      const macros = list.replace(/ (\w+) = (\d+),?/g, "\n#define $1 ((unsigned char)$2)");
      return `enum __attribute__((packed)) level { LAST_LEVEL = 255 };${macros}`;
    });
  return `typedef _Bool bool;\nenum { false, true };\n${older}`;
}

function outcomeOf(program: Program, regions: readonly RegionReport[], output: string): Outcome {
  const calls = [...output.matchAll(/^@agrees (\d+) (\d+) (\d)$/gm)].map(([, original, optimized, finite]) => ({
    fast: Number(optimized) < Number(original),
    finite: finite === "1",
  }));
  if (calls.length === program.calls.length) return { program, regions, calls };
  const [place, ...lines] = output.slice(output.lastIndexOf("@run")).trim().split("\n");
  const kind = place!.endsWith("original")
    ? "invalid-program"
    : lines[0]?.startsWith("@differs")
      ? "mismatch"
      : "crash";
  const message = lines
    .filter((line) => !/^=*$/.test(line))
    .slice(0, 2)
    .join("\n")
    .replace("@differs", "first in");
  return {
    program,
    regions,
    calls,
    failure: { kind, detail: `${message}\nin the call ${JSON.stringify(program.calls[calls.length])}` },
  };
}

export class Trials {
  readonly seconds = { optimize: 0, interpret: 0, compile: 0, run: 0 };
  private readonly driver: string;

  constructor(
    private readonly optimize: Optimizer,
    private readonly toolchain: Toolchain,
  ) {
    this.driver = join(toolchain.folder, "driver.o");
    const error = this.compile(["-O2", "-c", join(import.meta.dirname, "driver.c"), "-o", this.driver]);
    if (error) throw new Error(error);
  }

  async run(programs: readonly Program[], options: Options): Promise<Outcome[]> {
    const result = await this.attempt(programs.map(printProgram), options);
    if (Array.isArray(result)) return programs.length === 1 ? result : this.withMessages(result, options);
    if (programs.length === 1) return [{ program: programs[0]!, regions: [], calls: [], failure: result }];
    const half = programs.length >> 1;
    const outcomes = [
      ...(await this.run(programs.slice(0, half), options)),
      ...(await this.run(programs.slice(half), options)),
    ];
    if (outcomes.some(({ failure }) => failure)) return outcomes;
    const detail = `only in one file with the next ${programs.length - 1} seeds: ${result.detail}`;
    return outcomes.with(0, { ...outcomes[0]!, failure: { ...result, detail } });
  }

  /** A trap says nothing, so each crash is repeated alone. */
  private async withMessages(outcomes: readonly Outcome[], options: Options): Promise<Outcome[]> {
    const explained = [];
    for (const outcome of outcomes) {
      const again = outcome.failure?.kind === "crash" ? (await this.run([outcome.program], options))[0] : undefined;
      explained.push(again?.failure ? again : outcome);
    }
    return explained;
  }

  /** A failure here is one that can't be put down to a single program yet. */
  private async attempt(batch: readonly Printed[], options: Options): Promise<Outcome[] | Failure> {
    const given = sourceOf(batch);
    let result;
    try {
      result = await this.timed("optimize", () => this.optimize({ source: given, path: "random.c", options }));
    } catch (error) {
      return {
        kind: "exception",
        detail: String(error instanceof Error ? error.stack : error)
          .split("\n")
          .slice(0, 5)
          .join("\n"),
      };
    }
    const { code, report, interpret, reached } = result;
    const alone = batch.length === 1;
    const originals = batch.map(
      ({ definition }) => (alone ? "" : UNCHECKED) + definition.replace("kernel_", "original_"),
    );
    const table = `void (*const callers[])(int, void **, const long *) = {${batch.map(({ program }) => `call_${program.seed}`).join(", ")}};\n`;
    const text = [
      "extern long source_steps;",
      withLowThresholds(code),
      '#line 1 "originals.c"',
      ...originals,
      ...batch.map(callerOf),
      table,
    ].join("\n");
    const [source, executable] = [join(this.toolchain.folder, "batch.c"), join(this.toolchain.folder, "batch")];
    writeFileSync(source, inOlderC(text).replaceAll(MARK, ", source_steps++"));
    const flags = [
      this.toolchain.level,
      "-ffp-contract=off",
      "-w",
      ...(options.compilerFlags ?? []),
      ...(alone ? VERBOSE_SANITIZERS : terseSanitizers(this.toolchain.compiler)),
    ];
    const error = await this.timed("compile", () =>
      this.compile([...flags, source, this.driver, "-lm", "-o", executable]),
    );
    if (error) return { kind: "compile-error", detail: error };

    const input = driverInput(batch, options.fp === "reassociate");
    const { stdout, status } = await this.timed("run", () =>
      spawnSync(executable, { input, encoding: "utf8", env: { ...process.env, ...ENVIRONMENT } }),
    );
    if (status !== 0) throw new Error(`the driver ended with status ${status}: ${stdout}`);
    const outputs = stdout.split("@program\n").slice(1);
    const outcomes = [];
    for (const [index, { program }] of batch.entries()) {
      const name = `kernel_${program.seed}`;
      const regions = report.regions.filter((region) => region.function === name);
      const judgements = await this.timed("interpret", () => interpret?.(name));
      const nests = regions.flatMap(({ status, start, end }) =>
        status === "optimized" ? given.slice(start, end) : [],
      );
      outcomes.push({
        ...outcomeOf(program, regions, outputs[index]!),
        nests,
        judgements,
        reached: reached?.get(name),
      });
    }
    return outcomes;
  }

  /** The first errors, if any. */
  private compile(args: readonly string[]): string | undefined {
    const { error, status, stderr } = spawnSync(this.toolchain.compiler, ["-fopenmp", "-pipe", ...args], {
      encoding: "utf8",
    });
    if (error) throw error;
    return status === 0 ? undefined : stderr.split("\n").slice(0, 6).join("\n") || "the compiler crashed";
  }

  private async timed<T>(stage: keyof Trials["seconds"], work: () => T | Promise<T>): Promise<T> {
    const start = performance.now();
    try {
      return await work();
    } finally {
      this.seconds[stage] += (performance.now() - start) / 1000;
    }
  }
}
