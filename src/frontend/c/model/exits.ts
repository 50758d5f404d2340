/** The assignments that give counters and walking pointers their values after the region. */
import type { Expression } from "../../../ir/expression.js";
import type { Exit } from "../../../ir/scop.js";
import { coalesce, complement, constrain, intersect, UNIVERSE, type IntegerSet } from "../../../polyhedral/set.js";
import type { CStatement, CSymbol } from "../syntax/ast.js";
import { assumeNever, isPossible } from "./assumptions.js";
import { conditionOf } from "./conditions.js";
import { NotAffine, type Draft } from "./draft.js";
import { expressionOfPolynomial, narrowTo, UNKNOWN } from "./expressions.js";
import { residueOf } from "./forms.js";
import type { Frame, Value } from "./frame.js";
import { positionOf } from "./induction.js";
import { isZero } from "./places.js";
import { reject } from "./rejection.js";
import { demote, watchIfShared } from "./variables.js";

function exitsOfValue(draft: Draft, symbol: CSymbol, value: Expression, domain: IntegerSet): Exit[] {
  if (!isPossible(draft, domain)) return [];
  const site = { domain, certain: true };
  if (value.kind === "conditional") {
    const holds = conditionOf(draft, value.condition, site);
    return [
      ...exitsOfValue(draft, symbol, value.whenTrue, intersect(domain, holds)),
      ...exitsOfValue(draft, symbol, value.whenFalse, intersect(domain, complement(holds))),
    ];
  }
  if (value === UNKNOWN) {
    if (!assumeNever(draft, domain, `the last loop that sets ${symbol.name} is not empty`))
      throw new NotAffine("is not known");
    return [];
  }
  const isPointer = symbol.type.kind === "pointer";
  if (isPointer ? isZero(value) : value.kind === "captured" && value.text === symbol.name) return [];
  return residueOf(draft, value, site).map((piece) => ({
    variable: symbol.name,
    operator: isPointer ? "+=" : "=",
    when: coalesce(constrain(domain, piece.when)),
    value: narrowTo(expressionOfPolynomial(piece.value), value.type),
  }));
}

function staysInItsArray(symbol: CSymbol, value: Value): boolean {
  if (value.kind !== "pointer") return false;
  const { root, steps } = value.place;
  return root.kind === "pointer" && root.text === symbol.name && steps.length === 1;
}

export function exitsOf(draft: Draft, frame: Frame, last: CStatement): Exit[] {
  return [...frame.variables].flatMap(([symbol, value]) => {
    const isInMemory = draft.decisions.dataVariables.has(symbol);
    if (draft.declared.has(symbol) || isInMemory || !draft.around.isLive(symbol, last)) return [];
    if (symbol.type.kind === "pointer" && !staysInItsArray(symbol, value)) {
      reject(
        "irregular-pointer",
        `the pointer ${symbol.name} is set in the nest and may be used after it`,
        draft.span,
        "declare it inside the loop",
      );
    }
    watchIfShared(draft, symbol, draft.span);
    return (
      draft.tentatively(() => exitsOfValue(draft, symbol, positionOf(value)!, UNIVERSE)) ??
      demote(draft, symbol, draft.span)
    );
  });
}
