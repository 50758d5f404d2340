/** Results as Markdown, aligned so that it also reads well in a terminal. */
import { bestPeerSeconds, geometricMean, ratio, secondsOf, suitesOf } from "./results.js";
import type { Results, Row, Suite } from "./results.js";

export function formatRatio(value: number | undefined): string {
  return value === undefined ? "" : `${value.toFixed(value < 9.995 ? 2 : 1)}×`;
}

export function formatSeconds(seconds: number | undefined): string {
  if (seconds === undefined) return "";
  const [scale, unit] = seconds >= 0.9995 ? [1, "s"] : seconds >= 0.9995e-3 ? [1e3, "ms"] : [1e6, "µs"];
  return `${(seconds * scale).toPrecision(3)} ${unit}`;
}

function problemOf(row: Row, variant: string): string | undefined {
  const timing = row.timings[variant];
  return timing?.error !== undefined ? "failed" : timing?.agrees === false ? "differs" : undefined;
}

/** A heading, one cell for each row, and the mean. */
function ratioColumn(heading: string, { rows }: Suite, valueOf: (row: Row) => number | undefined): string[] {
  const values = rows.map(valueOf);
  const count = values.filter((value) => value !== undefined).length;
  const partial = count > 0 && count < rows.length ? ` (of ${count})` : "";
  const cells = rows.map((row, index) => problemOf(row, heading) ?? formatRatio(values[index]));
  return [heading, ...cells, formatRatio(geometricMean(values)) + partial];
}

function shareOfPeak(row: Row, variant: string | undefined): string {
  const share = ratio(row.bound?.seconds, secondsOf(row, variant));
  return share === undefined ? "" : `${(100 * share).toFixed(0)}% ${row.bound!.limit}`;
}

function columnsOf(results: Results, suite: Suite): string[][] {
  const { rows, baseline, ours } = suite;
  const others = suite.variants.filter(({ name }) => name !== baseline);
  const columns = [
    [suite.name, ...rows.map((row) => row.name), "geometric mean"],
    [baseline, ...rows.map((row) => problemOf(row, baseline) ?? formatSeconds(secondsOf(row, baseline))), ""],
    ...others.map(({ name }) =>
      ratioColumn(name, suite, (row) => ratio(secondsOf(row, baseline), secondsOf(row, name))),
    ),
    ratioColumn(`${ours} over best peer`, suite, (row) => ratio(bestPeerSeconds(results, row), secondsOf(row, ours))),
    [`${ours} share of peak`, ...rows.map((row) => shareOfPeak(row, ours)), ""],
  ];
  return columns.filter((column) => column.slice(1).some((cell) => cell !== ""));
}

/** The columns of text stand to the left, and the others to the right. */
export function layOut(columns: readonly (readonly string[])[], textColumns: readonly number[] = [0]): string {
  const padded = columns.map(([heading, ...cells], index) => {
    const width = Math.max(3, heading!.length, ...cells.map((cell) => cell.length));
    const isText = textColumns.includes(index);
    const rule = isText ? "-".repeat(width) : `${"-".repeat(width - 1)}:`;
    return [heading!, rule, ...cells].map((cell) => (isText ? cell.padEnd(width) : cell.padStart(width)));
  });
  return padded[0]!.map((_, line) => `| ${padded.map((column) => column[line]).join(" | ")} |`).join("\n");
}

export function markdownOf(results: Results): string {
  const tables = suitesOf(results).map(
    (suite) => `The time of ${suite.baseline}, and speed-ups over it:\n\n${layOut(columnsOf(results, suite))}`,
  );
  return `${[...tables, results.facts.map((fact) => `- ${fact}`).join("\n")].join("\n\n")}\n`;
}
