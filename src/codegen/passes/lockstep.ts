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
 */
import { binary, index, rewrite } from "../../ir/expression.js";
import { descendantsOf, type Loop, type Node } from "../../ir/loop-ast.js";
import { mapExpressions, withValue } from "../../ir/nodes.js";
import { paired } from "../../ir/paired.js";
import { hasWhile, predicated, widestIn } from "../../ir/predication.js";
import { INT } from "../../ir/types.js";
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

function inLockstep(loop: Loop, context: PassContext): Loop | undefined {
  const { counter, vectorBytes, simd, shared, step, tile, upper } = loop;
  if (!vectorBytes || !(simd || shared) || step !== 1 || tile || !hasWhile(loop.body)) return undefined;
  const lanes = (8 * vectorBytes) / widestIn(loop.body);
  const flagged = predicated(loop.body, context.fresh);
  const vectors = flagged && vectorized(flagged, counter, lanes, context, true);
  if (!vectors || isLaneByLane(vectors.filter(({ kind }) => kind === "while"))) return undefined;
  const strip = context.fresh(`${counter}_strip`);
  const end = index(plus(strip, 2 * lanes - 1));
  const both = zipped(vectors, shifted(vectors, counter, lanes, context));
  const whole: Node = {
    kind: "if",
    condition: binary("<=", end, upper),
    whenTrue: mapExpressions(both, (root) => withValue(root, counter, plus(strip, 0))),
    whenFalse: [{ ...loop, shared: undefined, lower: index(strip) }],
  };
  return { ...loop, counter: strip, step: 2 * lanes, simd: false, body: [whole] };
}

export function runInLockstep(nodes: readonly Node[], context: PassContext): Node[] {
  return mapLoops(nodes, (loop) => {
    const changed = reusesBuffer(loop, context) ? undefined : inLockstep(loop, context);
    if (changed)
      context.notes.add("iterations run in the lanes of vectors, and share the trips of a loop that ends by data");
    return [changed ?? loop];
  });
}
