/** Finds and reads the notes and the runs under a build's folder. */
import { readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { join } from "node:path";
import { checkAgainst } from "../../api/validation.js";
import { NOTES_FOLDER, NOTES_VERSION, NotesSchema, RUNS_FOLDER, type Notes } from "../../toolchain/profile/notes.js";
import { parseRun, type Run } from "../../toolchain/profile/run-file.js";
import { UsageError } from "../failure.js";
import { unreadable } from "../files.js";
import { linesAsText } from "../printable.js";

export interface Records {
  readonly notes: string[];
  /** A run that is linked into several folders comes up in each. */
  readonly runs: string[];
}

const PASSED_OVER = [".git", "node_modules"];

function collect(folder: string, found: Records): void {
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    if (!entry.isDirectory() || PASSED_OVER.includes(entry.name)) continue;
    const path = join(folder, entry.name);
    const named = (pattern: RegExp): string[] =>
      readdirSync(path).flatMap((name) => (pattern.test(name) ? join(path, name) : []));
    try {
      if (entry.name === NOTES_FOLDER) found.notes.push(...named(/\.json$/));
      else if (entry.name === RUNS_FOLDER) found.runs.push(...named(/^run-/));
      else collect(path, found);
    } catch (error) {
      if ([NOTES_FOLDER, RUNS_FOLDER].includes(entry.name)) throw unreadable(path, error);
    }
  }
}

export function findRecords(folder: string): Records {
  const found: Records = { notes: [], runs: [] };
  try {
    collect(folder, found);
  } catch (error) {
    throw unreadable(folder, error);
  }
  return { notes: found.notes.sort(), runs: found.runs.sort() };
}

export function readNotes(path: string): Notes {
  const content = readFileSync(path, "utf8");
  try {
    return checkAgainst(NotesSchema, JSON.parse(content), "");
  } catch {
    throw new UsageError(
      `${path} is damaged, or not of version ${NOTES_VERSION}; delete it and build again with --profile-generate`,
    );
  }
}

/** One at a time, since there may be thousands. */
export function* readRuns(paths: readonly string[]): Generator<Run> {
  const files = paths.filter((path) => statSync(path, { throwIfNoEntry: false })?.isFile());
  for (const path of new Map(files.map((one) => [realpathSync(one), one])).values()) {
    const run = parseRun(readFileSync(path));
    if (run) yield run;
    else process.stderr.write(linesAsText([`loopwright: warning: ${path} is damaged, and is left out`]));
  }
}
