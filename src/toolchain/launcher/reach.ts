/** A source together with what it takes from other files, and the way from places in that text back to their files. */
import { dirname, join, normalize } from "node:path";
import type { Place, Report } from "../../api/report.js";
import { withMovedPlaces } from "../../api/report/places.js";
import { toByteText, toText } from "../../bytes.js";
import { countBefore, sourceFile } from "../../frontend/model/source-file.js";
import { readInput } from "./command-line.js";
import type { Subject } from "./launch.js";
import type { Borrowed } from "./linked.js";
import { pasteHeaders, type Pasted } from "./pasting.js";
import type { UsedCode } from "./used-code.js";

export interface Reach extends Pasted {
  /** Functions of the pasted headers that this compilation drops. */
  readonly unused: readonly string[];
  readonly borrowed: readonly Borrowed[];
  /** The text includes these, from its own folder. They hold the borrowed functions. */
  readonly files: Readonly<Record<string, string>>;
}

/** What leads from places in the text back to their files. */
export type Origins = Pick<Reach, "passages" | "files">;
type Compiled = Pick<Subject, "line" | "path">;

export interface Permissions {
  readonly mayChange: (header: string) => boolean;
  readonly linked: readonly string[];
}

const [TOP, BOTTOM] = ["loopwright-linked-data.h", "loopwright-linked-functions.h"];
/** The compiler gets an empty file in its place. */
export const STAGES = "loopwright-linked-stages.h";

/** Nothing if the source alone will do. */
export async function reachOf(
  subject: Subject,
  used: UsedCode,
  { mayChange, linked }: Permissions,
): Promise<Reach | undefined> {
  const loan =
    linked.length > 0 ? await (await import("./linked.js")).borrowFunctions(subject, used, linked) : undefined;
  if (!loan && used.looping.size === 0) return undefined;
  const including = (...names: string[]): string => (loan ? names.map((name) => `#include "${name}"\n`).join("") : "");
  const stages: Reach["files"] = loan?.stages ? { [STAGES]: loan.stages } : {};
  const [before, after] = [including(TOP), including(BOTTOM, ...Object.keys(stages))];
  const pasted = pasteHeaders(subject, used.looping, mayChange, { before, after });
  if (!loan && pasted.headers.size === 0) return undefined;
  const files = loan ? { [TOP]: loan.top, [BOTTOM]: loan.bottom, ...stages } : {};
  return { ...pasted, unused: used.unused, borrowed: loan?.functions ?? [], files };
}

export function withPlaces(report: Report, move: (place: Place) => Partial<Place>): Report {
  return { ...report, regions: report.regions.map((region) => withMovedPlaces(region, move)) };
}

/** The expanded text of a borrowed function has its file's lines but not its columns, so this is a whole line. */
function inLinkedFile({ line }: Compiled, text: string, { start }: Place): Partial<Place> {
  const [, number, name] = /^#line (\d+) "(.*)"/.exec(text.slice(text.lastIndexOf("#line ", start))) ?? [];
  if (name === undefined) return {};
  const file = toText(name.replace(/\\([0-7]{3})/g, (_, octal: string) => String.fromCharCode(parseInt(octal, 8))));
  const { lineStarts, text: whole } = sourceFile(file, toByteText(readInput(line, file)));
  const [from = 0, to = whole.length + 1] = lineStarts.slice(Number(number) - 1);
  return { file, line: Number(number), column: 1, start: from, end: to - 1 };
}

export function inOwnFiles(report: Report, subject: Compiled, { passages, files }: Origins): Report {
  const linked = new Map(Object.entries(files).map(([name, text]) => [join(dirname(subject.path), name), text]));
  const lineOf = (line: number): number => {
    const passage = passages[countBefore(passages, (one) => one.line <= line) - 1];
    return passage ? line - passage.line + passage.fileLine : line;
  };
  const moved = withPlaces(report, (place) => {
    if (linked.has(normalize(place.file))) return inLinkedFile(subject, linked.get(normalize(place.file))!, place);
    const passage = passages[countBefore(passages, ({ start }) => start <= place.start) - 1];
    if (place.file !== subject.path || !passage) return {};
    const last = passages.findLast(
      ({ file, start }) => file === passage.file && start < Math.max(place.end, place.start + 1),
    )!;
    return {
      file: passage.file === subject.path ? passage.file : passage.file.replace(/^(?:\.\/)+/, ""),
      line: lineOf(place.line),
      start: place.start - passage.start + passage.fileStart,
      end: Math.min(place.end, last.end) - last.start + last.fileStart,
    };
  });
  const renumbered = (note: string): string =>
    note.replace(/(?<=(?:,|\band) line )\d+/g, (line) => String(lineOf(Number(line))));
  const regions = moved.regions.map((region) => ({
    ...region,
    reasons: region.reasons.map((reason) => ({ ...reason, notes: reason.notes.map(renumbered) })),
  }));
  return { ...moved, regions };
}

/** The compiler gains from a borrowed function even in a nest that keeps its order. */
export function isCalledInNest({ regions }: Report, { text, borrowed }: Reach): boolean {
  const nests = regions.filter(({ status }) => status !== "rejected").map(({ start, end }) => text.slice(start, end));
  return borrowed.some((one) => !one.isStage && nests.some((nest) => new RegExp(`\\b${one.function}\\b`).test(nest)));
}
