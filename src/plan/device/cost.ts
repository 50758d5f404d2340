/**
 * The time of a tree on a device, in cycles of the host. The device is not known before the program runs, so the
 * figures describe a modest graphics card: a launch is dear, one work-item is slow, and thousands run at once.
 */
import { hasKernel, membersOf, type DeviceMember, type Transfer } from "../../ir/device.js";
import { bandOf, statementsOf, type Member, type ScheduleTree } from "../../ir/schedule-tree.js";
import { coefficientOf, mentions } from "../../polyhedral/affine.js";
import type { CostModel } from "../../machine/model.js";
import {
  cellsIn,
  instancesIn,
  leadingIterator,
  positionInFilter,
  positionInMember,
  positionOf,
  type Position,
} from "../../machine/position.js";

export const LAUNCH_CYCLES = 15_000;
const INSTANCE_CYCLES = 32;
const LANES = 4096;
/** For a value that passes from one kernel to another through a temporary array. */
const SPILL_CYCLES = 0.3;
/** For the copy between the user's array and a dense one, and the way over the bus. */
const BYTE_CYCLES = 0.7;
/** For a queue, the buffers and the kernels of one call. */
const CALL_CYCLES = 1_000_000;

/** For each access of the statement: 1 where the member moves it along a row, -1 across rows, and else 0. */
export function directionsOf(model: CostModel, id: string, member: Member, position: Position): number[] {
  const box = position.get(id)!;
  const iterator = box.iterators[leadingIterator(box, member.schedule.get(id)!)] ?? "";
  return model.statements.get(id)!.accesses.map(({ subscripts }) => {
    const first = subscripts.findIndex((value) => value && mentions(value, iterator));
    return first < 0 ? 0 : first === subscripts.length - 1 ? 1 : -1;
  });
}

function kernelCycles(model: CostModel, tree: ScheduleTree, outer: Position, launchCycles: number): number {
  const grid = membersOf(tree).filter(({ axis }) => axis);
  const inner = grid.reduce(positionInMember, outer);
  const first = grid.find(({ axis }) => axis!.number === 0);
  const launches = Math.max(...[...outer.values()].map(({ runs }) => runs));
  return [...inner].reduce((cycles, [id, box]) => {
    const items = box.runs / outer.get(id)!.runs;
    const isScattered = first !== undefined && directionsOf(model, id, first, outer).includes(-1);
    return cycles + (instancesIn(box) * INSTANCE_CYCLES) / Math.min(items, isScattered ? LANES / 4 : LANES);
  }, launches * launchCycles);
}

/** How many more iterations a skewed loop of the host has than its position counts. Each costs a whole grid. */
function stretchOf({ schedule }: Member, outer: Position, inner: Position): number {
  const stretches = [...outer].map(([id, { iterators, extents }]) => {
    const reach = iterators.map((name, at) => Math.abs(coefficientOf(schedule.get(id)!, name)) * (extents[at]! - 1));
    return reach.reduce((sum, part) => sum + part, 1) / inner.get(id)!.trips;
  });
  const heaviest = [...outer.values()].map(instancesIn);
  return Math.max(1, stretches[heaviest.indexOf(Math.max(...heaviest))]!);
}

function spillCycles(model: CostModel, parts: readonly (readonly string[])[], position: Position): number {
  return [...model.temporaries.values()]
    .filter((users) => parts.filter((part) => part.some((id) => users.includes(id))).length > 1)
    .map((users) => Math.min(...[...positionOf(position, users).values()].map(instancesIn)))
    .reduce((cycles, cells) => cycles + cells * SPILL_CYCLES, 0);
}

export function deviceCycles(model: CostModel, tree: ScheduleTree, outer: Position, launchCycles: number): number {
  const position = positionOf(outer, statementsOf(tree));
  const below = (child: ScheduleTree, inner: Position = position): number =>
    deviceCycles(model, child, inner, launchCycles);
  if (tree.kind === "filter") return below(tree.child, positionInFilter(position, tree));
  if (!hasKernel(tree)) return kernelCycles(model, tree, position, launchCycles);
  switch (tree.kind) {
    case "sequence":
      return tree.children.reduce(
        (cycles, child) => cycles + below(child),
        spillCycles(model, tree.children.map(statementsOf), position),
      );
    case "band": {
      const [first, ...rest]: readonly DeviceMember[] = tree.members;
      if (first!.axis) return kernelCycles(model, tree, position, launchCycles);
      const inner = positionInMember(position, first!.replaces ?? first!);
      return below(bandOf(rest, tree.child), inner) * stretchOf(first!, position, inner);
    }
    default:
      throw new Error(`a ${tree.kind} node in a draft for a device`);
  }
}

/** What one call costs beside its kernels. */
export function transferCycles(model: CostModel, transfers: readonly Transfer[]): number {
  return transfers.reduce((cycles, { array, upload, download }) => {
    const cells = model.scop.statements.flatMap(({ id, accesses }) =>
      accesses
        .filter((access) => access.array === array.name)
        .map(({ subscripts }) =>
          cellsIn(model.root.get(id)!, (name) => subscripts.some((value) => !value || mentions(value, name))),
        ),
    );
    const trips = [upload, download].filter(({ pieces }) => pieces.length > 0).length;
    return cycles + ((trips * Math.max(...cells) * array.type.bits) / 8) * BYTE_CYCLES;
  }, CALL_CYCLES);
}
