/**
 * A strip with a branch that if-conversion had to leave. Where its lanes agree, they take the branch together. Where most
 * take it, each of the others repeats an iteration that does, with the same loads and the same stores. Else the strip
 * runs as scalars. So no lane does anything that no iteration would.
 *
 *     if (wet[i])                       bits = one for each lane of wet[i : 4];
 *       h[i] = sqrt(h[i]);        =>    if (bits == 15) h[i : 4] = sqrt(h[i : 4]);
 *                                       else if (most are set) {h[i0], …, h[i3]} = sqrt({h[i0], …, h[i3]});
 *                                       else if (bits != 0) the four iterations;
 */
import { conjunctsOf } from "../../../ir/condition.js";
import { changesOf, meets, readsOf } from "../../../ir/effects.js";
import { binary, constant, convert, expressionKey, index, isTruth, nodesOf } from "../../../ir/expression.js";
import type { Expression, Local } from "../../../ir/expression.js";
import { descendantsOf, type Loop, type Node } from "../../../ir/loop-ast.js";
import { mapExpressions, renamed, withValue } from "../../../ir/nodes.js";
import { paired } from "../../../ir/paired.js";
import { INDEX, INT, unsignedOf } from "../../../ir/types.js";
import { expressionsOfProgram } from "../../../ir/uses.js";
import { affine, plus } from "../../../polyhedral/affine.js";
import { labelled, tidied, withInstances } from "../actions.js";
import type { PassContext } from "../pass.js";
import { learning, NOTHING_KNOWN, specialized } from "../specialize.js";

/** The lanes of a strip in which only some iterations take the branch. */
export interface Takers {
  /** For each lane, the counter that names the iteration which it runs. */
  readonly iterations: readonly string[];
  readonly takes: (lane: number) => Expression;
}

export interface Branching {
  readonly condition: Expression;
  readonly count: number;
  /** From so many lanes that take the branch, vectors pay although their cells are gathered. */
  readonly leastTakers?: number;
  /** The vector code that ends by declaring the test's outcome. It must not store, since the arms do it all again. */
  readonly opening: (nodes: readonly Node[]) => Node[] | undefined;
  readonly arm: (nodes: readonly Node[], takers?: Takers) => Node[] | undefined;
}

const BITS = unsignedOf(INT);

/** The nodes up to the last change to what the test reads, and the others. Undefined where that comes between two tests. */
function partsOf(body: readonly Node[], condition: Expression): [Node[], Node[]] | undefined {
  const [list, key] = [labelled(body), expressionKey(condition)];
  const tests = (nodes: readonly Node[]): boolean =>
    [...descendantsOf(nodes), ...expressionsOfProgram(nodes).flatMap((root) => nodesOf(root))]
      .flatMap((node) => (node.kind === "if" || node.kind === "conditional" ? [node.condition] : []))
      .some((test) => [test, ...conjunctsOf(test)].some((part) => expressionKey(part) === key));
  const last = list.findLastIndex(({ node }) => tests([node]));
  const { node } = list[last]!;
  const testsAgain = node.kind === "if" && tests([...node.whenTrue, ...node.whenFalse]);
  const earlier = list.slice(0, testsAgain ? last + 1 : last);
  const first = earlier.findLastIndex((own) => meets(readsOf(condition), changesOf([own.node]))) + 1;
  const before = withInstances(list.slice(0, first));
  return descendantsOf(before).some(({ kind }) => kind === "if")
    ? undefined
    : [before, withInstances(list.slice(first))];
}

function inScalars(loop: Loop, count: number, { fresh }: PassContext): Loop {
  const { counter } = loop;
  const lane = fresh(`${counter.replace(/#.*/s, "")}_lane`);
  const body = mapExpressions(renamed(loop.body, fresh), (root) => withValue(root, counter, affine(lane)));
  return { kind: "loop", counter: lane, lower: index(counter), upper: index(plus(counter, count - 1)), step: 1, body };
}

function bitFunction(name: string, bits: Expression): Expression {
  return { kind: "call", type: INT, callee: `__builtin_${name}`, operands: [bits] };
}

/** The counters of the lanes, and the code that sets them. */
function takersOf(counter: string, count: number, bits: Local, { fresh }: PassContext): [Takers, Node[]] {
  const takes = (lane: number): Expression =>
    binary("!=", binary("&", bits, constant(2 ** lane, BITS)), constant(0, BITS));
  const first = fresh(`${counter}_first`);
  const iterations = Array.from({ length: count }, (_, lane) => fresh(`${counter.replace(/#.*/s, "")}_${lane}`));
  const settings = iterations.map((name, lane): Node => {
    const arms = { whenTrue: index(plus(counter, lane)), whenFalse: index(first) };
    return { kind: "let", counter: name, value: { kind: "conditional", type: INDEX, condition: takes(lane), ...arms } };
  });
  const value = binary("+", index(counter), convert(bitFunction("ctz", bits), INDEX, true));
  return [{ iterations, takes }, [{ kind: "let", counter: first, value }, ...settings]];
}

export function branchingStrip(loop: Loop, how: Branching, context: PassContext): Node[] | undefined {
  const { condition, count, leastTakers } = how;
  const [before, after] = partsOf(loop.body, condition) ?? [];
  if (!before || !after) return undefined;
  const promoted = convert(condition, condition.type.bits < INT.bits ? INT : condition.type, true);
  const value = isTruth(condition) ? condition : binary("!=", promoted, constant(0, promoted.type));
  const taken: Local = { kind: "local", type: INT, name: context.fresh("taken") };
  const opening = how.opening([...before, { kind: "declare", local: taken, value }]);
  const iteration = (outcome: boolean): Node[] =>
    tidied(
      renamed([...before, ...specialized(after, learning(NOTHING_KNOWN, condition, outcome), context)], context.fresh),
    );
  const skipped = iteration(false);
  const [byAll, byNone] = [how.arm(iteration(true)), how.arm(skipped)];
  if (!opening || !byAll || !byNone) return undefined;

  const bits: Local = { kind: "local", type: BITS, name: context.fresh("takers") };
  const where = (test: Expression, whenTrue: readonly Node[], whenFalse: readonly Node[]): Node[] => [
    { kind: "if", condition: test, whenTrue, whenFalse },
  ];
  let mixed: Node[] = [inScalars(loop, count, context)];
  if (leastTakers && skipped.length === 0) {
    const [takers, settings] = takersOf(loop.counter, count, bits, context);
    const bySome = how.arm(iteration(true), takers);
    const areMany = binary(">=", bitFunction("popcount", bits), constant(leastTakers, INT));
    if (bySome) mixed = where(areMany, [...settings, ...bySome], mixed);
  }
  const are = (number: number): Expression => binary("==", bits, constant(number, BITS));
  // What the opening computes beside the test may come from cells that an earlier lane has yet to write.
  return tidied([
    ...opening,
    { kind: "declare", local: bits, value: paired("bits", BITS, { ...taken, type: { ...INT, lanes: count } }) },
    ...where(are(2 ** count - 1), byAll, where(are(0), byNone, mixed)),
  ]);
}
