/** What `cc --profile-generate` leaves in the build's folder for each source, so that its runs can be read. */
import { Type, type Static } from "@sinclair/typebox";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Recording } from "../../api/profile.js";
import { RegionReportSchema, type Report } from "../../api/report.js";
import { keyOf } from "../launcher/cache.js";
import { lastFlag, outputOf, readCommandLine, type CommandLine } from "../launcher/command-line.js";
import type { ClosedRequest } from "../launcher/request.js";
import type { Unit } from "../launcher/unit.js";

export const NOTES_FOLDER = ".loopwright-notes";
export const RUNS_FOLDER = "loopwright-runs";
export const NOTES_VERSION = 1;

/** Paths start from `directory`. */
export const NotesSchema = Type.Object({
  version: Type.Literal(NOTES_VERSION),
  key: Type.String(),
  build: Type.String(),
  directory: Type.String(),
  file: Type.String(),
  regions: Type.Array(RegionReportSchema),
  /** The source, and each file that the regions name, with one character per byte. */
  texts: Type.Record(Type.String(), Type.String()),
});

export type Notes = Static<typeof NotesSchema>;

function identifierOf(...parts: readonly string[]): string {
  return `0${createHash("sha256").update(JSON.stringify(parts)).digest("hex").slice(0, 15)}`;
}

/** A source that goes into two objects has two keys. */
function recordingOf(line: CommandLine, path: string, content: string): Recording {
  const key = identifierOf(resolve(line.directory, path), resolve(line.directory, outputOf(line) ?? ""));
  return { folder: resolve(line.directory, RUNS_FOLDER), key, build: identifierOf(key, content) };
}

export function recordingFor(line: CommandLine, { macros }: Unit, request: ClosedRequest): Recording {
  if (!macros.has("__linux__")) throw new Error("only a program for Linux can record a profile");
  return recordingOf(line, request.path, keyOf(request, ""));
}

/** Probes move the code, and a short loop that comes to lie across two lines of the cache can take half as long again. */
export function flagsForRecording(line: CommandLine, { macros }: Unit): string[] {
  const isDecided = lastFlag(line, /^-f(?:no-)?align-loops/) !== undefined;
  return macros.has("__x86_64__") && !isDecided ? ["-falign-loops=64"] : [];
}

/** Git is told to pass over it. */
function makeFolder(path: string): void {
  mkdirSync(path, { recursive: true });
  if (!existsSync(join(path, ".gitignore"))) writeFileSync(join(path, ".gitignore"), "*\n");
}

function pathOf(directory: string, key: string): string {
  return resolve(directory, NOTES_FOLDER, `${key}.json`);
}

function store(notes: Notes): string {
  const path = pathOf(notes.directory, notes.key);
  writeFileSync(`${path}.${process.pid}`, JSON.stringify(notes));
  renameSync(`${path}.${process.pid}`, path);
  return path;
}

/** They take the place of those of an earlier build. Gives their path. */
export function writeNotes(line: CommandLine, file: string, { key, build, folder }: Recording, report: Report): string {
  const directory = resolve(line.directory);
  const { regions } = report;
  const places = regions.flatMap((region) => [region, ...region.reasons.flatMap((one) => [one, ...one.related])]);
  const files = [...new Set([file, ...places.map((place) => place.file)])].filter((name) =>
    existsSync(resolve(directory, name)),
  );
  const texts = Object.fromEntries(files.map((name) => [name, readFileSync(resolve(directory, name), "latin1")]));
  const notes: Notes = { version: NOTES_VERSION, key, build, directory, file, regions, texts };
  for (const one of [join(directory, NOTES_FOLDER), folder]) makeFolder(one);
  return store(notes);
}

/** For a source that took the preprocessor to show that it has no loops. The profile then spares later builds that. */
export function noteLoopless(command: readonly string[], file: string): void {
  const line = readCommandLine(command, ".");
  try {
    writeNotes(line, file, recordingOf(line, file, ""), { regions: [] });
  } catch {
    // No run needs these notes.
  }
}

/** For a source that is now built without probes. The runs in which it had some are then of an earlier build. */
export function outdateNotes(command: readonly string[], file: string): void {
  const line = readCommandLine(command, ".");
  const { key, build } = recordingOf(line, file, "");
  try {
    store({ ...(JSON.parse(readFileSync(pathOf(line.directory, key), "utf8")) as Notes), build });
  } catch {
    // It never had any.
  }
}
