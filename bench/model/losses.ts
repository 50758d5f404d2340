/** How our usual output did on the nests, as Markdown. */
import { geometricMean, LEAST_SPEED_UP } from "../results.js";
import { formatRatio, formatSeconds, layOut } from "../table.js";
import { labelOf } from "./nests.js";
import type { Outcome } from "./time.js";

const HEADINGS = ["nest", "source", "one thread", "all", "plan"];

export function lossesOf(outcomes: readonly Outcome[]): string {
  const cases = outcomes.flatMap(({ nest, contest, nanoseconds, usual: { one, all = one } }) =>
    nest.sizes.map((sizes, at) => ({
      label: labelOf(nest, sizes) + (nest.isHeldOut ? " (held out)" : ""),
      seconds: nanoseconds[at]! / 1e9,
      // Beside a busy process, threads are not timed on one.
      one: one[at] || undefined,
      all: all[at]!,
      plan: contest.usual.plan,
    })),
  );
  const rows = cases
    .filter(({ plan, one, all }) => plan && Math.min(one ?? all, all) < LEAST_SPEED_UP)
    .map(({ label, seconds, one, all, plan }) => [
      label,
      formatSeconds(seconds),
      formatRatio(one),
      formatRatio(all),
      plan,
    ]);
  const columns = HEADINGS.map((heading, at) => [heading, ...rows.map((row) => row[at]!)]);
  const [one, all] = (["one", "all"] as const).map((key) => formatRatio(geometricMean(cases.map((row) => row[key]))));
  const isOneTimed = cases.every((row) => row.one !== undefined);
  const controls = cases.filter(({ plan }) => !plan).map(({ all }) => all);
  const range = `${formatRatio(Math.min(...controls))} to ${formatRatio(Math.max(...controls))}`;
  const low = controls.filter((value) => value < LEAST_SPEED_UP).length;
  return [
    `Of ${cases.length} nests and sizes, ${rows.length} are rewritten and below ${formatRatio(LEAST_SPEED_UP)}.`,
    `The geometric mean is ${all} on all threads${isOneTimed ? ` and ${one} on one` : ""}.`,
    ...(controls.length > 0 ? [`The ${controls.length} that stay are the control: ${range}, and ${low} below.`] : []),
    ...(rows.length > 0 ? ["", layOut(columns, [0, HEADINGS.length - 1])] : []),
  ].join("\n");
}
