/** What a build for a profile needs to know of a nest, and what its code then records. */
import type { Region } from "./region.js";
import type { Span } from "./source.js";

export interface ProbeSite {
  /** The nest with its pragmas. No jump leads into it. */
  readonly span: Span;
  readonly startsTeam: boolean;
  /** Of a rejected nest: C expressions for its bounds that are safe to read before it. */
  readonly sizes: readonly string[];
}

export interface Probing {
  /** Nothing where no block can stand around the nest. */
  readonly siteOf: (region: Region) => ProbeSite | undefined;
  /** The functions that call `setjmp`. */
  readonly jumpTargets: readonly Pick<Span, "start" | "end">[];
}

export const TEST_KINDS = ["size", "assumption", "overlap", "threads", "environment"] as const;

export interface GuardTest {
  readonly kind: (typeof TEST_KINDS)[number];
  /** What must hold, in the user's names. */
  readonly demand: string;
}

export interface PlacedProbe {
  /** Its number in the file. */
  readonly slot: number;
  /** First those that bound a loop, and then others that the guard tests. */
  readonly sizes: readonly string[];
  readonly bounds: number;
  readonly tests: readonly GuardTest[];
}
