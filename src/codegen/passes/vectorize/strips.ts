/**
 * Strip-mines the loops that the C compiler would leave scalar, and writes their strips as vectors.
 *
 *     for (i = 0; i < n; i++)               for (i = 0; i < rest; i += 4) y[i : 4] = sqrt(x[i : 4]);
 *       y[i] = sqrt(x[i]);            =>    for (i = rest; i < n; i++) y[i] = sqrt(x[i]);
 *
 * Where the iterations depend on each other, the vectors compute what does not, and the rest follows lane by lane:
 *
 *     for (i = 0; i < n; i++)               for (i = 0; i < rest; i += 2) { t = sqrt(x[i : 2]); s += t[0]; s += t[1]; }
 *       s += sqrt(x[i]);              =>    for (i = rest; i < n; i++) s += sqrt(x[i]);
 */
import { changesOf } from "../../../ir/effects.js";
import { extremum, index, rewrite, type Expression } from "../../../ir/expression.js";
import { type Loop, type Node } from "../../../ir/loop-ast.js";
import { flatten, mapExpressions, renamed, withValue } from "../../../ir/nodes.js";
import { splitOffTail, type Split } from "../../../ir/ordered-tail.js";
import { vectorizationOf } from "../../../machine/lanes.js";
import { orderedLanesOf, splittingFor } from "../../../machine/ordered-lanes.js";
import { affine, plus, type Affine } from "../../../polyhedral/affine.js";
import type { PassContext } from "../pass.js";
import { revealsConstants } from "../unroll.js";
import { mapLoopsKnowing, mayHavePreheader, restOf } from "../walk.js";
import { branchingStrip, type Branching, type Takers } from "./branches.js";
import { withShuffles } from "./channels.js";
import { gathered, reusesBuffer, vectorized } from "./index.js";
import { withoutBuffers } from "./local-arrays.js";
import { withJoinedRows } from "./short-rows.js";

/** Threads share blocks of this many iterations, each of which has its strips. */
const BLOCK = 512;

/** How the code of one iteration becomes that of a strip. */
type Widening = Pick<Branching, "count" | "leastTakers" | "opening" | "arm"> & {
  /** The branch around which the strip is built. */
  readonly condition?: Expression;
  readonly note: string;
};

/** `start` is the counter of the first strip. */
function wideningOf(loop: Loop, start: Affine, context: PassContext): Widening | undefined {
  const { counter, body: nodes } = loop;
  const [scop, target] = [context.scop, context.ownVectors!];
  const ordered = loop.simd ? undefined : orderedLanesOf({ nodes, counter }, scop, target);
  const { lanes: count, leastTakers } = (loop.simd ? vectorizationOf({ nodes, counter }, scop, target) : ordered) ?? {};
  if (!count) return undefined;
  const inLanes = (own: readonly Node[], takers?: Takers): Node[] | undefined => {
    if (takers) return gathered(own, counter, takers.iterations, context);
    const vectors = vectorized(own, counter, count, context);
    return vectors && withShuffles(vectors, { counter, start, count }, context);
  };
  if (!ordered) {
    const condition = flatten(nodes).find((node) => node.kind === "if")?.condition;
    const opening = (own: readonly Node[]): Node[] | undefined =>
      [...changesOf(own)].every((key) => key.startsWith("local ")) ? inLanes(own) : undefined;
    const note = `vectors of ${count} lanes are written out where compilers make none`;
    return { count, leastTakers, condition, opening, arm: inLanes, note };
  }
  const splitting = splittingFor(counter, target, context.fresh);
  const opening = (own: readonly Node[]): Node[] | undefined => {
    const { ahead } = splitOffTail(own, splitting);
    return flatten(ahead).at(-1) === own.at(-1) ? inLanes(ahead) : undefined;
  };
  const arm = (own: readonly Node[], takers?: Takers): Node[] | undefined => {
    const split = splitOffTail(own, splitting);
    const vectors = inLanes(split.ahead, takers);
    return vectors && [...vectors, ...tailsOf(split, counter, count, takers, context)];
  };
  const note = `terms are computed in vectors of ${count} lanes, and used one by one in their order`;
  return { count, leastTakers, condition: ordered.branch, opening, arm, note };
}

/** The tail for one lane after the other. */
function tailsOf(
  { tail, handed }: Split,
  counter: string,
  lanes: number,
  takers: Takers | undefined,
  { fresh }: PassContext,
): Node[] {
  return Array.from({ length: lanes }, (_, lane): Node[] => {
    const whenTrue = mapExpressions(renamed(tail, fresh), (root) =>
      rewrite(withValue(root, counter, plus(counter, lane)), (node) =>
        node.kind === "local" && handed.some(({ name }) => name === node.name)
          ? { kind: "lane", type: node.type, operand: { ...node, type: { ...node.type, lanes } }, lane }
          : undefined,
      ),
    );
    return takers ? [{ kind: "if", condition: takers.takes(lane), whenTrue, whenFalse: [] }] : whenTrue;
  }).flat();
}

/** The loop must run at least once. */
function inStrips(loop: Loop, context: PassContext, alignedTo?: Affine): Node[] | undefined {
  const { counter, lower } = loop;
  const widening = wideningOf(loop, alignedTo ?? (lower.kind === "index" ? lower.value : affine(counter)), context);
  if (!widening) return undefined;
  const { count, condition } = widening;
  const body = condition ? branchingStrip(loop, { ...widening, condition }, context) : widening.arm(loop.body);
  if (!body) return undefined;
  const { rest, before } = restOf(loop, count, context);
  context.notes.add(widening.note);
  const plain = { ...loop, simd: false, vectorBytes: undefined };
  return [...before, { ...plain, upper: index(plus(rest, -1)), step: count, body }, { ...plain, lower: index(rest) }];
}

function inBlocks(loop: Loop, context: PassContext): Node[] | undefined {
  const block = `${loop.counter}_block`;
  const upper = extremum("min", [index(plus(block, BLOCK - 1)), loop.upper]);
  const start = loop.lower.kind === "index" ? loop.lower.value : undefined;
  const body = inStrips({ ...loop, shared: undefined, simd: true, lower: index(block), upper }, context, start);
  return body && [{ ...loop, counter: block, step: BLOCK, simd: false, body }];
}

export function vectorizeStrips(nodes: readonly Node[], context: PassContext): readonly Node[] {
  let isChanged = false;
  const changed = mapLoopsKnowing(withJoinedRows(nodes, context), context, (loop) => {
    const isFit = loop.shared
      ? loop.step === 1 && !loop.hasBins
      : (loop.simd || loop.vectorBytes) && mayHavePreheader(loop);
    if (!isFit || loop.tile || revealsConstants(loop) || reusesBuffer(loop, context)) return [loop];
    const body = withoutBuffers(loop.body, context);
    const strips = (loop.shared ? inBlocks : inStrips)({ ...loop, body }, context);
    isChanged ||= strips !== undefined;
    return strips ?? [loop];
  });
  return isChanged ? changed : nodes;
}
