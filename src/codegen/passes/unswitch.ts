/**
 * Loop unswitching: a test that the region never changes moves out of an innermost loop, which gets one version for
 * each outcome. Compilers do that for two or three tests in a short body, and not for a `switch`.
 *
 *     for (i …) {                           if (mode == 1) for (i …) { x = a[i]; b[i] = -x; }
 *       x = a[i];                     =>    else for (i …) { x = a[i]; b[i] = exp(x); }
 *       b[i] = mode == 1 ? -x : exp(x);
 *     }
 */
import { conjunctsOf } from "../../ir/condition.js";
import { nodesOf, type Expression } from "../../ir/expression.js";
import { descendantsOf, type Loop, type Node } from "../../ir/loop-ast.js";
import { hasLoop } from "../../ir/nodes.js";
import { expressionsOfProgram } from "../../ir/uses.js";
import { isFixedTest } from "../../machine/cases.js";
import type { PassContext } from "./pass.js";
import { learning, NOTHING_KNOWN, specialized, type Known } from "./specialize.js";
import { mapLoops } from "./walk.js";

/** The expression nodes that the versions of one loop may have beyond its own. */
const MOST_GROWTH = 800;

function sizeOf(nodes: readonly Node[]): number {
  return expressionsOfProgram(nodes).flatMap((root) => nodesOf(root)).length;
}

function firstFixedTest(body: readonly Node[], { scop }: PassContext): Expression | undefined {
  const branches = descendantsOf(body).filter((node) => node.kind === "if");
  const choices = expressionsOfProgram(body)
    .flatMap((root) => nodesOf(root))
    .filter((node) => node.kind === "conditional");
  return [...branches, ...choices]
    .flatMap(({ condition }) => conjunctsOf(condition))
    .find((test) => isFixedTest(test, scop));
}

function versionsOf(loop: Loop, context: PassContext): Node[] {
  let room = MOST_GROWTH;
  const split = (body: readonly Node[], known: Known): Node[] => {
    const test = firstFixedTest(body, context);
    const outcomes = test ? [true, false].map((outcome) => learning(known, test, outcome)) : [];
    const bodies = outcomes.map((own) => specialized(body, own, context));
    const growth = sizeOf(bodies.flat()) - sizeOf(body);
    if (!test || growth > room) return body.length > 0 ? [{ ...loop, body }] : [];
    room -= growth;
    context.notes.add("tests that never change are made before their loop, which has a version for each outcome");
    const [whenTrue, whenFalse] = bodies.map((own, at) => split(own, outcomes[at]!));
    return [{ kind: "if", condition: test, whenTrue: whenTrue!, whenFalse: whenFalse! }];
  };
  return split(loop.body, NOTHING_KNOWN);
}

export function unswitch(nodes: readonly Node[], context: PassContext): Node[] {
  return mapLoops(nodes, (loop) => (hasLoop(loop.body) || loop.unroll ? [loop] : versionsOf(loop, context)));
}
