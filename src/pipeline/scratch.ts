/**
 * Makes a program keep the bound on scratch memory at all sizes. The guard asks whether the buffers fit. Where there are
 * several versions, one more parameter numbers the one that runs, or is -1, and only that one gets buffers that grow.
 */
import type { Overlaid } from "../codegen/lower/overlay.js";
import { allOf, anyOf, conditionOf, FALSE, TRUE } from "../ir/condition.js";
import { binary, convert, index, type Expression } from "../ir/expression.js";
import { isFixedSize, type HeapBuffer } from "../ir/loop-ast.js";
import type { ScheduleTree } from "../ir/schedule-tree.js";
import type { Scop } from "../ir/scop.js";
import { INDEX, INT } from "../ir/types.js";
import type { CostModel } from "../machine/model.js";
import { whenScratchFits } from "../plan/scratch/bound.js";
import type { NarrowVersion } from "../plan/scratch/narrow-strips.js";
import { equal, type Constraint } from "../polyhedral/affine.js";
import { TooComplex } from "../polyhedral/budget.js";

/** Half of the least stack that glibc gives a thread. */
export const STACK_BYTES = 8192;

const VERSION = "version#scratch";
const BOUND = "the buffers take less than 16 MiB a thread plus half the bytes that the nest touches";

interface Version {
  readonly tree: ScheduleTree;
  readonly condition: readonly Constraint[];
}

export interface Versions {
  /** The first whose condition holds runs. */
  readonly short: readonly Version[];
  readonly main: ScheduleTree;
  /** Where the buffers of `main` don't fit, the first whose condition holds and whose buffers do. */
  readonly narrow: readonly (Version & Pick<NarrowVersion, "widerPays">)[];
}

/** The versions with the conditions under which a choice takes them in place of the main one. */
export function otherVersions({ short, narrow }: Versions): Version[] {
  const numbered = ({ tree, condition }: Version, at: number): Version => ({
    tree,
    condition: [equal(VERSION, short.length + at + 1), ...condition],
  });
  return [...short, ...narrow.map(numbered)];
}

function either(condition: Expression, whenTrue: Expression, whenFalse: Expression): Expression {
  if (condition === TRUE || condition === FALSE) return condition === TRUE ? whenTrue : whenFalse;
  return { kind: "conditional", type: INT, condition, whenTrue, whenFalse };
}

function assuming(scop: Scop, condition: Expression): Scop {
  if (condition === FALSE) throw new TooComplex("its buffers would take too much memory");
  if (condition === TRUE) return scop;
  return { ...scop, assumptions: [...scop.assumptions, { kind: "condition", condition, description: BOUND }] };
}

/** Throws `TooComplex` where the buffers never fit. */
export function withBoundedScratch(
  { buffers, usedBy }: Overlaid,
  { short, main, narrow }: Versions,
  model: CostModel,
): { scop: Scop; buffers: readonly HeapBuffer[] } {
  const { scop } = model;
  const trees = [main, ...[...short, ...narrow].map(({ tree }) => tree)];
  const uses = (tree: ScheduleTree, buffer: HeapBuffer): boolean =>
    isFixedSize(buffer) || usedBy(tree).includes(buffer);
  if (narrow.length === 0 && buffers.every((buffer) => trees.every((tree) => uses(tree, buffer))))
    return { scop: assuming(scop, whenScratchFits(buffers, model)), buffers };

  const numberOf = (tree: ScheduleTree): Expression => index(trees.indexOf(tree), INT);
  const attempt = (rest: Expression, { tree, condition }: Version): Expression => {
    const own = buffers.filter((buffer) => uses(tree, buffer));
    const narrower = narrow.find((_, at) => tree === (narrow[at - 1]?.tree ?? main));
    const pays = narrower?.widerPays ?? TRUE;
    return either(allOf([conditionOf(condition), pays, whenScratchFits(own, model)]), numberOf(tree), rest);
  };
  const none = index(-1, INT);
  const value = short.reduceRight(
    (rest, { tree, condition }) => either(conditionOf(condition), attempt(none, { tree, condition: [] }), rest),
    [{ tree: main, condition: [] }, ...narrow].reduceRight(attempt, none),
  );
  const sized = (buffer: HeapBuffer): HeapBuffer => {
    const users = trees.filter((tree) => uses(tree, buffer));
    const isUsed = anyOf(users.map((tree) => conditionOf([equal(VERSION, trees.indexOf(tree))])));
    return users.length === trees.length ? buffer : { ...buffer, size: [convert(isUsed, INDEX), ...buffer.size] };
  };
  const parameters = [...scop.parameters, { name: VERSION, value }];
  return {
    scop: assuming({ ...scop, parameters }, binary(">=", index(VERSION), index(0))),
    buffers: buffers.map(sized),
  };
}
