/** The guard's look at index arrays, on the inputs as they were before the region. */
import type { IndexScan, Scop } from "../../ir/scop.js";
import { piecesOf } from "../../polyhedral/set.js";
import { Arithmetic } from "./arithmetic.js";
import { addressingOf, storageOf } from "./arrays.js";
import { Frame } from "./expressions.js";
import { satisfies } from "./instances.js";

/**
 * Names what it finds in `frame`, and tells whether the guard goes on. `before` is the source's, after its run: the scan
 * may read only what that allows.
 */
export function runScan(
  { least, most, when, loops, low, high }: IndexScan,
  source: Scop,
  before: Frame,
  frame: Frame,
): boolean {
  const own = new Frame(frame.inputs, new Arithmetic(false, true), new Map(frame.counters));
  for (const array of source.arrays) {
    const storage = storageOf(array, own.inputs, before.arrays.get(array.name)!.storage);
    own.arrays.set(array.name, { storage, addressOf: addressingOf(array, (value) => own.number(value)) });
  }
  let [small, large] = [2 ** 31 - 1, 1 - 2 ** 31];
  const visit = ([loop, ...inner]: IndexScan["loops"]): void => {
    if (!loop) {
      const [first, last] = [own.number(low), own.number(high ?? low)];
      if (first <= last) [small, large] = [Math.min(small, first), Math.max(large, last)];
      return;
    }
    for (let value = own.affine(loop.first); value <= own.affine(loop.last); value++) {
      own.counters.set(loop.counter, value);
      visit(inner);
    }
  };
  if (piecesOf(when).some((piece) => satisfies(piece, own.counter))) visit(loops);
  frame.counters.set(least, small).set(most, large);
  return !high || small >= 0;
}
