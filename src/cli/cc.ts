/** `loopwright cc`. What this file imports is loaded for every file of a build. */
import { appendFileSync, writeSync } from "node:fs";
import { constants } from "node:os";
import { forwardSignals, type Ending } from "../toolchain/launcher/children.js";
import { launch, type Optimizer, type Outcome } from "../toolchain/launcher/launch.js";
import { NO_LOOPS } from "../toolchain/launcher/passing.js";
import { screenFor } from "./cc-profile.js";
import { printable } from "./printable.js";
import type { ProfileFlags } from "./profile/path.js";
import { summaryOf } from "./summary.js";

export interface CcFlags extends ProfileFlags {
  readonly server?: string;
  readonly report?: string;
  readonly verbose?: boolean;
}

const REPORT_VERSION = 1;

/** Of the words after `cc`. Gives nothing unless they have only the flags of `CcFlags`; commander reads the rest. */
export function readPlainCall([...words]: readonly string[]): { command: string[]; flags: CcFlags } | undefined {
  const { LOOPWRIGHT_SERVER: server, LOOPWRIGHT_CONFIG: config, LOOPWRIGHT_REPORT: report } = process.env;
  let flags: CcFlags = { server, config, report };
  while (words[0]?.startsWith("-")) {
    const word = words.shift()!;
    const [, key, value] = /^--(server|config|report|profile-use)(?:=(.*))?$/s.exec(word) ?? [];
    if (key !== undefined) flags = { ...flags, [key.replace("-use", "Use")]: value ?? words.shift() };
    else if (word === "--profile-generate") flags = { ...flags, profileGenerate: true };
    else if (word === "--verbose") flags = { ...flags, verbose: true };
    else return undefined;
  }
  return words[0] ? { command: words, flags } : undefined;
}

/** Not through `process.stderr`, which would change the mode of a pipe that the whole build shares. */
function say(text: string): void {
  try {
    writeSync(2, `loopwright: ${printable(text)}\n`);
  } catch {
    // Nobody is reading.
  }
}

function tell(
  { file, status, cause, cached, regions = [], headersWithLoops = [], inlined = [], narrowed }: Outcome,
  flags: CcFlags,
): void {
  if (status === "failed") return say(`warning: ${file} is compiled as it is: ${cause!.message}`);
  const stale = regions.filter(({ reasons }) => reasons.some(({ code }) => code === "stale-profile"));
  if (stale.length > 0) {
    const places = stale.map(({ file: own, line }) => (own === file ? `line ${line}` : `${own}:${line}`));
    say(`remark: ${file}: the profile is stale, and is ignored for the nests at ${places.join(", ")} [stale-profile]`);
  }
  if (!flags.verbose) return;
  say(`${file}: ${cause ? `passed through: ${cause.message}` : summaryOf({ regions })}${cached ? " (cached)" : ""}`);
  if (narrowed) say(`${file}: other files are left out: ${narrowed}`);
  for (const one of inlined) say(`${file}: ${one.function} is inlined from ${one.file}`);
  for (const header of headersWithLoops) say(`${file}: passed through: the loops in ${header}`);
}

/** One write in append mode, so that the lines of parallel jobs don't mix. */
function addToReport(path: string, outcomes: readonly Outcome[]): void {
  const lines = outcomes.map((outcome) => ({ version: REPORT_VERSION, directory: process.cwd(), ...outcome }));
  try {
    if (/\.[ch]$/.test(path)) throw new Error(`${path} is named like a source`);
    appendFileSync(path === "-" ? 1 : path, lines.map((line) => `${JSON.stringify(line)}\n`).join(""));
  } catch (error) {
    say(`warning: cannot write the report: ${(error as Error).message}`);
  }
}

/** As a shell would for a program that it cannot start, and as the compiler did otherwise. */
function endLike({ status, signal, error }: Ending, program: string): void {
  const isMissing = error?.code === "ENOENT";
  if (error) say(`error: cannot run ${program}: ${isMissing ? "not found" : (error.code ?? error.message)}`);
  process.exitCode = error ? (isMissing ? 127 : 126) : (status ?? 128 + constants.signals[signal!]);
  // Node would take SIGUSR1 as a call for its debugger.
  if (signal === null || signal === "SIGUSR1") return;
  process.removeAllListeners(signal);
  process.kill(process.pid, signal);
}

export async function runCc(command: readonly string[], flags: CcFlags): Promise<void> {
  const signal = forwardSignals();
  const optimizer: Optimizer = async (subject) =>
    (await import("./cc-optimizer.js")).optimizeUnit(subject, flags, signal);

  const launched = await launch(command, optimizer, signal, screenFor(flags)).catch(async (error: unknown) => {
    process.exitCode = (await import("./cc-optimizer.js")).reportFailure(error);
  });
  if (!launched) return;
  const { ending, outcomes } = launched;
  if (signal.aborted) return endLike({ status: null, signal: signal.reason as NodeJS.Signals }, command[0]!);
  for (const outcome of outcomes) tell(outcome, flags);
  for (const { file, cause, headersWithLoops } of flags.profileGenerate ? outcomes : []) {
    if (!cause || ["mode", "not-c"].includes(cause.code)) continue;
    const { noteLoopless, outdateNotes } = await import("./cc-optimizer.js");
    (cause.code === NO_LOOPS.code && headersWithLoops ? noteLoopless : outdateNotes)(command, file);
  }
  if (flags.report && outcomes.length > 0) addToReport(flags.report, outcomes);
  endLike(ending, command[0]!);
}
