/**
 * Drops the hints to the C compiler that unrolling has not made good. Only an innermost loop is to be vectorized or
 * unrolled by it, and only if the lanes would not share a buffer.
 *
 *     #pragma omp simd
 *     for (i …) { for (k …) … }    =>    for (i …) { for (k …) … }
 */
import type { Node } from "../../ir/loop-ast.js";
import { hasLoop } from "../../ir/nodes.js";
import type { PassContext } from "./pass.js";
import { reusesBuffer } from "./vectorize/index.js";
import { mapLoops } from "./walk.js";

export function placeLoopHints(nodes: readonly Node[], context: PassContext): Node[] {
  return mapLoops(nodes, (loop) => {
    if (hasLoop(loop.body)) return [{ ...loop, simd: false, unroll: undefined }];
    return [{ ...loop, simd: loop.simd && !reusesBuffer(loop, context) }];
  });
}
