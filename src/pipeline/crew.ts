/**
 * Several threads plan the regions of one file. Each reads the whole file, so all number its regions alike, and claims
 * the next that is free. The first thread gets copies of the others' results and prints them, so the output is the one
 * that it would give alone.
 */
import { isDeepStrictEqual } from "node:util";
import { FALSE, TRUE } from "../ir/condition.js";
import type { Region } from "../ir/region.js";
import type { Span } from "../ir/source.js";
import { solverTimeouts } from "../polyhedral/glpk.js";
import type { RecordedResult } from "./recorded.js";

/** A region's result on its way between threads, with the copies of the two conditions that are known by identity. */
export interface Parcel {
  readonly at: number;
  readonly span: Span;
  readonly result: RecordedResult;
  readonly truths: readonly [object, object];
}

export interface Crew {
  /** A number that no thread has had, counting from 0. */
  readonly claim: () => number;
  /** Set in all threads but the first. */
  readonly send?: (parcel: Parcel) => void;
  /** What the others have sent, once they have ended. In those it does not return. */
  readonly finish: () => Promise<readonly Parcel[]>;
}

function unpacked({ result, truths: [yes, no] }: Parcel): RecordedResult {
  const seen = new Set<object>([TRUE, FALSE]);
  const restore = (value: unknown): unknown => {
    if (value === yes || value === no) return value === yes ? TRUE : FALSE;
    if (typeof value !== "object" || value === null || seen.has(value)) return value;
    seen.add(value);
    if (value instanceof Map) for (const [key, inner] of value) value.set(key, restore(inner));
    else {
      const members = value as Record<string, unknown>;
      for (const key of Object.keys(members)) members[key] = restore(members[key]);
    }
    return value;
  };
  return restore(result) as RecordedResult;
}

/** A region may be missing, as when a thread has failed. The results of other threads have nothing to inspect. */
export async function planTogether(
  regions: readonly Region[],
  plan: (region: Region) => Promise<RecordedResult | undefined>,
  { claim, send, finish }: Crew,
): Promise<Map<Region, RecordedResult>> {
  const results = new Map<Region, RecordedResult>();
  for (let at = claim(); at < regions.length; at = claim()) {
    const timeouts = solverTimeouts();
    const result = await plan(regions[at]!);
    if (result && !send) results.set(regions[at]!, result);
    // The first thread must see a time-out itself, to keep it out of the cache.
    else if (result && solverTimeouts() === timeouts) {
      const printable = { ...result, stages: undefined, planned: undefined, byLevel: undefined };
      send!({ at, span: regions[at]!.span, result: printable, truths: [TRUE, FALSE] });
    }
  }
  for (const parcel of await finish()) {
    // A thread with a deeper stack may have read a function that the first gave up.
    const region = regions[parcel.at];
    if (region?.scop && isDeepStrictEqual(region.span, parcel.span)) results.set(region, unpacked(parcel));
  }
  return results;
}
