/**
 * Pairs the baseline's nests with today's. Equal text pairs first: in its function, then in its file, then anywhere.
 * What is left in a function was edited. There each nest, old or new, goes with the one that shares most statements
 * with it, so a split or a merge makes several pairs, and nests that share none pair up in their order.
 */
import { groupBy } from "../../ir/groups.js";
import type { Nest, StoredNest } from "./baseline.js";

export interface Regression {
  readonly nest: Nest;
  readonly lost: "optimized" | "parallel";
}

export interface Comparison {
  readonly regressions: readonly Regression[];
  /** They are optimized or parallel, and the baseline does not say so. */
  readonly gains: readonly Nest[];
  /** They were optimized, and no nest stands for them today. */
  readonly removed: readonly StoredNest[];
}

type Pair = readonly [StoredNest, Nest];

function inOrder(before: readonly StoredNest[], now: readonly Nest[]): Pair[] {
  return before.slice(0, now.length).map((nest, at) => [nest, now[at]!]);
}

/** The share of statements in common. Of two as good, such as a loop and the one inside it, the one in the same state. */
function likeness(a: StoredNest, b: StoredNest): number {
  const [ours, theirs] = [a, b].map(({ statements }) => statements.split(" ")) as [string[], string[]];
  const common = ours.filter((one) => one !== "" && theirs.includes(one)).length;
  return common && common / (ours.length + theirs.length - common) + (a.optimized === b.optimized ? 1e-6 : 0);
}

function byLikeness(before: readonly StoredNest[], now: readonly Nest[]): Pair[] {
  const best = <Some extends StoredNest>(nest: StoredNest, among: readonly Some[]): Some[] =>
    among
      .filter((other) => likeness(nest, other) > 0)
      .sort((a, b) => likeness(nest, b) - likeness(nest, a))
      .slice(0, 1);
  return [
    ...before.flatMap((old) => best(old, now).map((nest): Pair => [old, nest])),
    ...now.flatMap((nest) => best(nest, before).map((old): Pair => [old, nest])),
  ];
}

const ROUNDS = [
  { fields: ["file", "function", "digest", "optimized", "parallel"], pair: inOrder },
  { fields: ["file", "function", "digest"], pair: inOrder },
  { fields: ["file", "function"], pair: byLikeness },
  { fields: ["file", "digest"], pair: inOrder },
  { fields: ["function", "digest"], pair: inOrder },
  { fields: ["file", "function"], pair: inOrder },
  { fields: ["file"], pair: byLikeness },
] as const;

export function compare(before: readonly StoredNest[], now: readonly Nest[]): Comparison {
  const [oldLeft, newLeft] = [new Set(before), new Set(now)];
  const pairs: Pair[] = [];
  for (const { fields, pair } of ROUNDS) {
    const keyOf = (nest: StoredNest): string => JSON.stringify(fields.map((field) => nest[field]));
    const candidates = groupBy(newLeft, keyOf);
    for (const [key, olds] of groupBy(oldLeft, keyOf)) {
      for (const [old, nest] of pair(olds, candidates.get(key) ?? [])) {
        pairs.push([old, nest]);
        oldLeft.delete(old);
        newLeft.delete(nest);
      }
    }
  }
  const pasts = groupBy(pairs, ([, nest]) => nest);
  const was = (nest: Nest, state: Regression["lost"]): boolean => pasts.get(nest)?.some(([old]) => old[state]) ?? false;
  const states = ["optimized", "parallel"] as const;
  const regressions = now.flatMap((nest) => {
    const lost = states.find((state) => was(nest, state) && !nest[state]);
    return lost === undefined ? [] : { nest, lost };
  });
  return {
    regressions,
    gains: now.filter((nest) => states.some((state) => nest[state] && !was(nest, state))),
    removed: [...oldLeft].filter(({ optimized }) => optimized),
  };
}
