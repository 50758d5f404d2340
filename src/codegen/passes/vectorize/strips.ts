/**
 * Strip-mines the independent loops that the C compiler would leave scalar, and writes their strips as vectors.
 *
 *     for (i = 0; i < n; i++)               for (i = 0; i < rest; i += 4) y[i : 4] = sqrt(x[i : 4]);
 *       y[i] = sqrt(x[i]);            =>    for (i = rest; i < n; i++) y[i] = sqrt(x[i]);
 *
 * A branch that if-conversion had to leave is taken by all lanes together where they agree, and the strip runs as
 * scalars where they don't. So no lane does anything that its iteration would not.
 */
import { changesOf, meets, readsOf } from "../../../ir/effects.js";
import { binary, constant, convert, extremum, index, isTruth, type Local } from "../../../ir/expression.js";
import { type Loop, type Node } from "../../../ir/loop-ast.js";
import { paired } from "../../../ir/paired.js";
import { INT, unsignedOf } from "../../../ir/types.js";
import { vectorizationOf } from "../../../machine/lanes.js";
import { affine, plus, type Affine } from "../../../polyhedral/affine.js";
import { labelled, tidied, withInstances } from "../actions.js";
import { mapExpressions, renamed, withValue } from "../../../ir/nodes.js";
import type { PassContext } from "../pass.js";
import { learning, NOTHING_KNOWN, specialized } from "../specialize.js";
import { revealsConstants } from "../unroll.js";
import { mapLoopsKnowing, mayHavePreheader, restOf } from "../walk.js";
import { withShuffles } from "./channels.js";
import { reusesBuffer, vectorized } from "./index.js";
import { withoutBuffers } from "./local-arrays.js";
import { withJoinedRows } from "./short-rows.js";

/** Threads share blocks of this many iterations, each of which has its strips. */
const BLOCK = 512;

/** The body of a strip, whose counter is that of its first iteration and starts at `start`. */
function stripOf(loop: Loop, start: Affine, count: number, context: PassContext): Node[] | undefined {
  const { counter } = loop;
  const list = labelled(loop.body);
  const inLanes = (nodes: readonly Node[]): Node[] | undefined => vectorized(nodes, counter, count, context);
  const shuffled = (nodes: readonly Node[]): Node[] => withShuffles(nodes, { counter, start, count }, context);
  const whole = inLanes(withInstances(list));
  const branch = list.find(({ node }) => node.kind === "if")?.node;
  if (whole || branch?.kind !== "if") return whole && shuffled(whole);

  // What precedes the test is done again by a strip of scalars, so it must not store.
  const { condition } = branch;
  const first = list.findLastIndex(({ node }) => meets(readsOf(condition), changesOf([node]))) + 1;
  const [before, after] = [withInstances(list.slice(0, first)), withInstances(list.slice(first))];
  if ([...changesOf(before)].some((key) => !key.startsWith("local "))) return undefined;
  const promoted = convert(condition, condition.type.bits < INT.bits ? INT : condition.type, true);
  const value = isTruth(condition) ? condition : binary("!=", promoted, constant(0, promoted.type));
  const taken: Local = { kind: "local", type: unsignedOf(INT), name: context.fresh("taken") };
  const head: Node[] = [...before, { kind: "declare", local: taken, value: convert(value, taken.type) }];
  const opening = inLanes(head);
  const [byAll, byNone] = [true, false].map((outcome) =>
    inLanes([...head, ...specialized(after, learning(NOTHING_KNOWN, condition, outcome), context)])?.slice(
      opening?.length,
    ),
  );
  if (!opening || !byAll || !byNone) return undefined;
  const takers: Local = { ...taken, name: context.fresh("takers") };
  const lane = context.fresh(`${counter.replace(/#.*/s, "")}_lane`);
  const body = mapExpressions(renamed(loop.body, context.fresh), (root) => withValue(root, counter, affine(lane)));
  const scalars: Loop = {
    ...loop,
    simd: false,
    counter: lane,
    lower: index(counter),
    upper: index(plus(counter, count - 1)),
    body,
  };
  const where = (number: number, whenTrue: readonly Node[], otherwise: Node): Node => ({
    kind: "if",
    condition: binary("==", takers, constant(number, takers.type)),
    whenTrue: tidied(shuffled(whenTrue)),
    whenFalse: [otherwise],
  });
  return [
    ...opening,
    {
      kind: "declare",
      local: takers,
      value: paired("total", takers.type, { ...taken, type: { ...taken.type, lanes: count } }),
    },
    where(count, byAll, where(0, byNone, scalars)),
  ];
}

/** The loop must run at least once. */
function inStrips(loop: Loop, count: number, context: PassContext, alignedTo?: Affine): Node[] | undefined {
  const { counter, lower } = loop;
  const start = alignedTo ?? (lower.kind === "index" ? lower.value : affine(counter));
  const body = stripOf(loop, start, count, context);
  if (!body) return undefined;
  const { rest, before } = restOf(loop, count, context);
  context.notes.add(`vectors of ${count} lanes are written out where compilers make none`);
  const plain = { ...loop, simd: false };
  return [...before, { ...plain, upper: index(plus(rest, -1)), step: count, body }, { ...plain, lower: index(rest) }];
}

function inBlocks(loop: Loop, count: number, context: PassContext): Node[] | undefined {
  const block = `${loop.counter}_block`;
  const upper = extremum("min", [index(plus(block, BLOCK - 1)), loop.upper]);
  const start = loop.lower.kind === "index" ? loop.lower.value : undefined;
  const body = inStrips({ ...loop, shared: undefined, lower: index(block), upper }, count, context, start);
  return body && [{ ...loop, counter: block, step: BLOCK, simd: false, body }];
}

export function vectorizeStrips(nodes: readonly Node[], context: PassContext): readonly Node[] {
  let isChanged = false;
  const changed = mapLoopsKnowing(withJoinedRows(nodes, context), context, (loop) => {
    const isFit = loop.shared ? loop.step === 1 : loop.simd && mayHavePreheader(loop);
    if (!isFit || loop.tile || revealsConstants(loop) || reusesBuffer(loop, context)) return [loop];
    const body = withoutBuffers(loop.body, context);
    const { lanes } = vectorizationOf({ nodes: body, counter: loop.counter }, context.scop, context.ownVectors!);
    const strips = lanes ? (loop.shared ? inBlocks : inStrips)({ ...loop, body }, lanes, context) : undefined;
    isChanged ||= strips !== undefined;
    return strips ?? [loop];
  });
  return isChanged ? changed : nodes;
}
