/**
 * Makes every line of an optimized file a line of the original, for debuggers and profilers. The optimizer only inserts,
 * and ends each insertion with a `#line` mark. So between two marks come first the user's lines, in their order, and
 * then generated ones. Each of these gets the line that the next mark names: that of its nest, or of its function.
 */
import { lineNameOf } from "../../codegen/c/line-name.js";

export const BYTE_ORDER_MARK = /^(?:\xEF\xBB\xBF)?/;
const MARK = /^#line (\d+)\b/;
const PASSAGE = " /* pasted */";
const OWN_MARK = /^[ \t]*#[ \t]*(?:line\b|\d)(?!.* \/\* pasted \*\/$)/m;
const COMMENTS_AND_STRINGS = /\/\*.*?\*\/|\/\/.*|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'/g;

/** Opens a stretch of another file in a text that the launcher has put together. */
export function markOfPassage(line: number, path: string): string {
  return `#line ${line} ${lineNameOf(path)}${PASSAGE}\n`;
}

/** Whether its lines have the numbers that a count of its line feeds gives. */
export function hasPlainLines(text: string): boolean {
  return !OWN_MARK.test(text) && !/\r(?!\n)/.test(text);
}

function pinned(lines: readonly string[], number: string): string[] {
  let inComment = false;
  let isContinued = true;
  return lines.flatMap((line) => {
    const startsCode = !inComment && !isContinued && !/^\s*#/.test(line);
    inComment = (inComment ? `/*${line}` : line).replace(COMMENTS_AND_STRINGS, "").includes("/*");
    isContinued = /\\\r?$/.test(line);
    return startsCode ? [`#line ${number}`, line] : [line];
  });
}

function pinGeneratedLines(code: string, source: string): string {
  const original = source.split("\n");
  const pieces: string[][] = [];
  let [stretch, first] = [[] as string[], 0];
  /** The index in the original after the last mark of a passage, and that of the line which is numbered 1. */
  let [passed, base] = [0, 0];
  for (const line of code.split("\n")) {
    const number = MARK.exec(line)?.[1];
    if (number === undefined) {
      stretch.push(line);
      continue;
    }
    if (line.endsWith(PASSAGE)) {
      passed = original.indexOf(line, passed) + 1;
      pieces.push(stretch, [line]);
      [stretch, first, base] = [[], passed, passed - Number(number) + 1];
      continue;
    }
    // The first line after a mark may be the rest of one of the user's, and the first that differs may start with one.
    const differs = stretch.findIndex((text, at) => at > 0 && text !== original[first + at]);
    const from = differs < 0 ? stretch.length : differs;
    const opensComment = /\/\* loopwright:(?!.*\*\/)/.test(stretch[from - 1] ?? "");
    const start = opensComment ? from - 1 : from;
    pieces.push(stretch.slice(0, start), pinned(stretch.slice(start), number), [line]);
    [stretch, first] = [[], base + Number(number) - 1];
  }
  return [...pieces, stretch].flat().join("\n");
}

/** All three have one character per byte. A source with marks of its own gets only the first. */
export function pointAtOriginal(code: string, source: string, path: string): string {
  const [plainCode, plainSource] = [code, source].map((text) => text.replace(BYTE_ORDER_MARK, "")) as [string, string];
  return `#line 1 ${lineNameOf(path) ?? ""}\n${hasPlainLines(plainSource) ? pinGeneratedLines(plainCode, plainSource) : plainCode}`;
}
