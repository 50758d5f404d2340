/**
 * A flat array that is written gets one shape for the whole region. Where its uses have different ones in mind, the
 * assumptions of that shape would fail in every ordinary call. The region is then better cut into parts.
 */
import type { Span } from "../../../ir/source.js";
import { variablesOf, type Affine } from "../../../polyhedral/affine.js";
import { variablesOfSet } from "../../../polyhedral/set.js";
import type { FlatSubscript, Shape } from "./delinearize.js";
import type { Draft } from "./draft.js";
import { asConstant, polynomial, variablesOfPolynomial } from "./polynomial.js";
import { boundOf } from "./ranges.js";
import { quote, Rejection } from "./rejection.js";
import { ratioOf } from "./strides.js";

export function checkOneShape(
  draft: Draft,
  given: readonly (FlatSubscript & { readonly span: Span })[],
  { factored: strides, subscripts }: Shape,
  name: string,
): void {
  const refuse = (culprit: number, other: number): never => {
    const [first, second] = [given[other]!.span, given[culprit]!.span];
    const [a, b] = [first, second].map((span) => quote(draft.around.unit, span));
    const message = `${name} is written, and its rows have one length in ${a} and another in ${b}`;
    throw new Rejection({ code: "conflicting-assumptions", message, span: second, related: [first] });
  };
  const moves = (value: Affine): boolean => [...variablesOf(value)].some(draft.varies);
  const moving = subscripts.map((all) => all.map(moves));
  for (let row = 0; row < strides.length - 1; row++) {
    const user = moving.findIndex((all) => all[row] && all[row + 1]);
    const isSymbolic = (at: number): boolean => asConstant(strides[at]!) === undefined;
    if (!isSymbolic(row)) continue;
    if (user < 0 && isSymbolic(row + 1) && !ratioOf(strides[row]!, strides[row + 1]!)) {
      // `a[i*n + j]` and `a[j*m + i]`: no use has both strides.
      const [upper, lower] = [row, row + 1].map((at) => moving.findIndex((all) => all[at] && all.at(-1)));
      if (upper! >= 0 && lower! >= 0) refuse(Math.max(upper!, lower!), Math.min(upper!, lower!));
    }
    if (user < 0) continue;
    // `a[y*w + x]` and `a[i]` with `i < cells`: nothing ties `cells` to the length of a row.
    const known = new Set([
      ...variablesOfPolynomial(strides[row]!),
      ...given.flatMap(({ domain }, at) => (moving[at]![row] ? variablesOfSet(domain) : [])),
    ]);
    const flat = given.findIndex(({ domain }, at) => {
      if (moving[at]![row] || !moving[at]![row + 1]) return false;
      const column = subscripts[at]![row + 1]!;
      const last = draft.dryRun(() => draft.tentatively(() => boundOf(draft, domain, polynomial(column), 1)));
      const added = variablesOf(column);
      return [...variablesOfPolynomial(last ?? [])].some((size) => !known.has(size) && !added.has(size));
    });
    if (flat >= 0) refuse(flat, user);
  }
}
