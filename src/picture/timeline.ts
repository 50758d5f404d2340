/**
 * Runs a schedule tree on a list of instances, as a machine with a thread or a lane for each independent iteration
 * would. Choices only pick faster code for full tiles, so the general branch stands for all.
 */
import { groupBy } from "../ir/groups.js";
import { statementsOf, type Member, type ScheduleTree } from "../ir/schedule-tree.js";
import { evaluate } from "../polyhedral/affine.js";
import type { Instance } from "./instances.js";

export interface Placed {
  readonly step: number;
  /** The loops around it, with its iteration of each. */
  readonly loops: readonly { readonly member: Member; readonly value: number }[];
  /** Equal for the instances of one tile; undefined outside all tiles. */
  readonly tile: string | undefined;
}

interface Path extends Omit<Placed, "step"> {
  readonly name: string;
}

/** Strips belong to the registers, and are too small to count. */
export function isTileLoop({ tile, tiling }: Member): boolean {
  return tile !== undefined && (tiling?.level ?? "tile") === "tile";
}

export function timelineOf(tree: ScheduleTree, all: readonly Instance[]): Map<Instance, Placed> {
  const placed = new Map<Instance, Placed>();

  const runLoops = (
    members: readonly Member[],
    child: ScheduleTree,
    instances: readonly Instance[],
    path: Path,
    start: number,
  ): number => {
    const [member, ...rest] = members;
    if (!member) return run(child, instances, path, start);
    const iterations = groupBy(instances, (one) => evaluate(member.schedule.get(one.statement.id)!, one.valueOf));
    const { mark } = member;
    // The parts of a reduction touch one cell, so they are shown in turn.
    const isAtOnce = mark?.kind === "parallel" ? mark.reductions.length === 0 : mark && mark.kind !== "unroll";
    let end = start;
    for (const [value, own] of [...iterations].sort(([a], [b]) => a - b)) {
      const name = `${path.name},${value}`;
      const inner = { name, loops: [...path.loops, { member, value }], tile: isTileLoop(member) ? name : path.tile };
      end = Math.max(end, runLoops(rest, child, own, inner, isAtOnce ? start : end));
    }
    return end;
  };

  const run = (node: ScheduleTree, outer: readonly Instance[], path: Path, start: number): number => {
    const present = statementsOf(node);
    const instances = outer.filter(({ statement }) => present.includes(statement.id));
    if (instances.length === 0) return start;
    switch (node.kind) {
      case "leaf":
        instances.forEach((instance, at) =>
          placed.set(instance, { step: start + at, loops: path.loops, tile: path.tile }),
        );
        return start + instances.length;
      case "band":
        return runLoops(node.members, node.child, instances, path, start);
      case "sequence":
        return node.children.reduce(
          (time, child, at) => run(child, instances, { ...path, name: `${path.name}/${at}` }, time),
          start,
        );
      case "choice":
        return run(node.otherwise, instances, path, start);
      case "promote":
        return run(node.child, instances, path, start);
      case "filter": {
        const passes = ({ statement, valueOf }: Instance): boolean =>
          (node.conditions.get(statement.id) ?? []).every(({ kind, expression }) => {
            const counter = (name: string): number | undefined =>
              path.loops.find(({ member }) => member.counter === name)?.value;
            const value = evaluate(expression, (name) => counter(name) ?? valueOf(name));
            return kind === "zero" ? value === 0 : value >= 0;
          });
        return run(node.child, instances.filter(passes), path, start);
      }
    }
  };

  run(tree, all, { name: "", loops: [], tile: undefined }, 0);
  return placed;
}
