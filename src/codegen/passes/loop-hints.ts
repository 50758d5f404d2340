/**
 * Drops the hints to the C compiler that unrolling has not made good. Only an innermost loop is to be vectorized or
 * unrolled by it, and only if the lanes would not share a buffer.
 *
 *     #pragma omp simd
 *     for (i …) { for (k …) … }    =>    for (i …) { for (k …) … }
 */
import type { Loop, Node } from "../../ir/loop-ast.js";
import { hasLoop } from "../../ir/nodes.js";
import { isConstant, minus } from "../../polyhedral/affine.js";
import type { PassContext } from "./pass.js";
import { reusesBuffer } from "./vectorize/index.js";
import { mapLoops } from "./walk.js";

/** Clang takes a hint for an order, even where it would do better to write the loop out, as for three colours. */
const LEAST_TRIPS = 4;

function isTooShort({ lower, upper }: Loop): boolean {
  const last = lower.kind === "index" && upper.kind === "index" ? minus(upper.value, lower.value) : undefined;
  return last !== undefined && isConstant(last) && last.constant + 1 < LEAST_TRIPS;
}

export function placeLoopHints(nodes: readonly Node[], context: PassContext): Node[] {
  return mapLoops(nodes, (loop) => {
    if (hasLoop(loop.body)) return [{ ...loop, simd: false, unroll: undefined }];
    return [{ ...loop, simd: loop.simd && !isTooShort(loop) && !reusesBuffer(loop, context) }];
  });
}
