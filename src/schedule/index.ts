/**
 * The scheduler: Pluto's algorithm, building a schedule tree from the outside in. At each level the statements are
 * split into groups, each group gets its deepest permutable band, and what that band leaves open is scheduled inside.
 *
 * Where a cycle of dependences admits no new hyperplane, a loop of the source carries some of them. The last resort
 * is the source order itself, which is legal inside any legal loops. So there is always a result.
 */
import { placesOf } from "../analysis/source-order.js";
import type { Dependence } from "../ir/dependence.js";
import { bandOf, mapChildren, restrictTo, sequenceOf, type Member, type ScheduleTree } from "../ir/schedule-tree.js";
import type { Scop } from "../ir/scop.js";
import type { Solver } from "../polyhedral/glpk.js";
import type { Group, Settings } from "./band.js";
import { groupsOf, type Fusion } from "./fusion.js";
import { graphOf, idsOf, inside, isCoincident, isLegal, type Graph, type Hyperplane } from "./graph.js";
import { freshCounter, hyperplaneOf, memberOf } from "./members.js";

export { loadSolver, withSolver, type Solver } from "../polyhedral/glpk.js";
export type { Fusion } from "./fusion.js";

export interface ScheduleOptions {
  readonly fusion: Fusion;
  /** The greatest absolute coefficient of an iterator; 20 by default. */
  readonly maxCoefficient?: number;
  /** The greatest shift; 20 by default. */
  readonly maxConstant?: number;
  /** Each band starts with a parallel loop, skewed if need be, or else is a single loop. */
  readonly outerCoincidence?: boolean;
  /** True by default. Otherwise a band ends before a loop that would need skew. */
  readonly maximizeBands?: boolean;
  /** The dependences whose distances are kept short; all by default. */
  readonly optimizeFor?: "all" | "raw";
}

interface Job {
  readonly source: ScheduleTree;
  readonly fusion: Fusion;
  readonly settings: Settings;
}

/** A tree of bands, sequences and leaves that respects every dependence. Throws `TooComplex` past the work budget. */
export function computeSchedule(
  scop: Scop,
  dependences: readonly Dependence[],
  options: ScheduleOptions,
  solver: Solver,
): ScheduleTree {
  const { fusion, maxCoefficient = 20, maxConstant = 20, outerCoincidence = false, maximizeBands = true } = options;
  const settings = {
    maxCoefficient,
    maxConstant,
    maxSkew: Infinity,
    outerCoincidence,
    maximizeBands,
    onlyFlows: options.optimizeFor === "raw",
    solver,
  };
  const graph = graphOf(placesOf(scop), dependences);
  return scheduleGraph(graph, [], { source: scop.schedule, fusion, settings });
}

function scheduleGraph(graph: Graph, counters: readonly string[], job: Job): ScheduleTree {
  return sequenceOf(groupsOf(graph, job.fusion, job.settings).map((group) => scheduleGroup(group, counters, job)));
}

function scheduleGroup({ graph, band }: Group, counters: readonly string[], job: Job): ScheduleTree {
  if (band.length > 0) return scheduleBand(band, graph, counters, job);
  const first = graph.nodes[0]!;
  if (graph.nodes.length === 1 && first.freedom.length === 0) return { kind: "leaf", statement: first.id };
  const carrier = first.place.loops
    .flatMap((loop) => hyperplaneOf(loop, graph.nodes) ?? [])
    .find((hyperplane) => isLegal(hyperplane, graph) && !isCoincident(hyperplane, graph));
  if (carrier) return scheduleBand([carrier], graph, counters, job);
  const ids = new Set(idsOf(graph));
  return renamed(restrictTo(job.source, ids)!, ids, counters);
}

function scheduleBand(band: readonly Hyperplane[], graph: Graph, outer: readonly string[], job: Job): ScheduleTree {
  const counters = [...outer];
  const members: Member[] = [];
  for (const hyperplane of band) {
    const member = memberOf(hyperplane, graph.nodes, isCoincident(hyperplane, graph), counters);
    members.push(member);
    counters.push(member.counter);
  }
  return bandOf(members, scheduleGraph(band.reduce(inside, graph), counters, job), true);
}

/** A part of the source order, fit to stand inside loops with the `outer` counters. */
function renamed(tree: ScheduleTree, ids: ReadonlySet<string>, outer: readonly string[]): ScheduleTree {
  if (tree.kind !== "band") return mapChildren(tree, (child) => renamed(child, ids, outer));
  const counters = [...outer];
  const members = tree.members.map((member): Member => {
    const counter = freshCounter(member.counter, counters);
    counters.push(counter);
    return { counter, schedule: new Map([...member.schedule].filter(([id]) => ids.has(id))), coincident: false };
  });
  return bandOf(members, renamed(tree.child, ids, counters), members.length === 1);
}
