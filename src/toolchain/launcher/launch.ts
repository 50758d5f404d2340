/**
 * The compiler launcher. The command always runs first just as it was given, so the messages, the exit status and the
 * depfile's headers are the original's by construction. Only if it succeeds and a loop can be improved does it run again, silently,
 * on the optimized text. Nothing but this folder's small files is loaded before a loop is found.
 */
import type { Report } from "../../api/report.js";
import { runCaptured, runInherited, type Ending } from "./children.js";
import { readCommandLine, sourcesOf, type Argument, type CommandLine } from "./command-line.js";
import { causeToPass, NO_LOOPS, otherLanguage, type Cause } from "./passing.js";
import { withHeaderText } from "./precompiled.js";
import type { Replacement } from "./stage.js";
import { preprocess, type Unit } from "./unit.js";

export interface Optimized {
  /** Absent where the source stays. */
  readonly code?: Uint8Array;
  readonly report: Report;
  readonly cached: boolean;
}

export interface Subject {
  readonly line: CommandLine;
  readonly path: string;
  readonly unit: Unit;
  /** Hears of each file of settings before it is read, so that one with a fault gets into the depfile too. */
  readonly dependOn: (file: string) => void;
}

export type Optimizer = (subject: Subject) => Promise<Optimized | Cause>;

/** What became of one source. */
export interface Outcome {
  readonly file: string;
  readonly status: "optimized" | "unchanged" | "passed-through" | "failed";
  readonly cause?: Cause;
  readonly cached?: boolean;
  readonly headersWithLoops?: readonly string[];
  readonly regions?: Report["regions"];
}

export interface Launch {
  readonly ending: Ending;
  readonly outcomes: readonly Outcome[];
}

interface Visit {
  readonly outcome: Outcome;
  readonly replacement?: Replacement;
}

function failed(outcome: Pick<Outcome, "file">, error: unknown): Outcome {
  const message = error instanceof Error ? error.message : String(error);
  return { ...outcome, status: "failed", cause: { code: "failure", message } };
}

async function visit(
  line: CommandLine,
  source: Argument,
  seen: Cause | Promise<Unit>,
  optimizer: Optimizer,
  dependOn: Subject["dependOn"],
): Promise<Visit> {
  const file = source.words[0]!;
  if (!(seen instanceof Promise)) return { outcome: { file, status: "passed-through", cause: seen } };
  try {
    const unit = await seen;
    const { headersWithLoops } = unit;
    const plain = unit.macros.has("__cplusplus") ? otherLanguage("c++") : unit.hasLoops ? undefined : NO_LOOPS;
    const result = plain ?? (await optimizer({ line, path: file, unit, dependOn }));
    if (!("report" in result)) return { outcome: { file, status: "passed-through", cause: result, headersWithLoops } };
    const { code, cached, report } = result;
    return {
      outcome: { file, status: code ? "optimized" : "unchanged", cached, headersWithLoops, regions: report.regions },
      replacement: code && { source, unit, code },
    };
  } catch (error) {
    return { outcome: failed({ file }, error) };
  }
}

export async function launch(command: readonly string[], optimizer: Optimizer, signal: AbortSignal): Promise<Launch> {
  const given = readCommandLine(command, ".");
  const sources = sourcesOf(given);
  const causes = sources.map((source) => causeToPass(given, source));
  const original = runInherited(command);
  const line = causes.includes(undefined) ? await withHeaderText(given) : given;
  // The preprocessor runs meanwhile, on one source at a time.
  let previous: Promise<unknown> = Promise.resolve();
  const seen = sources.map((source, at) => {
    if (causes[at]) return causes[at];
    const unit = previous.then(() => (signal.throwIfAborted(), preprocess(line, source)));
    previous = unit.catch(() => undefined);
    return unit;
  });
  const ending = await original;
  await previous;
  if (ending.status !== 0) return { ending, outcomes: [] };

  const visits: Visit[] = [];
  const settings = new Map<string, string[]>();
  for (const [at, source] of sources.entries()) {
    const path = source.words[0]!;
    const dependOn = (file: string): void => void settings.set(path, [...(settings.get(path) ?? []), file]);
    if (!signal.aborted) visits.push(await visit(line, source, seen[at]!, optimizer, dependOn));
  }
  const result = await replaceOutputs(command, line, visits, signal);
  for (const [path, files] of settings) (await import("./depfile.js")).addToDepfile(line, path, files);
  return result;
}

/** The command has succeeded once. */
async function replaceOutputs(
  command: readonly string[],
  line: CommandLine,
  visits: readonly Visit[],
  signal: AbortSignal,
): Promise<Launch> {
  const ending = { status: 0, signal: null };
  const replacements = visits.flatMap(({ replacement }) => replacement ?? []);
  try {
    if (replacements.length > 0 && !signal.aborted) {
      await (await import("./stage.js")).compileInstead(line, replacements, signal);
    }
    return { ending, outcomes: visits.map(({ outcome }) => outcome) };
  } catch (error) {
    if (signal.aborted) return { ending, outcomes: [] };
    const outcomes = visits.map(({ outcome, replacement }) => (replacement ? failed(outcome, error) : outcome));
    // Its messages have been shown already, unless it fails now.
    const again = await runCaptured(command, line.directory);
    return { ending: again.status === 0 || signal.aborted ? again : await runInherited(command), outcomes };
  }
}
