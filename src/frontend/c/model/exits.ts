/** The assignments that give counters and walking pointers their values after the region. */
import type { Expression } from "../../../ir/expression.js";
import type { Exit } from "../../../ir/scop.js";
import {
  coalesce,
  complement,
  constrain,
  intersect,
  subtract,
  UNIVERSE,
  type IntegerSet,
} from "../../../polyhedral/set.js";
import type { CStatement, CSymbol } from "../syntax/ast.js";
import { assumeNever, isPossible } from "./assumptions.js";
import { conditionOf } from "./conditions.js";
import { NotAffine, type Draft } from "./draft.js";
import { expressionOfPolynomial, narrowTo, UNKNOWN } from "./expressions.js";
import { residueOf } from "./forms.js";
import type { Frame, Value } from "./frame.js";
import { positionOf } from "./induction.js";
import { isZero } from "./places.js";
import { offsetOf } from "./pointers.js";
import { isSameType } from "../syntax/types.js";
import { reject } from "./rejection.js";
import { whyLive } from "./usage.js";
import { demote, watchIfShared } from "./variables.js";

/** `base` is where a pointer counts from, unless that is its own old value. */
function exitsOfValue(draft: Draft, symbol: CSymbol, value: Expression, domain: IntegerSet, base?: string): Exit[] {
  if (!isPossible(draft, domain)) return [];
  const site = { domain, certain: true };
  if (value.kind === "conditional") {
    const holds = conditionOf(draft, value.condition, site);
    return [
      ...exitsOfValue(draft, symbol, value.whenTrue, intersect(domain, holds), base),
      ...exitsOfValue(draft, symbol, value.whenFalse, intersect(domain, complement(holds)), base),
    ];
  }
  if (value === UNKNOWN) {
    // Only sizes at which some loop is empty are excused. Elsewhere the variable holds data.
    const skipsLoop = [...draft.statements.values()].some((one) => !isPossible(draft, intersect(one.domain, domain)));
    if (!skipsLoop || !assumeNever(draft, domain, `the last loop that sets ${symbol.name} is not empty`))
      throw new NotAffine("is not known");
    return [];
  }
  const advances = symbol.type.kind === "pointer" && base === undefined;
  if (advances ? isZero(value) : value.kind === "captured" && value.text === symbol.name) return [];
  return residueOf(draft, value, site).map((piece) => ({
    variable: symbol.name,
    operator: advances ? "+=" : "=",
    when: coalesce(constrain(domain, piece.when)),
    value: narrowTo(expressionOfPolynomial(piece.value), value.type),
    ...(base !== undefined && { base }),
  }));
}

function isAtStart(offset: Expression): boolean {
  return offset.kind === "conditional"
    ? isAtStart(offset.whenTrue) && isAtStart(offset.whenFalse)
    : offset === UNKNOWN || isZero(offset);
}

/** The array that a pointer points into, as C text from which the variable's own type counts its offset. */
function baseOf(symbol: CSymbol, value: Value): string | undefined {
  if (value.kind !== "pointer" || symbol.type.kind !== "pointer") return undefined;
  const { root, steps } = value.place;
  const offset = offsetOf(value);
  if (!offset || steps.length !== 1 || (root.kind !== "pointer" && root.kind !== "object")) return undefined;
  if (root.kind === "pointer" && root.text === symbol.name) return root.text;
  const countsAlike = isAtStart(offset) || isSameType(value.target, symbol.type.target);
  const isData = value.target.kind !== "function" && value.target.kind !== "unknown" && !value.target.volatile;
  return countsAlike && isData ? root.text : undefined;
}

/** Where a variable's cases leave no gap the last has no condition, so a compiler too sees that it is always set. */
function closed(draft: Draft, exits: readonly Exit[]): Exit[] {
  const gap = exits.reduce((rest, { when }) => subtract(rest, when), UNIVERSE);
  return isPossible(draft, gap) ? [...exits] : [...exits.slice(0, -1), { ...exits.at(-1)!, when: UNIVERSE }];
}

/** `ends` are the states after `last`, for disjoint sets of parameters. */
export function exitsOf(draft: Draft, ends: readonly Frame[], last: CStatement): Exit[] {
  const all = ends.flatMap((end) => exitsAt(draft, end, last));
  return [...new Set(all.map(({ variable }) => variable))].flatMap((name) =>
    closed(
      draft,
      all.filter(({ variable }) => variable === name),
    ),
  );
}

function exitsAt(draft: Draft, frame: Frame, last: CStatement): Exit[] {
  return [...frame.variables].flatMap(([symbol, value]) => {
    const isInMemory = draft.decisions.dataVariables.has(symbol);
    if (draft.declared.has(symbol) || !draft.assigned.has(symbol) || isInMemory || !draft.around.isLive(symbol, last))
      return [];
    const base = baseOf(symbol, value);
    if (symbol.type.kind === "pointer" && base === undefined) {
      reject(
        "irregular-pointer",
        `the pointer ${symbol.name} is set in the nest and ${whyLive(draft.around.isLive, symbol, last, "nest")}`,
        draft.span,
        "declare it inside the loop",
      );
    }
    watchIfShared(draft, symbol, draft.span);
    return (
      draft.tentatively(() =>
        exitsOfValue(draft, symbol, positionOf(value)!, frame.domain, base === symbol.name ? undefined : base),
      ) ?? demote(draft, symbol, draft.span)
    );
  });
}
