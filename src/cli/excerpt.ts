/** Shows source lines with `^~~~` under a place and `~~~~` under related ones. Offsets count bytes, marks count cells. */
import stringWidth from "string-width";
import { toText } from "../bytes.js";
import type { Place } from "../api/report.js";
import { BYTE_ORDER_MARK } from "../frontend/model/source-file.js";
import { groupBy } from "../ir/groups.js";
import { printable } from "./printable.js";

/** A file's text, with one character per byte; empty where it is unknown. */
export type TextOf = (file: string) => string;

const TAB_WIDTH = 8;
/** How many bytes of a long line are shown on each side of the place. */
const REACH = 120;

interface Extent {
  readonly start: number;
  readonly end: number;
  readonly cutBefore: boolean;
  readonly cutAfter: boolean;
}

function extentAround(text: string, offset: number): Extent {
  const first = text.startsWith(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK.length : 0;
  const isInLine = (at: number): boolean => at >= first && at < text.length && text[at] !== "\n" && text[at] !== "\r";
  const continuesCharacter = (at: number): boolean => (text.charCodeAt(at) & 0xc0) === 0x80;
  let [start, end] = [offset, offset];
  while (isInLine(start - 1) && offset - start < (continuesCharacter(start) ? REACH + 3 : REACH)) start--;
  while (isInLine(end) && end - offset < (continuesCharacter(end) ? REACH + 3 : REACH)) end++;
  return { start, end, cutBefore: isInLine(start - 1), cutAfter: isInLine(end) };
}

function appendExpandingTabs(line: string, addition: string): string {
  return addition
    .split("\t")
    .reduce(
      (done, part, index) => done + (index === 0 ? "" : " ".repeat(TAB_WIDTH - (stringWidth(done) % TAB_WIDTH))) + part,
      line,
    );
}

/** The places lie in one line; the first of them decides which part of a long line is shown. */
function markLine(text: string, places: readonly Place[], primary: Place): string[] {
  const { line, start: anchor } = places[0]!;
  const { start, end, cutBefore, cutAfter } = extentAround(text, anchor);
  const inside = places.flatMap((place) => [place.start, place.end]).filter((at) => start < at && at < end);
  const borders = [...new Set([start, ...inside, end])].sort((a, b) => a - b);
  let shown = cutBefore ? "..." : "";
  let marks = "";
  for (const [index, from] of borders.entries()) {
    const column = stringWidth(shown);
    shown = appendExpandingTabs(shown, printable(toText(text.slice(from, borders[index + 1] ?? from))));
    const isMarked = places.some((place) => place.start <= from && from < place.end);
    marks = marks.padEnd(column) + (places.includes(primary) && from === primary.start ? "^" : "");
    marks = marks.padEnd(stringWidth(shown), isMarked ? "~" : " ");
  }
  const gutter = String(line).padStart(5);
  return [`${gutter} | ${shown}${cutAfter ? "..." : ""}`, `${" ".repeat(gutter.length)} | ${marks}`].map((row) =>
    row.trimEnd(),
  );
}

export function excerpt(primary: Place, related: readonly Place[], textOf: TextOf): string[] {
  const known = [primary, ...related].filter(({ start, file }) => start < textOf(file).length);
  const lines = groupBy(known, ({ line, file }) => `${line}:${file}`);
  const isElsewhere = ([place]: Place[]): number => Number(place!.file !== primary.file);
  return [...lines.values()]
    .sort((a, b) => isElsewhere(a) - isElsewhere(b) || a[0]!.line - b[0]!.line)
    .flatMap((places) => [
      ...(isElsewhere(places) ? [`   in ${places[0]!.file}:`] : []),
      ...markLine(textOf(places[0]!.file), places, primary),
    ]);
}
