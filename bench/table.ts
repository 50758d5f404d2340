/** Results as Markdown, aligned so that it also reads well in a terminal. */
import {
  baselineOf,
  bestPeerSeconds,
  geometricMean,
  isOff,
  LEAST_SPEED_UP,
  ratio,
  secondsOf,
  speedUpOf,
  spreadOf,
  suitesOf,
} from "./results.js";
import type { Results, Row, SpeedUp, Suite } from "./results.js";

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

function formatSpread(spread: number | undefined): string {
  return spread === undefined ? "" : ` ±${(100 * spread).toFixed(0)}%`;
}

function formatSpeedUp(speedUp: SpeedUp | undefined): string {
  return formatRatio(speedUp?.ratio) + formatSpread(speedUp?.spread);
}

/** A heading, one cell for each row, and the mean. */
function ratioColumn(heading: string, { rows }: Suite, speedUpIn: (row: Row) => SpeedUp | undefined): string[] {
  const speedUps = rows.map(speedUpIn);
  const count = speedUps.filter((value) => value !== undefined).length;
  const partial = count > 0 && count < rows.length ? ` (of ${count})` : "";
  const cells = rows.map(
    (row, index) => problemOf(row, heading) ?? (row.timings[heading]?.isSame ? "same" : formatSpeedUp(speedUps[index])),
  );
  return [heading, ...cells, formatRatio(geometricMean(speedUps.map((speedUp) => speedUp?.ratio))) + partial];
}

function timeColumn(name: string, { rows }: Suite): string[] {
  const cellOf = (row: Row): string =>
    problemOf(row, name) ??
    formatSeconds(secondsOf(row, name)) + formatSpread(spreadOf(row.timings[name]?.samples ?? []));
  return [name, ...rows.map(cellOf), ""];
}

function nameColumn({ name, rows }: Suite): string[] {
  return [name, ...rows.map((row) => row.name), "geometric mean"];
}

function shareOfPeak(row: Row, variant: string | undefined): string {
  const share = ratio(row.bound?.seconds, secondsOf(row, variant));
  return share === undefined ? "" : `${(100 * share).toFixed(0)}% ${row.bound!.limit}`;
}

/** Against one baseline. */
function peerTable(results: Results, suite: Suite): string[] {
  const { rows, baseline, ours } = suite;
  const others = suite.variants.filter(({ name, role }) => name !== baseline && role !== "launcher");
  const overPeer = (row: Row): SpeedUp | undefined => {
    const value = ratio(bestPeerSeconds(results, row), secondsOf(row, ours));
    return value === undefined ? undefined : { ratio: value };
  };
  const columns = [
    nameColumn(suite),
    timeColumn(baseline, suite),
    ...others.map((variant) =>
      ratioColumn(variant.name, suite, (row) =>
        speedUpOf(row, variant.name, variant.role === "control" ? baselineOf(row, variant) : baseline),
      ),
    ),
    ratioColumn(`${ours} over best peer`, suite, overPeer),
    [`${ours} share of peak`, ...rows.map((row) => shareOfPeak(row, ours)), ""],
  ];
  const filled = columns.filter((column) => column.slice(1).some((cell) => cell !== ""));
  return [`The time of ${baseline}, and speed-ups over it:`, layOut(filled)];
}

/** Each build through the launcher against the same build without it. */
function launcherTable(suite: Suite): string[] {
  const judged = suite.variants.filter(({ role }) => role === "launcher" || role === "control");
  const peers = [...new Set(judged.map(({ baselines }) => baselines!.at(-1)!))];
  const columns = peers.flatMap((peer) => [
    timeColumn(peer, suite),
    ...judged
      .filter(({ baselines }) => baselines!.includes(peer))
      .map((variant) =>
        ratioColumn(variant.name, suite, (row) => speedUpOf(row, variant.name, baselineOf(row, variant))),
      ),
  ]);
  return [
    "The plain times, and speed-ups over the same build without the launcher:",
    layOut([nameColumn(suite), ...columns]),
  ];
}

function tablesOf(results: Results, suite: Suite): string[] {
  const hasLauncher = suite.variants.some(({ role }) => role === "launcher");
  const serves = (name: string): boolean =>
    suite.variants.some(({ role, baselines }) => role === "launcher" && baselines!.includes(name));
  const hasOthers = suite.variants.some(({ name, role }) => role !== "launcher" && role !== "control" && !serves(name));
  return [...(hasOthers ? peerTable(results, suite) : []), ...(hasLauncher ? launcherTable(suite) : [])];
}

function slowCasesOf({ variants, rows }: Results): string[] {
  const pairs = rows.flatMap((row) =>
    variants.flatMap((variant) => {
      const baseline = baselineOf(row, variant);
      const speedUp = speedUpOf(row, variant.name, baseline);
      return speedUp ? [{ row, variant, baseline, speedUp }] : [];
    }),
  );
  const listOf = (title: string, own: typeof pairs): string[] => {
    const lines = own
      .filter(({ row, variant }) => isOff(row, variant))
      .sort((a, b) => a.speedUp.ratio - b.speedUp.ratio)
      .map(
        ({ row, variant, baseline, speedUp }) =>
          `- ${row.name} (${row.suite}): ${variant.name} has ${formatSpeedUp(speedUp)} of the speed of ${baseline}`,
      );
    if (own.length === 0) return [];
    return [`${title}: ${lines.length} of ${own.length}.`, ...(lines.length > 0 ? [lines.join("\n")] : [])];
  };
  const isControl = ({ variant }: (typeof pairs)[number]): boolean => variant.role === "control";
  return [
    ...listOf(
      `Below ${formatRatio(LEAST_SPEED_UP)}`,
      pairs.filter((pair) => !isControl(pair)),
    ),
    ...listOf("Controls that are as far off", pairs.filter(isControl)),
  ];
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
  const tables = suitesOf(results).flatMap((suite) => tablesOf(results, suite));
  const facts = ["The run:", results.facts.map((fact) => `- ${fact}`).join("\n")];
  return `${[...tables, ...slowCasesOf(results), ...facts].join("\n\n")}\n`;
}
