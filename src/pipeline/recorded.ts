/**
 * Applies a profile. An entry belongs to the nest with its text: first in its function, and then anywhere in the source,
 * so lines may move and functions may be renamed. Twins pair up in their order.
 */
import type { RecordedNest, RecordedSizes } from "../api/profile.js";
import { toByteText } from "../bytes.js";
import { groupBy } from "../ir/groups.js";
import type { Region } from "../ir/region.js";
import type { Remark } from "../ir/remark.js";
import { labelOf } from "../ir/parameter-label.js";
import type { Scop } from "../ir/scop.js";
import { textDigestOf } from "../ir/text-digest.js";
import type { RegionResult } from "./finish.js";
import type { Job } from "./request.js";

export function nestDigestOf({ span }: Pick<Region, "span">, { path, text }: Job): string {
  return textDigestOf(span.file === path ? text.slice(span.start, span.end) : "");
}

/** Empty without a profile. */
export function entriesOf(regions: readonly Region[], job: Job): Map<Region, RecordedNest> {
  const left = new Set(job.profile);
  const found = new Map<Region, RecordedNest>();
  const digests = new Map(left.size === 0 ? [] : regions.map((region) => [region, nestDigestOf(region, job)]));
  for (const byFunction of [true, false]) {
    const keyOf = (owner: string, digest: string): string => (byFunction ? `${owner} ${digest}` : digest);
    const candidates = groupBy(left, (entry) => keyOf(toByteText(entry.function), entry.digest));
    for (const [region, digest] of digests) {
      const entry = found.has(region) ? undefined : candidates.get(keyOf(region.function, digest))?.shift();
      if (entry && left.delete(entry)) found.set(region, entry);
    }
  }
  return found;
}

/** The job for one nest: it is planned for the sizes that took most time, unless the options give others. */
export function withSizesOf(entry: RecordedNest | undefined, { parameters }: Scop, job: Job): Job {
  const names = new Map(parameters.map((parameter) => [labelOf(parameter), parameter.name]));
  const given = job.options.size;
  const recordedSizes = (entry?.use === "hot" ? (entry.sizes ?? []) : [])
    .map(({ values, recurs }): RecordedSizes => {
      const known = Object.entries(values).flatMap(([label, value]) => {
        const name = names.get(toByteText(label));
        return name === undefined ? [] : [[name, value] as const];
      });
      return { values: Object.fromEntries(known), recurs };
    })
    .filter(({ values }) => Object.keys(values).length > 0);
  if (recordedSizes.length === 0) return job;
  const size = Object.assign(Object.create(null) as Record<string, number>, recordedSizes[0]!.values, given);
  for (const [label, name] of names) if (label in given) size[name] = given[label]!;
  return { ...job, options: { ...job.options, size }, recordedSizes };
}

export function leftCold({ span }: Scop): RegionResult {
  return { status: "unchanged", remarks: [{ code: "cold", message: "the profile shows hardly any time in it", span }] };
}

export function staleRemark({ span }: Region): Remark {
  return {
    code: "stale-profile",
    message: "the profile is ignored for this nest, which is new or has changed since",
    span,
    suggestion: "record the profile again",
  };
}
