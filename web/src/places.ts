/** Replies count the bytes of UTF-8, and the editor counts the units of UTF-16. */
import type { Place } from "../../src/api/report.js";

export interface Range {
  readonly from: number;
  readonly to: number;
}

export interface Locator {
  readonly rangeOf: (place: Pick<Place, "start" | "end">) => Range;
  /** On one line. */
  readonly textOf: (place: Pick<Place, "start" | "end">) => string;
  /** The word or sign at a line and a byte in it, both from 1. */
  readonly rangeAt: (line: number, column: number) => Range;
}

export function locatorOf(source: string): Locator {
  const bytes = new TextEncoder().encode(source);
  const units = new Uint32Array(bytes.length + 1);
  const lineStarts = [0];
  bytes.forEach((byte, at) => {
    // A continuation byte starts no character, and a character of four bytes takes two units.
    units[at + 1] = units[at]! + ((byte & 0xc0) === 0x80 ? 0 : byte >= 0xf0 ? 2 : 1);
    if (byte === 0x0a) lineStarts.push(at + 1);
  });
  const unitAt = (byte: number): number => units[byte] ?? source.length;
  return {
    rangeOf: ({ start, end }) => ({ from: unitAt(start), to: unitAt(end) }),
    textOf: ({ start, end }) => source.slice(unitAt(start), unitAt(end)).replace(/\s+/g, " "),
    rangeAt(line, column) {
      const from = unitAt((lineStarts[line - 1] ?? bytes.length) + column - 1);
      return { from, to: from + (/^(?:\w+|\S)/u.exec(source.slice(from, from + 80))?.[0].length ?? 0) };
    },
  };
}
