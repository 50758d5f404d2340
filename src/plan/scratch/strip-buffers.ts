/** Buffers that hold a row of a temporary for each iteration of a strip or a loop, like `s[384][m]`, and outgrow all arrays. */
import { subtreesOf, type ScheduleTree } from "../../ir/schedule-tree.js";
import { arrayNamed } from "../../ir/scop.js";
import { variablesIn } from "../../ir/uses.js";
import type { CostModel } from "../../machine/model.js";
import { heaviestIn } from "../../machine/position.js";
import { isConstant, mentions, variablesOf } from "../../polyhedral/affine.js";
import { touchedBytes } from "./bound.js";

export const LEAST_STRIP = 4;

/** Loops are positions among the iterators of `statement`, the heaviest of those that use the buffer. */
export interface StripBuffer {
  readonly statement: string;
  /** 0 for a whole loop. */
  readonly strip: number;
  /** The loops along a row, and the buffer's bytes for each of their iterations. */
  readonly along: readonly number[];
  readonly bytes: number;
  /** The loops that stay in one cell. */
  readonly within: readonly number[];
}

export function stripBuffersIn(tree: ScheduleTree, model: CostModel): StripBuffer[] {
  return subtreesOf(tree).flatMap((node) => {
    if (node.kind !== "promote" || node.role !== "private") return [];
    const sides = node.dimensions.map(({ size }) => size);
    const fixed = sides.filter(isConstant).map(({ constant }) => constant);
    const [strip, users] = [Math.max(0, ...fixed), model.temporaries.get(node.array)];
    const growing = sides.length - fixed.length;
    if (!users || growing < (strip < LEAST_STRIP ? 2 : 1)) return [];
    const statement = heaviestIn(new Map(users.map((id) => [id, model.root.get(id)!])));
    const { iterators, accesses } = model.statements.get(statement)!;
    const { subscripts } = accesses.find(({ array }) => array === node.array)!;
    const loops = iterators.map((_, at) => at);
    const across = loops.filter((at) => subscripts.some((one) => one && mentions(one, iterators[at]!.name)));
    const spans = across.flatMap((at) => model.extents.get(statement)![at]!.span ?? []);
    const sizes = spans.flatMap((span) => [...variablesOf(span)]);
    if (touchedBytes(model).some((bytes) => sizes.every((size) => variablesIn(bytes.sizes).has(size)))) return [];
    const bytes = fixed.reduce((a, b) => a * b, arrayNamed(model.scop, node.array).type.bits / 8);
    const [along, within] = [across.slice(-growing), loops.filter((at) => !across.includes(at))];
    return [{ statement, strip, along, bytes, within }];
  });
}
