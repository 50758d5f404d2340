/** Words a report for a person. */
import type { Place, Reason, RegionReport, Report } from "../report.js";
import { excerpt, type TextOf } from "./excerpt.js";
import { printable } from "./printable.js";
import { summaryOf } from "./summary.js";

const KEEPS_A_LOOP_SERIAL: readonly string[] = ["carried-dependence", "floating-point-order"];

function position({ file, line, column }: Place): string {
  return `${file}:${line}:${column}`;
}

function verdictOf(reason: Reason, region: RegionReport): string {
  if (region.status === "rejected") return "not modelled";
  if (KEEPS_A_LOOP_SERIAL.includes(reason.code)) return "not parallel";
  return region.status === "unchanged" ? "not changed" : "note";
}

function explainReason(reason: Reason, region: RegionReport, textOf: TextOf): string[] {
  return [
    `${position(reason)}: ${verdictOf(reason, region)}: ${reason.message} [${reason.code}]`,
    ...excerpt(reason, reason.related, textOf),
    ...reason.notes.map((note) => `   ${note}`),
    ...(reason.suggestion === undefined ? [] : [`   try: ${reason.suggestion}`]),
  ];
}

function explainRegion(region: RegionReport, textOf: TextOf): string[] {
  return [
    `${position(region)}: loop nest in ${region.function}: ${region.status}${region.parallel ? ", parallel" : ""}`,
    ...region.transformations.map((sentence) => `   - ${sentence}`),
    ...(region.guards.length === 0 ? [] : ["   the original loops run unless:"]),
    ...region.guards.map((guard) => `   - ${guard}`),
    ...region.reasons.flatMap((reason) => explainReason(reason, region, textOf)),
    "",
  ];
}

export function explainReport(report: Report, textOf: TextOf): string {
  const lines = [...report.regions.flatMap((region) => explainRegion(region, textOf)), summaryOf(report)];
  return lines.map((line) => `${printable(line)}\n`).join("");
}
