/** Finds where two runs first differ. */
import { toText } from "../bytes.js";
import type { Run } from "./process.js";

const CONTEXT = 60;

/** The sign of a NaN is outside the promise. */
function withoutNanSigns(text: string): string {
  return text.replace(/ *-?nan\b/g, " nan");
}

function streamDifference(name: string, original: string, optimized: string): string[] | undefined {
  if (original === optimized) return undefined;
  const [a, b] = [withoutNanSigns(original), withoutNanSigns(optimized)];
  if (a === b) return undefined;
  let [at, line, lineStart] = [0, 1, 0];
  for (; a[at] === b[at]; at++) if (a[at] === "\n") [line, lineStart] = [line + 1, at + 1];
  const from = Math.max(lineStart, at - CONTEXT);
  const shown = (text: string): string =>
    from >= text.length
      ? "(nothing more)"
      : (from > lineStart ? "..." : "") + toText(text.slice(from, at + CONTEXT).split("\n")[0]!);
  return [`line ${line} of ${name} differs`, `original:  ${shown(a)}`, `optimized: ${shown(b)}`];
}

/** A sentence, followed by lines of detail. */
export function differenceBetween(original: Run, optimized: Run): string[] | undefined {
  if (original.ending !== optimized.ending) {
    return [`the original ${original.ending}, but the output ${optimized.ending}`];
  }
  return (
    streamDifference("standard output", original.stdout, optimized.stdout) ??
    streamDifference("standard error", original.stderr, optimized.stderr)
  );
}
