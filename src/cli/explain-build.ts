/** `explain` for a compile command or a database. The launcher's own code decides, and nothing is compiled. */
import { existsSync, realpathSync, statSync } from "node:fs";
import { basename, join, relative, resolve } from "node:path";
import type { Report } from "../api/report.js";
import { optimizeKeepingStages } from "../pipeline/inspect.js";
import type { Outcome as Planned } from "../pipeline/stages.js";
import { readCommandLine, sourcesOf, wordsOf, type CommandLine } from "../toolchain/launcher/command-line.js";
import { foresee, type Optimizer, type Outcome } from "../toolchain/launcher/launch.js";
import { relocated } from "../toolchain/relocation.js";
import { optimizeUnit, type Answerer } from "./cc-optimizer.js";
import { screenFor } from "./cc-profile.js";
import { readPlainCall, type CcFlags } from "./cc.js";
import { readDatabase } from "./check/database.js";
import { inFolder, withAbsolutePaths } from "./command-folder.js";
import { UsageError } from "./failure.js";
import { optionsFrom } from "./flags.js";

const DATABASE_NAME = "compile_commands.json";

/** One source of one command. */
export interface Compiled {
  readonly line: CommandLine;
  /** As the command spells it. */
  readonly name: string;
  /** Absolute. */
  readonly file: string;
  /** Those of a launcher in front of the command. */
  readonly flags?: CcFlags;
}

export interface Explained {
  readonly report: Report;
  /** One for each region. */
  readonly outcomes: readonly Planned[];
  /** Lines on whole files. */
  readonly notes: readonly string[];
}

function isFolder(path: string): boolean {
  return statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;
}

function isSame(a: string, b: string): boolean {
  return a === b || (existsSync(a) && existsSync(b) && realpathSync(a) === realpathSync(b));
}

function compiledBy(words: readonly string[], directory: string): Compiled[] {
  const hasLauncher = basename(words[0]!) === "loopwright";
  const call = hasLauncher ? readPlainCall(words.slice(1)) : { command: words, flags: undefined };
  if (!call) throw new UsageError("the command starts with the compiler; give the flags of cc to explain");
  const line = readCommandLine(call.command, directory);
  return sourcesOf(line).map(({ words: [name] }) => ({
    line,
    name: name!,
    file: resolve(directory, name!),
    flags: call.flags,
  }));
}

async function inDatabase(path: string): Promise<Compiled[]> {
  const entries = await readDatabase(isFolder(path) ? join(path, DATABASE_NAME) : path);
  const all = entries.flatMap(({ line, file }) =>
    compiledBy(wordsOf(line.arguments), line.directory).filter((one) => one.file === file),
  );
  return all.filter(({ file }, at) => all.findIndex((other) => other.file === file) === at);
}

/** Undefined where `operands` are just a file, which is then explained without a compiler. */
export async function compilationsFor(operands: readonly string[], database?: string): Promise<Compiled[] | undefined> {
  const [first, ...rest] = operands as [string, ...string[]];
  const own = (all: readonly Compiled[]): Compiled[] => all.filter(({ file }) => isSame(file, resolve(first)));
  if (database !== undefined) {
    if (rest.length > 0) throw new UsageError("give either a compile command or a database");
    const found = own(await inDatabase(database));
    if (found.length === 0) throw new UsageError(`${database} has no command for ${first}`);
    return found;
  }
  if (rest.length === 0) return isFolder(first) || basename(first) === DATABASE_NAME ? inDatabase(first) : undefined;
  const [here, isSource] = [process.cwd(), (word: string): boolean => word.endsWith(".c")];
  if (isSource(first) && isSource(rest[0]!))
    throw new UsageError("explain takes one file, or a compile command after --");
  if (!isSource(first)) {
    const all = compiledBy(operands, here);
    if (all.length === 0) throw new UsageError("the compile command names no source");
    return all;
  }
  const named = own(compiledBy(rest, here));
  return named.length > 0 ? named : own(compiledBy([...rest, "-c", first], here));
}

function notesOn(
  { file, cause, inlined = [], headersWithLoops = [], narrowed }: Outcome,
  moved: (path: string) => string,
): string[] {
  return [
    ...(cause ? [`the build passes it through: ${cause.message} [${cause.code}]`] : []),
    ...(narrowed ? [`other files are left out: ${narrowed}`] : []),
    ...inlined.map((one) => `${one.function} is inlined from ${moved(one.file)}`),
    ...headersWithLoops.map((header) => `the build passes through the loops in ${moved(header)}`),
  ].map((note) => `${moved(file)}: ${note}`);
}

async function explainOne({ line, name, file, flags: own }: Compiled, given: CcFlags): Promise<Explained> {
  const flags = { advice: true, ...own, ...given, server: undefined, profileGenerate: undefined, verbose: true };
  let outcomes: readonly Planned[] = [];
  const answer: Answerer = async (request) => {
    const kept = await optimizeKeepingStages(request);
    outcomes = kept.answer.outcomes;
    return { ...kept.result, cached: false };
  };
  const optimizer: Optimizer = (subject) => optimizeUnit(subject, flags, new AbortController().signal, answer);
  const moved = (path: string): string => relative(".", resolve(line.directory, path));
  if (!isFolder(line.directory))
    throw new UsageError(`${moved(file)} is compiled in ${line.directory}, which is missing`);
  const outcome = await inFolder(line.directory, () =>
    foresee(wordsOf(line.arguments), name, optimizer, screenFor(flags)),
  );
  if (outcome.status === "failed") throw new UsageError(`${moved(file)}: ${outcome.cause!.message}`);
  const regions = (outcome.regions ?? []).map((region) => relocated(region, line.directory));
  return { report: { regions }, outcomes: outcome.regions ? outcomes : [], notes: notesOn(outcome, moved) };
}

export async function explainCompilations(compilations: readonly Compiled[], flags: object): Promise<Explained> {
  const { defines, includeDirectories, compilerFlags, statistics } = optionsFrom(flags);
  if (defines || includeDirectories || compilerFlags)
    throw new UsageError("-D, -I and the compiler's other flags belong in the compile command");
  if (statistics) throw new UsageError("--statistics needs a file without a compile command");
  const all: Explained[] = [];
  for (const compiled of compilations) all.push(await explainOne(compiled, withAbsolutePaths(flags)));
  return {
    report: { regions: all.flatMap(({ report }) => report.regions) },
    outcomes: all.flatMap(({ outcomes }) => outcomes),
    notes: all.flatMap(({ notes }) => notes),
  };
}
