/** What `check` found, and its forms as text and as JSON. */
import type { RegionReport } from "../../api/report.js";
import { positionText } from "../../ir/source.js";
import { counted } from "../../ir/remark.js";
import { linesAsText } from "../printable.js";
import { repeatNote, withRepeatsFolded } from "../repeats.js";
import { summaryOf } from "../summary.js";
import type { Nest } from "./baseline.js";
import type { Comparison, Regression } from "./comparison.js";
import type { Surveyed } from "./survey.js";

export interface Findings {
  readonly files: readonly Surveyed[];
  readonly nests: readonly Nest[];
  /** Absent without a baseline. */
  readonly comparison?: Comparison;
}

const JSON_VERSION = 1;

export function regressionMessage({ nest, lost }: Regression): string {
  return `the loop nest in ${nest.function} is no longer ${lost}`;
}

function stateOf({ status, parallel }: RegionReport): string {
  return `${status}${parallel ? ", parallel" : ""}`;
}

export function errorLines({ files }: Findings): string[] {
  return files.flatMap(({ file, error }) =>
    error
      ? `${error.line === undefined ? file : positionText(error as Required<typeof error>)}: error: ${error.message}`
      : [],
  );
}

function reasonLines({ reasons }: RegionReport): string[] {
  return reasons.map((reason) => `${positionText(reason)}: note: ${reason.message} [${reason.code}]`);
}

export function regressionLines({ comparison }: Findings): string[] {
  return (comparison?.regressions ?? []).flatMap((regression) => [
    `${positionText(regression.nest.region)}: error: ${regressionMessage(regression)} [no-longer-${regression.lost}]`,
    ...reasonLines(regression.nest.region),
  ]);
}

function verdictLines({ regressions, gains, removed }: Comparison): string[] {
  const news = [gains.length > 0 && `${gains.length} gained`, removed.length > 0 && `${removed.length} removed`].filter(
    Boolean,
  );
  return [
    ...removed.map((nest) => `${nest.file}: note: an optimized loop nest in ${nest.function} is gone`),
    `against the baseline: ${counted(regressions.length, "regression")}` +
      (news.length > 0 ? `, ${news.join(", ")}; --update-baseline stores that` : ""),
  ];
}

export function asText(findings: Findings): string {
  const { files, nests, comparison } = findings;
  const regressed = new Set(comparison?.regressions.map(({ nest }) => nest.region));
  return linesAsText([
    ...files.flatMap(({ file, regions, notes }) => [
      ...notes.map(({ code, message }) => `${file}: note: ${message} [${code}]`),
      ...[...withRepeatsFolded(regions.filter((region) => !regressed.has(region)))].flatMap(([region, repeats]) => [
        `${positionText(region)}: loop nest in ${region.function}: ${stateOf(region)}`,
        ...reasonLines(region),
        ...(repeats.length === 0 ? [] : [`${positionText(region)}: note: ${repeatNote(repeats)}`]),
      ]),
    ]),
    ...regressionLines(findings),
    `${counted(files.length, "file")}, ${summaryOf({ regions: nests.map(({ region }) => region) })}`,
    ...(comparison ? verdictLines(comparison) : []),
  ]);
}

export function asJson({ files, nests, comparison }: Findings): string {
  const result = {
    version: JSON_VERSION,
    regions: nests.map(({ region }) => region),
    regressions: (comparison?.regressions ?? []).map(({ nest: { region }, lost }) => {
      return { function: region.function, file: region.file, line: region.line, column: region.column, lost };
    }),
    notes: files.flatMap(({ file, notes }) => notes.map((note) => ({ file, ...note }))),
    errors: files.flatMap(({ file, error }) => (error ? { file, ...error } : [])),
  };
  return `${JSON.stringify(result, undefined, 2)}\n`;
}
