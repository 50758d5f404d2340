/** Runs the optimizer on each file that `check` is given. Paths in the result start from the working folder. */
import { existsSync, statSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { optimize } from "../../index.js";
import { InputError } from "../../ir/source.js";
import type { Place, RegionReport } from "../../api/report.js";
import {
  lastFlag,
  operandsOf,
  readCommandLine,
  sourcesOf,
  type CommandLine,
} from "../../toolchain/launcher/command-line.js";
import { headersLeftBy, type Optimized, type Subject } from "../../toolchain/launcher/launch.js";
import { causeInFlags, EXCLUDED, NO_LOOPS, otherLanguage, type Cause } from "../../toolchain/launcher/passing.js";
import { withHeaderText } from "../../toolchain/launcher/precompiled.js";
import { runtimeFor } from "../../toolchain/launcher/request.js";
import { callsStages } from "../../toolchain/launcher/stage-calls.js";
import { CompilerFailure, preprocess } from "../../toolchain/launcher/unit.js";
import { relocated } from "../../toolchain/relocation.js";
import { RequestError } from "../../api/validation.js";
import { optimizeUnit, type Answerer } from "../cc-optimizer.js";
import { inFolder, withAbsolutePaths } from "../command-folder.js";
import { computeHere } from "../compute.js";
import { configurationFor, isExcluded, optionsFor } from "../configuration.js";
import { UsageError } from "../failure.js";
import { readRegularFile, readSource } from "../files.js";
import { optionsFrom } from "../flags.js";
import { requestFor } from "../input.js";
import { profileFor, readProfile } from "../profile/file.js";
import { profilePathFor, type ProfileFlags } from "../profile/path.js";
import { throughCache } from "../result-cache.js";
import { tuningFor, type TuningFlags } from "../tuning-file.js";
import { readDatabase, type Compilation } from "./database.js";

export interface Surveyed {
  readonly file: string;
  /** Absent where the file was not analyzed. */
  readonly source?: Uint8Array;
  /** Some may lie in its headers. */
  readonly regions: readonly RegionReport[];
  /** What a build passes through, of this file or its headers, and what limited the analysis. */
  readonly notes: readonly Cause[];
  readonly error?: { readonly message: string } & Partial<Pick<Place, "file" | "line" | "column">>;
}

type Flags = ProfileFlags & TuningFlags;
type Findings = Omit<Surveyed, "file">;

const skipped = (cause: Cause): Findings => ({ regions: [], notes: [cause] });

/** A baseline must not depend on the machine, so the host counts only where `native` is asked for by name. */
async function surveyFile(file: string, flags: Flags): Promise<Findings> {
  const language = sourcesOf(readCommandLine(["cc", resolve(file)], "."))[0]?.language ?? "c";
  if (language !== "c" && language !== "header") return skipped(otherLanguage(language));
  const { machine, ...request } = await requestFor(file, flags);
  const { report } = await optimize({
    ...request,
    machine: request.options?.target === "native" ? machine : undefined,
  });
  return { source: request.source, regions: report.regions.map((one) => relocated(one, ".")), notes: [] };
}

/** For a database from another machine or container. */
async function surveyWithoutCompiler(file: string, line: CommandLine, flags: Flags): Promise<Findings> {
  const options = optionsFor(await configurationFor(file, flags), file, optionsFrom(flags));
  const undefines = operandsOf(line, "-U");
  const source = await readSource(file, file);
  const { report } = await optimize({
    source,
    path: file,
    readFile: readRegularFile,
    tuning: await tuningFor(file, flags),
    profile: await profileFor(file, source, flags),
    options: {
      ...options,
      runtime: runtimeFor(line, options),
      defines: operandsOf(line, "-D").filter((define) => !undefines.includes(define.split(/[=(]/)[0]!)),
      includeDirectories: ["-iquote", "-I", "-isystem"]
        .flatMap((flag) => operandsOf(line, flag))
        .map((folder) => resolve(line.directory, folder)),
    },
  });
  const processor = lastFlag(line, /^-m(?:arch|cpu)=/);
  const message = `${line.arguments[0]!.words[0]} cannot be run, so its macros${processor ? ` and ${processor}` : ""} are unknown`;
  return {
    source,
    regions: report.regions.map((one) => relocated(one, ".")),
    notes: [{ code: "no-compiler", message }],
  };
}

/** What the launcher makes of it, also where the build would pass it through for a flag. */
async function asLaunched(subject: Subject, flags: Flags): Promise<Optimized | Cause> {
  const watching = { ...withAbsolutePaths(flags), verbose: true };
  const answer: Answerer = (request) => throughCache(request, subject.unit, computeHere);
  const { signal } = new AbortController();
  return inFolder(subject.line.directory, () => optimizeUnit(subject, watching, signal, answer)).catch(
    (error: unknown) => {
      throw (error as Error).cause ?? error;
    },
  );
}

async function surveyCompilation(file: string, { line: given, source }: Compilation, flags: Flags): Promise<Findings> {
  if (!source) return skipped({ code: "mode", message: "its command does not compile it" });
  if (source.language !== "c") return skipped(otherLanguage(source.language!));
  const line = await withHeaderText(given);
  const unit = await preprocess(line, source).catch((error: unknown) => {
    if (!(error instanceof CompilerFailure && error.isMissing)) throw error;
  });
  if (!unit) return surveyWithoutCompiler(file, line, flags);
  if (unit.macros.has("__cplusplus")) return skipped(otherLanguage("c++"));
  const path = source.words[0]!;
  const notes: Cause[] = [];
  const subject: Subject = {
    line,
    path,
    unit,
    mayReach: true,
    isWanted: callsStages(line, path),
    isSurveyed: true,
    dependOn: () => undefined,
    narrow: (error) => notes.push({ code: "narrowed", message: `other files are left out: ${String(error)}` }),
  };
  const hasLoops = unit.hasLoops || unit.headersWithLoops.length > 0 || subject.isWanted;
  const result = hasLoops ? await asLaunched(subject, flags) : NO_LOOPS;
  const optimized = "report" in result ? result : undefined;
  const cause = optimized && (causeInFlags(line) ?? optimized.cause);
  if (cause) notes.unshift({ ...cause, message: `this build passes it through: ${cause.message}` });
  for (const header of headersLeftBy(optimized?.reach, unit)) {
    const message = `the loops in ${relative(".", resolve(line.directory, header))} are passed through`;
    notes.push({ code: "header-loops", message });
  }
  const regions = (optimized?.report.regions ?? []).map((one) => relocated(one, line.directory));
  return { source: await readSource(file, file), regions, notes };
}

async function surveyOne(path: string, compilation: Compilation | undefined, flags: Flags): Promise<Surveyed> {
  const file = path === "-" ? "<stdin>" : relative(".", path);
  if (isExcluded(await configurationFor(path, flags), path)) return { file, ...skipped(EXCLUDED) };
  // A fault in the profile is none of this file.
  const profile = profilePathFor(path, flags);
  if (profile !== undefined) await readProfile(profile);
  try {
    return { file, ...(await (compilation ? surveyCompilation(file, compilation, flags) : surveyFile(path, flags))) };
  } catch (error) {
    const isOfInput = [InputError, UsageError, CompilerFailure, RequestError].some((kind) => error instanceof kind);
    if (!isOfInput) throw error;
    const { message, place } = error as Partial<InputError> & Error;
    const where = place && { ...place, file: relative(".", resolve(compilation?.line.directory ?? ".", place.file)) };
    return { file, regions: [], notes: [], error: { message, ...where } };
  }
}

/** A file that comes up twice counts once, with its first command. */
export async function survey(inputs: readonly string[], flags: Flags): Promise<Surveyed[]> {
  const wanted = new Map<string, Compilation | undefined>();
  for (const input of inputs) {
    const isFolder = existsSync(input) && statSync(input).isDirectory();
    const database = isFolder ? join(input, "compile_commands.json") : input.endsWith(".json") ? input : undefined;
    const list = database === undefined ? [undefined] : await readDatabase(database);
    for (const compilation of list) {
      const path = compilation?.file ?? (input === "-" ? input : resolve(input));
      if (!wanted.has(path)) wanted.set(path, compilation);
    }
  }
  const results: Surveyed[] = [];
  for (const [path, compilation] of wanted) {
    results.push(await surveyOne(path === "-" ? path : relative(".", path), compilation, flags));
  }
  return results;
}
