/**
 * Outer-loop vectorization around loops that end by data (Karrenberg and Hack, "Whole-function vectorization"). Independent
 * iterations become lanes. They share each trip of a `while`, in which a lane that is done keeps its values.
 *
 *     for (x = 0; x < n; x++) {                for (x = 0; x < n; x += 8) {
 *       for (k = 0; z < 4; k++) z *= z;   =>     for (k = 0; any(active = z < 4); k = active ? k + 1 : k) z = active ? z * z : z;
 *       steps[x] = k;                            steps[x : 8] = k;
 *     }                                        }
 *
 * Each trip waits for the one before it, so two vectors run side by side. What is left over runs as it was.
 * Inner loops whose bounds are the same in all lanes need no flags.
 */
import type { Declare } from "../../ir/action.js";
import { changesOf, meets, storageOf } from "../../ir/effects.js";
import { binary, index, rewrite, type Local } from "../../ir/expression.js";
import { descendantsOf, type Loop, type Node } from "../../ir/loop-ast.js";
import { hasLoop, localNameFor, mapExpressions, withValue } from "../../ir/nodes.js";
import { paired } from "../../ir/paired.js";
import { branchFree, hasWhile, lanesAroundLoops, predicated, widestIn } from "../../ir/predication.js";
import { INT } from "../../ir/types.js";
import { expressionsOfProgram } from "../../ir/uses.js";
import { plus } from "../../polyhedral/affine.js";
import type { PassContext } from "./pass.js";
import { isLaneByLane, reusesBuffer, vectorized } from "./vectorize/index.js";
import { mapLoops } from "./walk.js";

/** The vector code of the lanes after these, with locals of its own. */
function shifted(nodes: readonly Node[], counter: string, lanes: number, { fresh }: PassContext): Node[] {
  const names = new Map(
    descendantsOf(nodes).flatMap((node) =>
      node.kind === "declare" ? [[node.local.name, fresh(node.local.name)]] : [],
    ),
  );
  return mapExpressions(nodes, (root) =>
    rewrite(withValue(root, counter, plus(counter, lanes)), (node) =>
      node.kind === "local" ? { ...node, name: names.get(node.name) ?? node.name } : undefined,
    ),
  );
}

/** Two lists of one shape as one. A `while` goes on as long as some lane of either is active. */
function zipped(first: readonly Node[], second: readonly Node[]): Node[] {
  return first.flatMap((node, at): Node[] => {
    const other = second[at]!;
    if (node.kind !== "while" || other.kind !== "while") return [node, other];
    const either = { ...binary("||", node.condition, other.condition), type: node.condition.type };
    return [{ kind: "while", condition: paired("any", INT, either), body: zipped(node.body, other.body) }];
  });
}

/** The vector code for so many iterations. */
function stripOf({ counter, body }: Loop, vectorBytes: number, context: PassContext): [Node[], number] | undefined {
  if (!hasWhile(body)) {
    const lanes = lanesAroundLoops(expressionsOfProgram(body), vectorBytes);
    const vectors = vectorized(mapExpressions(body, branchFree), counter, lanes, context, true);
    return vectors && [vectors, lanes];
  }
  const lanes = (8 * vectorBytes) / widestIn(body);
  const flagged = predicated(body, context.fresh);
  const vectors = flagged && vectorized(flagged, counter, lanes, context, true);
  if (!vectors || isLaneByLane(vectors.filter(({ kind }) => kind === "while"))) return undefined;
  return [zipped(vectors, shifted(vectors, counter, lanes, context)), 2 * lanes];
}

/** Variables that the code only reads become locals, which any lane may read under any test. */
function withVariablesAhead(body: readonly Node[], { scop, fresh }: PassContext): [ahead: Node[], body: Node[]] {
  const changes = changesOf(body);
  const ahead = new Map<string, Declare>();
  const changed = mapExpressions(body, (root) =>
    rewrite(root, (node) => {
      if (node.kind !== "element" || changes.has(storageOf(node))) return undefined;
      const layout = scop.arrays.find(({ name }) => name === node.array)?.layout;
      if (layout?.kind !== "scalar" || !/^[\w.]+$/.test(layout.place)) return undefined;
      const local: Local = { kind: "local", type: node.type, name: localNameFor(node, "in", fresh) };
      if (!ahead.has(node.array)) ahead.set(node.array, { kind: "declare", local, value: node });
      return ahead.get(node.array)!.local;
    }),
  );
  return [[...ahead.values()], changed];
}

function inLockstep(loop: Loop, context: PassContext): Loop | undefined {
  const { counter, vectorBytes, simd, shared, step, tile, upper } = loop;
  if (!vectorBytes || !(simd || (shared && !loop.hasBins)) || step !== 1 || tile || !hasLoop(loop.body))
    return undefined;
  // A thread's own buffer would be shared by its lanes.
  if (shared && meets(changesOf(loop.body), new Set([...context.heap].map((name) => `array ${name}`))))
    return undefined;
  const [ahead, body] = withVariablesAhead(loop.body, context);
  const [vectors, count = 0] = stripOf({ ...loop, body }, vectorBytes, context) ?? [];
  if (!vectors) return undefined;
  const strip = context.fresh(`${counter}_strip`);
  const end = index(plus(strip, count - 1));
  const whole: Node = {
    kind: "if",
    condition: binary("<=", end, upper),
    whenTrue: mapExpressions([...ahead, ...vectors], (root) => withValue(root, counter, plus(strip, 0))),
    whenFalse: [{ ...loop, shared: undefined, lower: index(strip) }],
  };
  return { ...loop, counter: strip, step: count, simd: false, body: [whole] };
}

export function runInLockstep(nodes: readonly Node[], context: PassContext): Node[] {
  return mapLoops(nodes, (loop) => {
    const changed = reusesBuffer(loop, context) ? undefined : inLockstep(loop, context);
    if (changed)
      context.notes.add("iterations run in the lanes of vectors, and share the trips of the loops inside them");
    return [changed ?? loop];
  });
}
