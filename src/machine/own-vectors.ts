/** Cycles for one iteration of the loops that a pass writes in vectors as a whole. */
import { expressionsOf, type Action } from "../ir/action.js";
import { expressionKey, nodesOf, type Expression } from "../ir/expression.js";
import { hasWhile } from "../ir/predication.js";
import type { Target } from "./target.js";
import { WHILE_TRIPS } from "./throughput.js";

/** Combining the lanes of one search, and walking to its winner. */
const WINNER_CYCLES = 40;

function operationsIn(roots: readonly Expression[]): number {
  const nodes = roots
    .flatMap((root) => nodesOf(root))
    .filter(({ kind }) => !/^(literal|captured|index|local)$/.test(kind));
  return new Set(nodes.map(expressionKey)).size;
}

/** `probes` has, for each search, what every iteration computes. */
export function searchCycles(probes: readonly Expression[][], lanes: number, trips: number, { core }: Target): number {
  const vectors = (operationsIn(probes.flat()) + probes.length) / core.issues.operations / lanes;
  return vectors + (probes.length * WINNER_CYCLES) / trips;
}

/** Lanes wait for the slowest of them, and each of their values is blended. */
const LOCKSTEP_WASTE = 2;

export function lockstepCycles(body: readonly Action[], lanes: number, { core }: Target): number {
  const trips = hasWhile(body) ? LOCKSTEP_WASTE * WHILE_TRIPS : 1;
  return (trips * operationsIn(expressionsOf(body))) / core.issues.operations / lanes;
}
