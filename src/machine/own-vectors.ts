/** Cycles for one iteration of the loops that a pass writes in vectors as a whole. */
import { expressionsOf, type Action } from "../ir/action.js";
import { dependsOn, expressionKey, nodesOf, type Expression } from "../ir/expression.js";
import { hasWhile } from "../ir/predication.js";
import { iteratorNames, type Statement } from "../ir/scop.js";
import { isUnitStrideIn } from "../ir/searches.js";
import { isCostly } from "../ir/traps.js";
import { expressionsOfProgram } from "../ir/uses.js";
import { unguardedIn } from "./idioms.js";
import type { CostModel } from "./model.js";
import type { OrderedLanes } from "./ordered-lanes.js";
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

/** The tail is taken to wait for one addition in each iteration. */
export function orderedCycles({ split, lanes }: OrderedLanes, { core }: Target): number {
  const [ahead, tail] = [expressionsOfProgram(split.ahead), expressionsOfProgram(split.tail)];
  const slow = new Set(ahead.flatMap((root) => nodesOf(root).filter(isCostly).map(expressionKey))).size;
  const operations = operationsIn(ahead) / lanes + operationsIn(tail) + split.handed.length;
  return Math.max(core.latency.float, operations / core.issues.operations) + (slow * core.occupancy.division) / lanes;
}

/** The loads of one cell for each lane along the counter. What an inner loop repeats stays in a register. */
export function gathersIn(
  statement: Statement,
  counter: string,
  { scop, temporaries }: CostModel,
  which: "all" | "unguarded" = "all",
): number {
  const names = iteratorNames(statement);
  const isGathered = (node: Expression): boolean =>
    node.kind === "element" &&
    !temporaries.has(node.array) &&
    !isUnitStrideIn(scop, counter, node) &&
    names.slice(names.indexOf(counter)).every((name) => dependsOn(node, name));
  const nodes = expressionsOf(statement.body).flatMap((root) =>
    which === "all" ? nodesOf(root) : unguardedIn(root, scop),
  );
  return new Set(nodes.filter(isGathered).map(expressionKey)).size;
}

/** For one instance, where the iterations of an outer loop are lanes. */
export function outerLaneCycles(statement: Statement, counter: string, lanes: number, model: CostModel): number {
  const { issues, occupancy } = model.target.core;
  const operations = operationsIn(expressionsOf(statement.body)) / issues.operations / lanes;
  const certain = gathersIn(statement, counter, model, "unguarded");
  return (
    operations + certain * occupancy.scattered + (gathersIn(statement, counter, model) - certain) * occupancy.guarded
  );
}
