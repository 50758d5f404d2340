/** `loopwright verify` */
import { toText } from "../bytes.js";
import type { Job } from "../pipeline/request.js";
import { optimizeKeepingStages } from "../pipeline/inspect.js";
import { interpretRegion } from "../pipeline/interpretation.js";
import type { Outcome } from "../pipeline/stages.js";
import type { Timing, Verdict } from "../toolchain/verdict.js";
import { verify, type VerifySettings } from "../toolchain/verify.js";
import { EXIT } from "./failure.js";
import { requestFor } from "./input.js";
import { interruptibly } from "./interruption.js";
import { linesAsText } from "./printable.js";
import { watchingSizes } from "./size-names.js";
import { summaryOf } from "./summary.js";

export interface VerifyFlags {
  readonly cc: string;
  readonly arg?: readonly string[];
  readonly driver?: boolean;
  readonly timeout: number;
}

export function duration(seconds: number): string {
  const [scale, unit] = seconds >= 1 ? [1, "s"] : seconds >= 1e-3 ? [1e3, "ms"] : [1e6, "us"];
  return `${Number((seconds * scale).toPrecision(3))} ${unit}`;
}

function speedUp({ workload, originalSeconds, optimizedSeconds }: Timing): string {
  const ratio = (originalSeconds / optimizedSeconds).toFixed(2);
  return `speed-up ${ratio}x for ${workload} (${duration(originalSeconds)} -> ${duration(optimizedSeconds)})`;
}

function linesOf({ subject, outcome, message, notes = [], timing }: Verdict): string[] {
  const label = { same: "ok", different: "DIFFERENT", "not verified": "not verified" }[outcome];
  const details = [...notes.flatMap((note) => note.split("\n")), ...(timing ? [speedUp(timing)] : [])];
  return [`${subject}: ${label}: ${message}`, ...details.map((line) => `   ${line}`)];
}

/** A few seconds for a large nest. */
const EFFORT = 4;

async function interpreted(region: Outcome, job: Job): Promise<Verdict> {
  const subject = `${toText(region.function)}, line ${region.span.line}`;
  const found = await interpretRegion(region, job, EFFORT);
  if (found.outcome === "different") return { subject, ...found, outcome: "different" };
  if (found.outcome !== "same")
    return { subject, outcome: "not verified", message: `the interpreter cannot decide: ${found.message}` };
  const trials = `${found.trials} symbolic run${found.trials === 1 ? "" : "s"}`;
  return {
    subject,
    outcome: "same",
    message: `the same terms in ${trials}, through ${found.reached} of ${found.bodies} loops and branches`,
  };
}

export function print(lines: readonly string[]): void {
  process.stdout.write(linesAsText(lines));
}

export function settingsFrom(
  compilerArguments: readonly string[],
  flags: VerifyFlags,
  signal: AbortSignal,
): VerifySettings {
  const { cc, arg = [], driver = false, timeout } = flags;
  return { cc, compilerArguments, programArguments: arg, driver, timeoutSeconds: timeout, signal };
}

export async function runVerify(file: string, compilerArguments: readonly string[], flags: VerifyFlags): Promise<void> {
  const { request, warnOfSizes } = watchingSizes(await requestFor(file, flags), flags);
  const { result: output, answer, job } = await optimizeKeepingStages(request);
  warnOfSizes();
  print([`${request.path}: ${summaryOf(output.report)}`]);
  for (const region of answer.outcomes.filter(({ program }) => program && job.language === "c")) {
    const verdict = await interpreted(region, job);
    print(linesOf(verdict));
    if (verdict.outcome === "different") process.exitCode = EXIT.finding;
  }
  await interruptibly(async (signal) => {
    const outcomes = new Set<Verdict["outcome"]>();
    for await (const verdict of verify(request, output, settingsFrom(compilerArguments, flags, signal))) {
      outcomes.add(verdict.outcome);
      print(linesOf(verdict));
    }
    if (outcomes.size === 0) print(["nothing to compare: no nest was changed; loopwright explain says why"]);
    if (outcomes.has("different")) process.exitCode = EXIT.finding;
    else if (outcomes.size > 0 && !outcomes.has("same")) process.exitCode ??= EXIT.badInput;
  });
}
