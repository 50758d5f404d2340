/** The search goes on inside a rejected nest, so the loops around one obstacle are each rejected for it. Text says it once. */
import type { Reason, RegionReport } from "../api/report.js";
import { encloses } from "../ir/source.js";

function isSameReason(a: Reason, b: Reason): boolean {
  return a.code === b.code && a.file === b.file && a.start === b.start && a.message === b.message;
}

/** The regions that say something new, each with the loops inside it that only repeat its rejection. */
export function withRepeatsFolded(regions: readonly RegionReport[]): Map<RegionReport, RegionReport[]> {
  const folded = new Map<RegionReport, RegionReport[]>();
  let around: RegionReport[] = [];
  for (const region of regions) {
    around = around.filter((outer) => encloses(outer, region));
    const isRejected = region.status === "rejected" && region.reasons.length > 0;
    const repeats = ({ reasons, suggestions = [] }: RegionReport): boolean =>
      suggestions.length >= (region.suggestions?.length ?? 0) &&
      region.reasons.every((reason) => reasons.some((known) => isSameReason(known, reason)));
    const first = isRejected ? around.find(repeats) : undefined;
    if (first) folded.get(first)!.push(region);
    else folded.set(region, []);
    if (isRejected && !first) around.push(region);
  }
  return folded;
}

export function repeatNote(repeats: readonly RegionReport[]): string {
  const places = repeats.map(({ line, column }) => `${line}:${column}`).join(", ");
  return `the same rejects the inner ${repeats.length === 1 ? "loop" : "loops"} at ${places}`;
}
