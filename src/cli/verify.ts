/** `loopwright verify` */
import { constants } from "node:os";
import { optimize } from "../index.js";
import type { Timing, Verdict } from "../toolchain/verdict.js";
import { verify } from "../toolchain/verify.js";
import { EXIT } from "./failure.js";
import { requestFor } from "./input.js";
import { printable } from "./printable.js";
import { summaryOf } from "./summary.js";

export interface VerifyFlags {
  readonly cc: string;
  readonly arg?: readonly string[];
  readonly driver?: boolean;
  readonly timeout: number;
}

function duration(seconds: number): string {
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

function print(lines: readonly string[]): void {
  process.stdout.write(lines.map((line) => `${printable(line)}\n`).join(""));
}

/** An interrupt first stops the running program, so that the temporary files can be removed. */
function interruption(): AbortSignal {
  const controller = new AbortController();
  for (const name of ["SIGINT", "SIGTERM"] as const) {
    process.once(name, () => controller.abort(128 + constants.signals[name]));
  }
  return controller.signal;
}

export async function runVerify(file: string, compilerArguments: readonly string[], flags: VerifyFlags): Promise<void> {
  const request = await requestFor(file, flags);
  const output = await optimize(request);
  print([`${request.path}: ${summaryOf(output.report)}`]);
  const settings = {
    cc: flags.cc,
    compilerArguments,
    programArguments: flags.arg ?? [],
    driver: flags.driver ?? false,
    timeoutSeconds: flags.timeout,
    signal: interruption(),
  };
  const outcomes = new Set<Verdict["outcome"]>();
  try {
    for await (const verdict of verify(request, output, settings)) {
      outcomes.add(verdict.outcome);
      print(linesOf(verdict));
    }
  } catch (error) {
    if (!settings.signal.aborted) throw error;
    process.exitCode = settings.signal.reason as number;
    return;
  }
  if (outcomes.size === 0) print(["nothing to compare: no nest was changed; loopwright explain says why"]);
  if (outcomes.has("different")) process.exitCode = EXIT.finding;
  else if (outcomes.size > 0 && !outcomes.has("same")) process.exitCode = EXIT.badInput;
}
