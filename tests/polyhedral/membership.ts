/** Questions about sets that only tests ask. */
import { evaluate } from "../../src/polyhedral/affine.js";
import { isSubset, type IntegerSet } from "../../src/polyhedral/set.js";

export function contains({ pieces }: IntegerSet, valueOf: (name: string) => number): boolean {
  return pieces.some((piece) =>
    piece.every(({ kind, expression }) =>
      kind === "zero" ? evaluate(expression, valueOf) === 0 : evaluate(expression, valueOf) >= 0,
    ),
  );
}

export function isEqual(a: IntegerSet, b: IntegerSet): boolean {
  return isSubset(a, b) && isSubset(b, a);
}
