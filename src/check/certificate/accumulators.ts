/** Proves that, in a parallel loop, one accumulator for each thread can stand for the array of a listed reduction. */
import type { Reduction } from "../../ir/schedule-tree.js";
import { substitute } from "../../polyhedral/affine.js";
import { isBufferOf } from "./privates.js";
import { Refusal } from "./refusal.js";
import { holdsBelow, pathTo, requireScope, sitesBelow, type LocatedNode } from "./sites.js";
import { pairwiseEqual, type Source } from "./source.js";
import { all, satisfy } from "./suspects.js";

export function checkAccumulators(source: Source, root: LocatedNode, privatized: ReadonlySet<string>): void {
  for (const site of sitesBelow(root)) {
    const scope = new Set(site.scope);
    for (const { counter, mark } of site.node.kind === "band" ? site.node.members : []) {
      for (const reduction of mark?.kind === "parallel" ? mark.reductions : []) {
        const { array, subscripts } = reduction;
        requireScope(subscripts, scope, [], `the reduction on ${array}`);
        if (privatized.has(array) && !pathTo(site).some((outer) => isBufferOf(outer, array))) {
          throw new Refusal(`the reduction on ${array} is outside its private buffer`);
        }
        checkUses(source, site, reduction);
      }
      scope.add(counter);
    }
  }
}

/** Each access to the array in the loop updates the listed cell with the listed operator. */
function checkUses(source: Source, site: LocatedNode, { array, subscripts, operator }: Reduction): void {
  for (const touch of source.touches.filter((each) => each.array === array && site.routes.has(each.statement))) {
    const { counters } = site.children[0]!.routes.get(touch.statement)!;
    const cell = subscripts.map((subscript) => substitute(subscript, (name) => counters.get(name)));
    const isUpdate =
      touch.update?.operator === operator &&
      touch.cell.length === cell.length &&
      holdsBelow(site, touch.statement, ({ conditions }) =>
        satisfy(all(touch.constraints, conditions), pairwiseEqual(touch.cell, cell)),
      );
    if (!isUpdate) throw new Refusal(`${touch.statement} touches the reduction on ${array}, but not as its update`);
  }
}
