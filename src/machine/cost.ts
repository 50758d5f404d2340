/**
 * The cost model: estimated cycles for a schedule tree. It only has to rank the variants of one region.
 *
 * Time has three parts: the statements' own cycles, the traffic into each cache, and the cost of threads. A loop whose
 * single iteration fits in a cache loads its whole footprint once; any other loop pays for each iteration anew.
 */
import { dependsOn } from "../ir/expression.js";
import { repetitionFactorOf } from "../ir/overlap.js";
import { statementsOf, type Case, type Choice, type Member, type ScheduleTree } from "../ir/schedule-tree.js";
import { handoverCycles } from "./handover.js";
import { instanceCycles } from "./inner-loops.js";
import type { CostModel, Path } from "./model.js";
import {
  cellsIn,
  heaviestIn,
  instancesIn,
  positionInFilter,
  positionInMember,
  positionOf,
  type Position,
} from "./position.js";
import { fillOf } from "./remainders.js";
import { bufferCost, fits, touched, type Traffic } from "./traffic.js";

/** Cycles over all runs of a subtree. */
interface Cost extends Traffic {
  readonly compute: number;
  readonly overhead: number;
}

/** Node 20 gives each object that extends a spread one a shape of its own, which would slow the whole planner down. */
function costWith({ bytes, rows, traffic: once }: Traffic, compute: number, overhead: number, traffic = once): Cost {
  return { traffic, bytes, rows, compute, overhead };
}

function leafCost(model: CostModel, id: string, position: Position, path: Path): Cost {
  const cycles = model.prices?.get(id) ?? instanceCycles(model, id, path);
  const compute = (instancesIn(position.get(id)!) * cycles) / path.threads;
  return costWith(touched(model, position, path), compute, 0);
}

function loopCost(
  model: CostModel,
  members: readonly Member[],
  child: ScheduleTree,
  position: Position,
  path: Path,
): Cost {
  const [member, ...rest] = members;
  if (!member) return costOf(model, child, position, path);
  const inner = positionInMember(position, member);
  let { threads } = path;
  let overhead = 0;
  if (member.mark?.kind === "parallel") {
    const id = heaviestIn(inner);
    const box = inner.get(id)!;
    const { cores } = model.target;
    const expected = box.width === Infinity ? box.trips : Math.min(box.width, box.trips) * 0.7;
    // A loop of unknown length may well be shorter than guessed, and small tasks then still balance.
    const tasks = model.extents.get(id)![box.advanced]?.isGuess ? Math.min(expected, 2 + expected / 4) : expected;
    threads = box.trips < 2 ? 1 : Math.max(1, tasks / (tasks / cores + 0.5 * (1 - 1 / cores)));
    overhead = position.get(id)!.runs * model.forkCycles;
  }
  const own = {
    loops: [...path.loops, { member, position: inner }],
    packs: path.packs,
    threads,
    caseDepth: path.caseDepth,
  };
  const body = loopCost(model, rest, child, inner, own);
  const task = member.mark?.kind === "parallel" ? inner.get(heaviestIn(inner)) : undefined;
  const { sharing } = model.target.memory;
  if (task && task.width < Infinity) overhead += (task.runs * (sharing.task + sharing.row * body.rows)) / threads;
  const whole = touched(model, position, own);
  const traffic = whole.traffic.map((once, level) =>
    fits(model, body, level, own) ? Math.min(once, body.traffic[level]!) : body.traffic[level]!,
  );
  return costWith(whole, body.compute * repetitionFactorOf(member), body.overhead + overhead, traffic);
}

function caseCost(model: CostModel, { otherwise }: Choice, branch: Case, position: Position, path: Path): Cost {
  const fill = path.caseDepth === undefined ? fillOf(model, branch, heaviestIn(position)) : 1;
  const cost = costOf(model, branch.child, position, { ...path, caseDepth: path.caseDepth ?? path.loops.length });
  if (fill >= 1) return { ...cost, compute: fill * cost.compute };
  const rest = costOf(model, otherwise, position, path);
  return { ...(fill > 0 ? cost : rest), compute: fill * cost.compute + (1 - fill) * rest.compute };
}

function costOf(model: CostModel, tree: ScheduleTree, position: Position, path: Path): Cost {
  switch (tree.kind) {
    case "leaf":
      return leafCost(model, tree.statement, positionOf(position, [tree.statement]), path);
    case "band":
      return loopCost(model, tree.members, tree.child, position, path);
    case "filter":
      return costOf(model, tree.child, positionInFilter(position, tree), path);
    case "promote": {
      if (tree.role === "private" || !position.has(tree.statement)) return costOf(model, tree.child, position, path);
      const cost = costOf(model, tree.child, position, { ...path, packs: [...path.packs, tree] });
      const box = position.get(tree.statement)!;
      const cells = cellsIn(box, (iterator) => dependsOn(tree.value, iterator));
      const { core, cores } = model.target;
      const packing = (cells * core.occupancy.packed + core.occupancy.panel) * box.runs;
      return { ...cost, compute: cost.compute + packing / (tree.copying ? cores : path.threads) };
    }
    case "choice":
    case "sequence": {
      // Nearly all instances of a statement take the case that has it.
      const children =
        tree.kind === "sequence" ? tree.children : [...tree.cases.map(({ child }) => child), tree.otherwise];
      const parts = children
        .map(statementsOf)
        .map((part, at, all) =>
          tree.kind === "sequence" ? part : part.filter((id) => !all.slice(0, at).flat().includes(id)),
        );
      const costs = children.flatMap((child, at) => {
        const own = positionOf(position, parts[at]!);
        if (own.size === 0) return [];
        const branch = tree.kind === "choice" ? tree.cases[at] : undefined;
        return [
          tree.kind === "choice" && branch ? caseCost(model, tree, branch, own, path) : costOf(model, child, own, path),
        ];
      });
      const sum = (part: (cost: Cost) => number): number => costs.reduce((total, cost) => total + part(cost), 0);
      const whole = touched(model, position, path);
      const traffic = whole.traffic.map((once, level) =>
        Math.min(
          fits(model, whole, level, path) ? once : Infinity,
          sum((cost) => cost.traffic[level]!),
        ),
      );
      const forks = sum((cost) => cost.overhead);
      const buffers = tree.kind === "sequence" ? bufferCost(model, parts, position, path) : 0;
      const handover = tree.kind === "sequence" && forks > 0 ? handoverCycles(model, children, position) : 0;
      return costWith(whole, sum((cost) => cost.compute) + buffers, forks + handover, traffic);
    }
  }
}

/** The cycles of all runs of the tree at this position, where it is shared among `threads`. */
export function estimateCycles(
  model: CostModel,
  tree: ScheduleTree,
  position: Position = model.root,
  threads: number = 1,
): number {
  const { compute, traffic, overhead } = costOf(model, tree, positionOf(position, statementsOf(tree)), {
    loops: [],
    packs: [],
    threads,
    caseDepth: undefined,
  });
  const parts = [compute, ...traffic];
  const { overlap } = model.target.memory;
  return overlap * Math.max(...parts) + (1 - overlap) * parts.reduce((a, b) => a + b) + overhead;
}
