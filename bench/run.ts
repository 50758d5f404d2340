/** One benchmark run: finds the variants that work here, and measures each program under them. */
import { availableParallelism, cpus } from "node:os";
import { Worker } from "node:worker_threads";
import { applies, Builder, SPEED_FLAGS, type BuildSettings } from "./build.js";
import { execute } from "./command.js";
import { measure, type Effort } from "./measure.js";
import { Peaks } from "./peak.js";
import type { Program } from "./programs.js";
import { secondsOf, type Results, type Row } from "./results.js";
import { formatSeconds } from "./table.js";
import { whatIsMissing, type Variant } from "./variants.js";

export interface Plan extends BuildSettings, Effort {
  readonly programs: readonly Program[];
  readonly variants: readonly Variant[];
  /** False where the user chose the variants, which then run on every program. */
  readonly usualVariantsOnly: boolean;
  readonly busy: boolean;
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
  const variants = plan.variants.filter((variant) => {
    const missing = whatIsMissing(variant, plan.folder);
    if (missing) remarks.add(`Skipped ${variant.name}: ${missing}`);
    return !missing;
  });
  for (const remark of remarks) log(remark);
  if (variants.length === 0) throw new Error("none of the variants can be built on this machine");

  if (plan.busy) new Worker("for (;;);", { eval: true }).unref();
  const builder = new Builder(plan);
  const ours = variants.find(({ role }) => role === "ours");
  const peaks = ours && new Peaks(ours.compiler, plan.folder);
  const rows = plan.programs.map((program): Row => {
    const isUsual = ({ name, onRequest }: Variant): boolean => program.usualVariants?.includes(name) ?? !onRequest;
    const chosen = variants.filter(
      (variant) => applies(variant, program) && (!plan.usualVariantsOnly || isUsual(variant)),
    );
    const { timings, work, notes } = measure(program, chosen, builder, plan);
    for (const note of notes) remarks.add(note);
    const row = { name: program.name, suite: program.suite, timings, bound: work && peaks?.bound(work) };
    log(progressOf(row));
    return row;
  });

  const compilers = [...new Set(variants.map(({ compiler }) => compiler))];
  const facts = [
    `${cpus()[0]?.model ?? process.arch}, ${process.env.OMP_NUM_THREADS ?? availableParallelism()} threads`,
    ...compilers.map((compiler) => execute([compiler, "--version"]).stdout.split("\n")[0]!),
    `Built with ${[...SPEED_FLAGS, ...plan.compilerFlags, ...plan.defines.time.map((define) => `-D${define}`)].join(" ")}`,
    ...(plan.optimizerFlags.length > 0 ? [`Optimized with ${plan.optimizerFlags.join(" ")}`] : []),
    ...(plan.busy ? ["Beside a thread that keeps one core busy"] : []),
    `The median of up to ${plan.repeats} interleaved runs; results ${plan.check ? "compared under -ffp-contract=off" : "not compared"}`,
    ...(peaks?.facts() ?? []),
    ...remarks,
  ];
  return { facts, variants: variants.map(({ name, role }) => ({ name, role })), rows };
}
