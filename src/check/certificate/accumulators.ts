/** Proves that, in a parallel loop, one accumulator for each thread can stand for the array of a listed reduction. */
import { expressionsOf } from "../../ir/action.js";
import { nodesOf, type Element } from "../../ir/expression.js";
import type { Bins, Reduction } from "../../ir/schedule-tree.js";
import { statementNamed } from "../../ir/scop.js";
import { rangeOf } from "../../ir/value-range.js";
import { atLeast, isConstant, lessThan, plus, substitute } from "../../polyhedral/affine.js";
import { implies } from "../../polyhedral/convex.js";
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
        const { array, subscripts, bins = [] } = reduction;
        requireScope(
          [...subscripts, ...bins.flatMap(({ first, size }) => [first, size])],
          scope,
          [],
          `the reduction on ${array}`,
        );
        if (privatized.has(array) && !pathTo(site).some((outer) => isBufferOf(outer, array))) {
          throw new Refusal(`the reduction on ${array} is outside its private buffer`);
        }
        (reduction.bins ? checkBins : checkUses)(source, site, reduction);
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

/** Each access to the array in the loop is an update of integers, at a cell that the bins hold. */
function checkBins(source: Source, site: LocatedNode, { array, bins, operator }: Reduction): void {
  for (const touch of source.touches.filter((each) => each.array === array && site.routes.has(each.statement))) {
    const cell = expressionsOf(statementNamed(source.scop, touch.statement).body)
      .flatMap((root) => nodesOf(root))
      .find((node): node is Element => node.kind === "element" && node.access === touch.accesses[0]!.id);
    const isInside = ({ first, size }: Bins, at: number): boolean => {
      const [least, most] = rangeOf(cell!.subscripts[at]!).map(Number) as [number, number];
      const limits = [atLeast(touch.cell[at]!, first), lessThan(touch.cell[at]!, plus(first, size))];
      const isByType =
        isConstant(first) && isConstant(size) && least >= first.constant && most < first.constant + size.constant;
      return isByType || limits.every((limit) => implies(touch.constraints, limit));
    };
    const isUpdate = touch.update?.operator === operator && cell?.type.kind === "integer";
    if (!isUpdate || cell.subscripts.length !== bins!.length || !bins!.every(isInside))
      throw new Refusal(`${touch.statement} touches the histogram ${array}, but not as an update of its bins`);
  }
}
