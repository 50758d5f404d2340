/** Typical values of run-time sizes: a bound that indexes a dimension of constant length is about that length. */
import { coefficientOf, type Affine } from "../../../polyhedral/affine.js";
import { piecesOf } from "../../../polyhedral/set.js";
import { constantValue } from "../syntax/constant.js";
import type { Draft } from "./draft.js";
import { asAffine } from "./polynomial.js";
import type { Use } from "./uses.js";

function lengthsOf({ memory: { root, steps } }: Use): (bigint | undefined)[] {
  return steps.flatMap((step, position) => {
    if (!("index" in step)) return [];
    const length = position === 0 && root.kind === "pointer" ? root.symbol?.declaredLength : step.length;
    return [length && constantValue(length)];
  });
}

/** The `n` of a constraint `n - counter + constant >= 0`. */
function limitOn(bound: Affine, counter: string): string | undefined {
  const limit = bound.terms.find(({ coefficient }) => coefficient === 1)?.atom;
  return bound.terms.length === 2 && coefficientOf(bound, counter) === -1 && typeof limit === "string"
    ? limit
    : undefined;
}

export function typicalSizes(draft: Draft, uses: readonly Use[]): Map<string, number> {
  const sizes = new Map<string, number>();
  for (const use of uses) {
    lengthsOf(use).forEach((length, position) => {
      const subscript = use.forms[position] && asAffine(use.forms[position][0]!.value);
      const [term, other] = subscript?.terms ?? [];
      if (
        length === undefined ||
        length > 2n ** 40n ||
        !term ||
        other ||
        term.coefficient !== 1 ||
        typeof term.atom !== "string"
      )
        return;
      for (const { expression } of piecesOf(use.domain).flat()) {
        const limit = limitOn(expression, term.atom);
        if (limit !== undefined && !draft.varies(limit))
          sizes.set(limit, Math.min(sizes.get(limit) ?? Infinity, Number(length)));
      }
    });
  }
  return sizes;
}
