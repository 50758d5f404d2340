/** Finds the macros and small functions that precede the new loops, so that they can be folded away. */

export interface LineRun {
  /** From 1. */
  readonly firstLine: number;
  readonly lastLine: number;
}

const SHORTEST_FOLD = 6;

/**
 * Runs of lines that the user did not write, that define something of ours, and that lie outside each function with a
 * statement. A function starts at the left margin and ends with a brace there.
 */
export function supportCodeOf(code: string, source: string, statements: readonly LineRun[]): LineRun[] {
  const lines = code.split("\n");
  const own = new Set(source.split("\n").filter((line) => /\w/.test(line) && !/^\s*#\s*(?:endif|else)/.test(line)));
  const isShown = lines.map((line) => own.has(line) || line.startsWith("#line"));
  for (const { firstLine } of statements) {
    for (let at = firstLine; at < lines.length && !isShown[at] && !/^\S/.test(lines[at - 1]!); at++) isShown[at] = true;
    for (let at = firstLine - 1; at >= 0 && (at === firstLine - 1 || !isShown[at]); at--) {
      isShown[at] = true;
      if (/^[A-Za-z_]/.test(lines[at]!)) break;
    }
  }
  const runs: LineRun[] = [];
  for (let first = 0, end = 0; first < lines.length; first = ++end) {
    while (end < lines.length && !isShown[end]) end++;
    const isOurs = lines.slice(first, end).some((line) => line.startsWith("#define lw"));
    if (end - first >= SHORTEST_FOLD && isOurs) runs.push({ firstLine: first + 1, lastLine: end });
  }
  return runs;
}
