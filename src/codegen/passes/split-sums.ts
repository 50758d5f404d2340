/**
 * Under `--fp reassociate`, a loop that only adds to floating-point locals runs in vectors: each lane of a few vectors
 * takes its share of the terms, and the lanes are added up afterwards. Such a loop stores nothing, so only the order of
 * the additions changes.
 *
 *     for (i = 0; i < n; i++)               for (i = 0; i < rest; i += 4) part += a[i : 4];
 *       s += a[i];                    =>    s += part[0] + part[1] + part[2] + part[3];
 *                                           for (i = rest; i < n; i++) s += a[i];
 */
import { stemOf } from "../../ir/name-hint.js";
import {
  extremum,
  binary,
  convert,
  index,
  nodesOf,
  rewrite,
  type Expression,
  type Local,
} from "../../ir/expression.js";
import type { Loop, Node } from "../../ir/loop-ast.js";
import { INT, scalarOf } from "../../ir/types.js";
import { plus } from "../../polyhedral/affine.js";
import { flatten, mapExpressions, renamed, withValue } from "../../ir/nodes.js";
import type { PassContext } from "./pass.js";
import { vectorized } from "./vectorize/index.js";
import { mapLoopsKnowing, mayHavePreheader } from "./walk.js";

/** Enough vectors under way to hide the latency of an addition. */
const CHAINS = 4;

/** The locals that the body adds to, if that is all it does. */
function sumsOf(actions: readonly Node[]): Local[] {
  const sums = new Map(
    actions.flatMap((node) =>
      node.kind === "assign" && node.target.kind === "local" ? [[node.target.name, node.target] as const] : [],
    ),
  );
  const isFree = (term: Expression): boolean =>
    !nodesOf(term).some((node) => (node.kind === "local" && sums.has(node.name)) || node.type.lanes);
  const addsTo = (value: Expression, name: string): boolean => {
    if (value.kind !== "binary") return value.kind === "local" && value.name === name;
    const { operator, left, right } = value;
    return (
      ((operator === "+" || operator === "-") && addsTo(left, name) && isFree(right)) ||
      (operator === "+" && addsTo(right, name) && isFree(left))
    );
  };
  const isFine = (node: Node): boolean =>
    node.kind === "declare"
      ? !sums.has(node.local.name) && node.value !== undefined && isFree(node.value)
      : node.kind === "assign" &&
        node.target.kind === "local" &&
        node.target.type.kind === "float" &&
        !node.target.type.lanes &&
        addsTo(node.value, node.target.name);
  return actions.every(isFine) ? [...sums.values()] : [];
}

/** The loop must run at least once. */
function split(loop: Loop, context: PassContext): Node[] {
  const sums = loop.step === 1 && !loop.tile ? sumsOf(flatten(loop.body)) : [];
  if (sums.length === 0) return [loop];
  const { counter } = loop;
  const lanes = (context.sumVectorBytes! * 8) / Math.max(...sums.map(({ type }) => type.bits));
  // Declared in the body, the sums count as one for each lane.
  const body = vectorized(
    [...sums.map((local): Node => ({ kind: "declare", local })), ...loop.body],
    counter,
    lanes,
    context,
  )?.slice(sums.length);
  if (!body) return [loop];
  context.notes.add("floating-point sums are split over the lanes of vectors");

  const copies = Array.from({ length: Math.ceil(CHAINS / sums.length) }, (_, copy) => {
    const parts = new Map(
      sums.map(({ name, type }): [string, Local] => [
        name,
        { kind: "local", type: { ...type, lanes }, name: context.fresh(`${stemOf(name)}_part`) },
      ]),
    );
    const own = (root: Expression): Expression =>
      rewrite(withValue(root, counter, plus(counter, copy * lanes)), (node) =>
        node.kind === "local" ? parts.get(node.name) : undefined,
      );
    return { parts, body: renamed(mapExpressions(body, own), context.fresh) };
  });
  const step = copies.length * lanes;
  const rest = context.fresh(`${counter}_rest`);
  const trips = binary("-", binary("+", loop.upper, index(1)), loop.lower);
  const starts = copies
    .flatMap(({ parts }) => [...parts.values()])
    .map((local): Node => {
      const zero = convert({ kind: "literal", type: INT, text: "0" }, scalarOf(local.type));
      return { kind: "declare", local, value: { kind: "splat", type: local.type, operand: zero } };
    });
  const totals = sums.flatMap((sum): Node[] => {
    const [first, ...others] = copies.map(({ parts }) => parts.get(sum.name)!);
    const terms = Array.from({ length: lanes }, (_, lane): Expression => ({
      kind: "lane",
      type: sum.type,
      operand: first!,
      lane,
    }));
    return [
      ...others.map((part): Node => ({ kind: "assign", target: first!, value: binary("+", first!, part) })),
      {
        kind: "assign",
        target: sum,
        value: binary(
          "+",
          sum,
          terms.reduce((a, b) => binary("+", a, b)),
        ),
      },
    ];
  });
  return [
    {
      kind: "let",
      counter: rest,
      value: binary("-", binary("+", loop.upper, index(1)), binary("%", trips, index(step))),
    },
    ...starts,
    { ...loop, upper: index(plus(rest, -step)), step, body: copies.flatMap((copy) => copy.body) },
    ...totals,
    { ...loop, lower: index(rest) },
  ];
}

const BLOCK = 2048;

/** The same for a loop that threads share: they share blocks of it, and each block runs in vectors. */
function splitShared(loop: Loop, context: PassContext): Loop {
  const block = `${loop.counter}_block`;
  const upper = extremum("min", [index(plus(block, BLOCK - 1)), loop.upper]);
  const body = split({ ...loop, shared: undefined, lower: index(block), upper }, context);
  return body.length > 1 ? { ...loop, counter: block, step: BLOCK, body } : loop;
}

export function splitSums(nodes: readonly Node[], context: PassContext): readonly Node[] {
  return mapLoopsKnowing(nodes, context, (loop) => {
    if (loop.shared) return [splitShared(loop, context)];
    return mayHavePreheader(loop) ? split(loop, context) : [loop];
  });
}
