/** What the guard's look at the index arrays costs. It runs on one thread, before any loop of ours. */
import { indexScansOf } from "../ir/scop.js";
import type { CostModel } from "./model.js";
import { cellsIn, heaviestIn } from "./position.js";
import { WHILE_TRIPS } from "./throughput.js";

/** Indices stream from memory in vectors, and the bounds of rows are taken one by one. */
const CYCLES = { byte: 0.125, row: 3 };

export function scanCycles({ scop, root, target }: CostModel): number {
  return indexScansOf(scop).reduce((sum, { cost: { statement, iterators, isInRows }, low, high }) => {
    const box = root.get(statement) ?? root.get(heaviestIn(root))!;
    const isKnown = iterators.every((name) => box.iterators.includes(name));
    const points = cellsIn(box, (name) => !isKnown || iterators.includes(name)) * (isInRows ? WHILE_TRIPS : 1);
    const outer = iterators.slice(0, -1);
    const loops = isKnown && !high ? cellsIn(box, (name) => outer.includes(name)) : 1;
    return (
      sum + loops * target.compiler.vectorLoopSetup + points * (high ? CYCLES.row : (CYCLES.byte * low.type.bits) / 8)
    );
  }, 0);
}
