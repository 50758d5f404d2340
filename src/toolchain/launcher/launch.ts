/**
 * The compiler launcher. The command runs first just as it was given, so the messages, the exit status and the
 * depfile's headers are the original's by construction. Only if it succeeds and a loop can be improved does it run again, silently,
 * on the optimized text; single-pass.ts knows where a check of the syntax can stand for the first run.
 * Nothing but this folder's small files is loaded before a loop is found.
 */
import type { Report } from "../../api/report.js";
import { runCaptured, runInherited, type Ending } from "./children.js";
import { readCommandLine, sourcesOf, type Argument, type CommandLine } from "./command-line.js";
import { causeToPass, NO_LOOPS, otherLanguage, type Cause } from "./passing.js";
import { withHeaderText } from "./precompiled.js";
import type { Borrowed } from "./linked.js";
import type { Reach } from "./reach.js";
import { isSilent, maySkipOriginal } from "./single-pass.js";
import { callsStages } from "./stage-calls.js";
import type { Replacement } from "./stage.js";
import { preprocess, type Unit } from "./unit.js";

export interface Optimized {
  /** Absent where the source stays. */
  readonly code?: Uint8Array;
  readonly report: Report;
  readonly cached: boolean;
  /** What the code holds of other files. */
  readonly reach?: Reach;
  /** Of a surveyed source: why a build would compile the original all the same. */
  readonly cause?: Cause;
  /** Added to the command that compiles the code. */
  readonly flags?: readonly string[];
}

export interface Subject {
  readonly line: CommandLine;
  readonly path: string;
  readonly unit: Unit;
  /** Whether the code may take in headers, and functions of other sources. */
  readonly mayReach: boolean;
  /** By the screen, or for its calls of stages. */
  readonly isWanted?: boolean;
  /** Nothing will be compiled, so it is analyzed even in a dialect that keeps a build from using the code. */
  readonly isSurveyed?: boolean;
  /** Hears of each further file before it is read, so that one with a fault gets into the depfile too. */
  readonly dependOn: (file: string) => void;
  /** Hears why the source is tried again without other files. */
  readonly narrow: (error: unknown) => void;
}

export type Optimizer = (subject: Subject) => Promise<Optimized | Cause>;

/** Has its say on each C source before any compiler runs. */
export interface Screen {
  /** Whether the optimizer should get it even without a loop. */
  wants(path: string): boolean;
  /** For one that the optimizer would get. If this rejects, so does the launch. */
  causeToPass(path: string, dependOn: Subject["dependOn"]): Promise<Cause | undefined>;
}

/** What became of one source. */
export interface Outcome {
  readonly file: string;
  readonly status: "optimized" | "unchanged" | "passed-through" | "failed";
  readonly cause?: Cause;
  readonly cached?: boolean;
  readonly headersWithLoops?: readonly string[];
  /** Why other files were left out, where taking them in failed. */
  readonly narrowed?: string;
  readonly inlined?: readonly Borrowed[];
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

function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

function failed(outcome: Pick<Outcome, "file">, error: unknown): Outcome {
  return { ...outcome, status: "failed", cause: { code: "failure", message: messageOf(error) } };
}

/** Those whose loops stay as they are. */
export function headersLeftBy(reach: Reach | undefined, { headersWithLoops }: Unit): string[] {
  const pasted = [...(reach?.headers ?? [])].map(({ path }) => path);
  return headersWithLoops.filter((path) => !pasted.includes(path));
}

async function visit(
  source: Argument,
  seen: Cause | Promise<Unit>,
  given: Omit<Subject, "unit">,
  optimizer: Optimizer,
): Promise<Visit> {
  const file = given.path;
  if (!(seen instanceof Promise)) return { outcome: { file, status: "passed-through", cause: seen } };
  try {
    const unit = await seen;
    const hasLoops = unit.hasLoops || unit.headersWithLoops.length > 0 || given.isWanted;
    const plain = unit.macros.has("__cplusplus") ? otherLanguage("c++") : hasLoops ? undefined : NO_LOOPS;
    const result = plain ?? (await optimizer({ ...given, unit }));
    if (!("report" in result)) {
      return { outcome: { file, status: "passed-through", cause: result, headersWithLoops: unit.headersWithLoops } };
    }
    const { code, cached, report, reach, flags } = result;
    const headersWithLoops = headersLeftBy(reach, unit);
    const inlined = code && reach?.borrowed.length ? reach.borrowed : undefined;
    return {
      outcome: {
        file,
        status: code ? "optimized" : "unchanged",
        cached,
        headersWithLoops,
        inlined,
        regions: report.regions,
      },
      replacement: code && { source, unit, code, reach, flags },
    };
  } catch (error) {
    return { outcome: failed({ file }, error) };
  }
}

/** Whether the optimizer should get the source even without a loop. */
function isWantedAnyway(line: CommandLine, path: string, screen?: Screen): boolean {
  return screen?.wants(path) || callsStages(line, path);
}

/** Why the source goes to the compiler as it is, as far as that shows without running one. */
async function screened(
  line: CommandLine,
  source: Argument,
  dependOn: Subject["dependOn"],
  screen?: Screen,
): Promise<Cause | undefined> {
  const [path, cause] = [source.words[0]!, causeToPass(line, source)];
  const stays = cause && !(cause === NO_LOOPS && isWantedAnyway(line, path, screen));
  return stays ? cause : screen?.causeToPass(path, dependOn);
}

/** What a launch would make of the source that the command calls `path`. Only the preprocessor runs. */
export async function foresee(
  command: readonly string[],
  path: string,
  optimizer: Optimizer,
  screen?: Screen,
): Promise<Outcome> {
  const given = readCommandLine(command, ".");
  const source = sourcesOf(given).find(({ words }) => words[0] === path)!;
  const dependOn = (): void => undefined;
  const cause = await screened(given, source, dependOn, screen);
  const line = cause ? given : await withHeaderText(given);
  let narrowed: string | undefined;
  const narrow = (error: unknown): void => void (narrowed = messageOf(error));
  const subject = {
    line,
    path,
    mayReach: true,
    isWanted: !cause && isWantedAnyway(given, path, screen),
    dependOn,
    narrow,
  };
  const { outcome } = await visit(source, cause ?? preprocess(line, source), subject, optimizer);
  return { ...outcome, narrowed };
}

export async function launch(
  command: readonly string[],
  optimizer: Optimizer,
  signal: AbortSignal,
  screen?: Screen,
): Promise<Launch> {
  const given = readCommandLine(command, ".");
  const sources = sourcesOf(given);
  const read = new Map<string, Set<string>>();
  const dependerFor = (path: string) => (file: string) => void read.set(path, new Set(read.get(path)).add(file));
  const causes = await Promise.all(
    sources.map((source) => screened(given, source, dependerFor(source.words[0]!), screen)),
  );
  const original = causes.includes(undefined) && maySkipOriginal(given) ? undefined : runInherited(command);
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
  if (ending && ending.status !== 0) return { ending, outcomes: [] };

  const visitAll = async (earlier: readonly Visit[]): Promise<Visit[]> => {
    const visits: Visit[] = [];
    for (const [at, source] of sources.entries()) {
      const path = source.words[0]!;
      const dependOn = dependerFor(path);
      const isWanted =
        seen[at] instanceof Promise &&
        (screen?.wants(path) || (causeToPass(given, source) === NO_LOOPS && isWantedAnyway(given, path, screen)));
      if (signal.aborted) break;
      let narrowed = earlier[at]?.replacement?.reach && earlier[at].outcome.cause?.message;
      const narrow = (error: unknown): void => void (narrowed = messageOf(error));
      const mayReach = earlier.length === 0;
      const { outcome, replacement } = await visit(
        source,
        seen[at]!,
        { line, path, mayReach, isWanted, dependOn, narrow },
        optimizer,
      );
      visits.push({ outcome: { ...outcome, narrowed }, replacement });
    }
    return visits;
  };
  const visits = await visitAll([]);
  const replaced = visits[0]?.replacement;
  if (!original && !(replaced && (await isSilent(given, replaced.unit))) && !signal.aborted) {
    const late = await runInherited(command);
    if (late.status !== 0) return { ending: late, outcomes: [] };
  }
  const result = await replaceOutputs(command, line, visits, visitAll, signal);
  for (const [path, files] of read) (await import("./depfile.js")).addToDepfile(line, path, [...files]);
  return result;
}

/** The source is known to compile. Where code with parts of other files fails, each source is tried by itself. */
async function replaceOutputs(
  command: readonly string[],
  line: CommandLine,
  first: readonly Visit[],
  visitAll: (failed: readonly Visit[]) => Promise<readonly Visit[]>,
  signal: AbortSignal,
): Promise<Launch> {
  const ending = { status: 0, signal: null };
  let visits = first;
  const outcomes = (): Outcome[] => visits.map(({ outcome }) => outcome);
  for (const isFirst of [true, false]) {
    if (!isFirst) visits = await visitAll(visits);
    const replacements = visits.flatMap(({ replacement }) => replacement ?? []);
    if (signal.aborted || (replacements.length === 0 && isFirst)) return { ending, outcomes: outcomes() };
    if (replacements.length === 0) break;
    try {
      await (await import("./stage.js")).compileInstead(line, replacements, signal);
      return { ending, outcomes: outcomes() };
    } catch (error) {
      if (signal.aborted) return { ending, outcomes: [] };
      visits = visits.map((one) => (one.replacement ? { ...one, outcome: failed(one.outcome, error) } : one));
      if (!replacements.some(({ reach }) => reach)) break;
    }
  }
  // Its messages have been shown already, unless it fails now.
  const again = await runCaptured(command, line.directory);
  return { ending: again.status === 0 || signal.aborted ? again : await runInherited(command), outcomes: outcomes() };
}
