/** One benchmark run: finds the variants that work here, and measures each program under them. */
import { availableParallelism, cpus } from "node:os";
import { applies, Builder, SPEED_FLAGS, type BuildSettings } from "./build.js";
import { execute } from "./command.js";
import { whileBusy } from "./load.js";
import { Trial, type Effort } from "./measure.js";
import { Peaks } from "./peak.js";
import type { Program } from "./programs.js";
import { secondsOf, type Results, type Row } from "./results.js";
import { formatSeconds } from "./table.js";
import { whatIsMissing, withBaselines, type Variant } from "./variants.js";

export type Load = "idle" | "busy";

export interface Plan extends BuildSettings, Effort {
  readonly programs: readonly Program[];
  /** All that exist. */
  readonly variants: readonly Variant[];
  /** Those that the user chose, which then run on every program. */
  readonly chosen?: readonly string[];
  /** Without any, the programs are only built and checked. */
  readonly loads: readonly Load[];
}

function variantsFor(program: Program, { variants, chosen = program.usualVariants }: Plan): Variant[] {
  const named = variants.filter(({ name, onRequest }) => chosen?.includes(name) ?? !onRequest);
  return withBaselines(named, variants).filter((variant) => applies(variant, program));
}

function progressOf(row: Row): string {
  const cells = Object.entries(row.timings).map(([name, { error, agrees }]) => {
    const outcome = error ? `failed: ${error}\n` : agrees === false ? "DIFFERS" : formatSeconds(secondsOf(row, name));
    return `${name} ${outcome}`;
  });
  return `${row.name}: ${cells.join(", ")}`;
}

export function runBenchmark(plan: Plan, log: (line: string) => void): Results {
  const remarks = new Set<string>();
  const wanted = new Map(plan.programs.map((program) => [program, variantsFor(program, plan)]));
  const variants = plan.variants.filter((variant) => {
    if (![...wanted.values()].some((own) => own.includes(variant))) return false;
    const missing = whatIsMissing(variant, plan.folder);
    if (missing) remarks.add(`Skipped ${variant.name}: ${missing}`);
    return !missing;
  });
  for (const remark of remarks) log(remark);
  if (variants.length === 0) throw new Error("none of the variants can be built on this machine");

  const builder = new Builder(plan);
  const ours = variants.find(({ role }) => role === "ours");
  const peaks = ours && new Peaks(ours.compiler, plan.folder);
  const rows = [...wanted].flatMap(([program, own]) => {
    const trial = new Trial(
      program,
      own.filter((variant) => variants.includes(variant)),
      builder,
      plan,
    );
    const failures = trial.prepare();
    if (plan.loads.length === 0) log(`${program.name}: ${failures.join("\n") || "built"}`);
    return plan.loads.map((load): Row => {
      const { timings, work, notes } = load === "busy" ? whileBusy(() => trial.measure()) : trial.measure();
      for (const note of notes) remarks.add(note);
      const suite = load === "busy" ? `${program.suite}, busy` : program.suite;
      const row = {
        name: program.name,
        suite,
        timings,
        bound: work && load === "idle" ? peaks?.bound(work) : undefined,
      };
      log(progressOf(row));
      return row;
    });
  });

  const compilers = [...new Set(variants.map(({ compiler }) => compiler))];
  const facts = [
    `${cpus()[0]?.model ?? process.arch}, ${process.env.OMP_NUM_THREADS ?? availableParallelism()} threads`,
    ...compilers.map((compiler) => execute([compiler, "--version"]).stdout.split("\n")[0]!),
    `Built with ${[...SPEED_FLAGS, ...plan.compilerFlags, ...plan.defines.time.map((define) => `-D${define}`)].join(" ")}`,
    ...(plan.optimizerFlags.length > 0 ? [`Optimized with ${plan.optimizerFlags.join(" ")}`] : []),
    ...(plan.loads.includes("busy") ? ['"busy" is beside another process that keeps one core busy'] : []),
    ...(plan.short ? ["Our own programs made a tenth of their calls"] : []),
    `The median of up to ${plan.repeats} interleaved runs, or three times as many in doubt, ± half the distance between the quartiles`,
    `Results ${plan.check ? "compared under -ffp-contract=off" : "not compared"}`,
    ...(peaks?.facts() ?? []),
    ...remarks,
  ];
  return { facts, variants: variants.map(({ name, role, baselines }) => ({ name, role, baselines })), rows };
}
