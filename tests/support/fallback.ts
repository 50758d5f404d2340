/** Shows when a program runs a nest's own text. Output that falls back always agrees with its original. */
import type { Span } from "../../src/ir/source.js";

/**
 * `code` is the source or an output for it. Each run of one of these nests, as it was written, then prints a line,
 * unless its loops have no iteration.
 */
export function announcingNests(code: string, source: string, nests: readonly Span[]): string {
  let [rest, done] = [code, ""];
  for (const { start, end, line } of nests.toReversed()) {
    const text = Buffer.from(source).subarray(start, end).toString();
    const at = rest.lastIndexOf(text);
    if (at < 0) throw new Error(`the nest in line ${line} is not in the output`);
    const announce = `if (!announced && (announced = __builtin_printf("@nest ${line}\\n"), 0)) {} else`;
    const macros = ["for", "while"].map((word) => `#define ${word}(...) ${word} (__VA_ARGS__) ${announce}`);
    const block = ["{ int announced = 0;", ...macros, text, "#undef for", "#undef while", "}"];
    [rest, done] = [rest.slice(0, at), block.join("\n") + rest.slice(at + text.length) + done];
  }
  return rest + done;
}

/** What the program itself printed, and the line of the nest for each announced run. */
export function splitAnnouncements(output: string): { printed: string; runs: number[] } {
  const announcement = /@nest (\d+)\n/g;
  return {
    printed: output.replace(announcement, ""),
    runs: [...output.matchAll(announcement)].map(([, line]) => Number(line)),
  };
}
