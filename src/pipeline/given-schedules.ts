/**
 * Which region each part of the `loopSchedule` option is for. A line `# region NAME:LINE` starts the schedule of one
 * region; the line number may be left out where the name is enough, and the whole header where there is one region.
 */
import type { ScheduleTree } from "../ir/schedule-tree.js";
import type { Scop } from "../ir/scop.js";
import { InputError } from "../ir/source.js";
import type { Job } from "./request.js";

/** Stands for the option's text in messages. */
const SCHEDULE_PATH = "<loop-schedule>";

interface Part {
  readonly name?: string;
  readonly line?: number;
  /** The line of the option's text on which it starts. */
  readonly start: number;
  readonly lines: string[];
}

const HEADER = /^#\s*region\s+(\S+?)(?::(\d{1,9}))?$/;
const MOST_LISTED = 10;

function fail({ start }: Part, message: string): never {
  throw new InputError(message, { file: SCHEDULE_PATH, line: start, column: 1 });
}

function partsOf(text: string): Part[] {
  const parts: Part[] = [{ start: 1, lines: [] }];
  const lines = text.replace(/^\xef\xbb\xbf/, "").split(/\r\n?|\n/);
  for (const [at, line] of lines.entries()) {
    const [, name, number] = HEADER.exec(line.trim()) ?? [];
    if (name === undefined) parts.at(-1)!.lines.push(line);
    else parts.push({ name, line: number === undefined ? undefined : Number(number), start: at + 1, lines: [""] });
  }
  const [first, ...named] = parts as [Part, ...Part[]];
  if (named.length === 0) return [first];
  if (first.lines.every((line) => /^\s*(?:#|---\s*$|$)/.test(line))) return named;
  return fail(first, "a schedule stands before the first `# region` line");
}

/** As a header spells it. */
function nameOf({ name }: Scop): string {
  return name.replace(/[^!-~]/g, "_");
}

function isFor({ name, line }: Part, scop: Scop): boolean {
  return (name === undefined || name === nameOf(scop)) && (line ?? scop.span.line) === scop.span.line;
}

function partFor(scop: Scop, { options: { loopSchedule } }: Job): Part | undefined {
  return loopSchedule === undefined ? undefined : partsOf(loopSchedule).find((part) => isFor(part, scop));
}

export function hasGivenSchedule(scop: Scop, job: Job): boolean {
  return partFor(scop, job) !== undefined;
}

/** The region's schedule, if it has one. Throws `InputError` where that cannot be read. */
export async function givenScheduleOf(scop: Scop, job: Job): Promise<ScheduleTree | undefined> {
  const part = partFor(scop, job);
  if (!part) return undefined;
  const { parseIslSchedule } = await import("../frontend/formats/isl/parse-tree.js");
  const first = part.lines.findIndex((line) => line.trim() !== "");
  const blank = Math.max(0, first);
  // The separator before the next header belongs to the next document.
  const text = part.lines
    .slice(blank)
    .join("\n")
    .trimEnd()
    .replace(/\n---$/, "");
  try {
    return parseIslSchedule(text, scop, SCHEDULE_PATH);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    const { file, line, column } = error.place;
    throw new InputError(error.message, { file, line: line + blank + part.start - 1, column });
  }
}

/** Throws `InputError` unless each given schedule is for exactly one of the regions, and no two for the same. */
export function checkScheduleTargets(scops: readonly Scop[], { options: { loopSchedule } }: Job): void {
  const taken = new Set<Scop>();
  const listed = (some: readonly Scop[]): string =>
    some
      .slice(0, MOST_LISTED)
      .map((scop) => `${nameOf(scop)}:${scop.span.line}`)
      .concat(some.length > MOST_LISTED ? ["..."] : [])
      .join(", ");
  for (const part of loopSchedule === undefined ? [] : partsOf(loopSchedule)) {
    const matches = scops.filter((scop) => isFor(part, scop));
    if (scops.length === 0) fail(part, "the input has no region that can be modelled, so no schedule applies");
    if (matches.length === 0) fail(part, `there is no such region; there are ${listed(scops)}`);
    if (matches.length > 1)
      fail(part, `name the schedule's region in a line \`# region NAME:LINE\` before it, one of ${listed(matches)}`);
    if (taken.has(matches[0]!)) fail(part, "this region has a schedule already");
    taken.add(matches[0]!);
  }
}
