/**
 * Where `(a*c - b*d, a*d + b*c)` has two NaNs, C computes a complex product again, to recover infinities (Annex G). That
 * never happens to finite factors: it would take `a*c` and `b*d` to overflow with one sign, and `a*d` and `b*c` with
 * opposite ones, yet both pairs multiply to `a*b*c*d`. So the guard looks at all factors first. They must then be cells
 * that the nest does not write, and that it uses often enough for that look to be cheap.
 */
import type { Action } from "../../../ir/action.js";
import { index, type Expression } from "../../../ir/expression.js";
import { cellVariable, type Assumption } from "../../../ir/scop.js";
import type { Span } from "../../../ir/source.js";
import { mentions } from "../../../polyhedral/affine.js";
import { coalesce, intersect, projectOut, unite, type IntegerSet } from "../../../polyhedral/set.js";
import type { ModelledArray } from "./arrays.js";
import { blockOf } from "./blocks.js";
import type { Draft } from "./draft.js";
import { quote, reject } from "./rejection.js";

function refuse(draft: Draft, span: Span, why: string): never {
  const message = `the complex product ${quote(draft.around.unit, span)} has special rules for infinities, and ${why}`;
  reject("unsupported-type", message, span, "write the product with real numbers");
}

function valuesStoredIn(array: string, body: readonly Action[]): Expression[] {
  return body.flatMap((action) => {
    if (action.kind === "if") return valuesStoredIn(array, [...action.whenTrue, ...action.whenFalse]);
    if (action.kind === "while") return valuesStoredIn(array, action.body);
    return action.kind === "assign" && action.target.kind === "element" && action.target.array === array
      ? [action.value]
      : [];
  });
}

/** The memories that the value is copied from. It is finite if they are. */
function sourcesOf(draft: Draft, value: Expression, span: Span): string[] {
  if (value.kind === "element") return [value.array];
  if (value.kind === "conditional")
    return [value.whenTrue, value.whenFalse].flatMap((arm) => sourcesOf(draft, arm, span));
  if (value.kind === "convert" && value.operand.type.kind !== "float") return [];
  const keeps = value.kind === "unary" || (value.kind === "convert" && value.type.bits >= value.operand.type.bits);
  return keeps
    ? sourcesOf(draft, value.operand, span)
    : refuse(draft, span, "one of its factors is computed in the nest");
}

export function requireFinite(draft: Draft, factors: readonly Expression[], span: Span): void {
  for (const name of factors.flatMap((factor) => sourcesOf(draft, factor, span)))
    if (!draft.finite.has(name)) draft.finite.set(name, span);
}

/** The guard may read only what the source is sure to read. */
function checkOf(draft: Draft, { array, accesses, label, written }: ModelledArray, span: Span): Assumption {
  if (written) refuse(draft, span, `the nest writes ${label}`);
  if (array.layout.kind !== "scalar" && accesses[0]!.use.memory.steps.some((step) => "field" in step))
    refuse(draft, span, `${label} lies in structs`);
  const cellsOf = (chosen: typeof accesses): IntegerSet =>
    coalesce(
      unite(
        ...chosen.map(({ use: { statement }, access }) =>
          projectOut(
            intersect(statement.domain, access.cells),
            statement.iterators.map(({ name }) => name),
          ),
        ),
      ),
    );
  const all = cellsOf(accesses);
  const variables = array.extents.map((_, at) => cellVariable(at));
  const sure = cellsOf(accesses.filter(({ use, access }) => use.certain && access.exact));
  const { when, box } =
    blockOf(draft, all, sure, variables) ?? refuse(draft, span, `it reads no whole block of ${label}`);
  return {
    kind: "finite",
    description: `${label} holds no infinity and no NaN`,
    array,
    when,
    box: box.map(({ first, last }) => ({ first: index(first), last: index(last) })),
  };
}

/** Whether it has fewer moving subscripts than the nest has loops. */
function isReused({ accesses }: ModelledArray, depth: number): boolean {
  return accesses.every(({ use: { statement }, access: { subscripts } }) => {
    const moving = subscripts.filter((subscript) =>
      statement.iterators.some(({ name }) => !subscript || mentions(subscript, name)),
    );
    return moving.length < depth;
  });
}

export function finitenessOf(draft: Draft, arrays: readonly ModelledArray[]): Assumption[] {
  const statements = [...draft.statements.values()];
  const depth = Math.max(...statements.map(({ iterators }) => iterators.length));
  const assumptions: Assumption[] = [];
  // The map grows while it is walked.
  for (const [name, span] of draft.finite) {
    const modelled = arrays.find(({ array }) => array.name === name);
    if (modelled?.root.kind === "temporary") {
      requireFinite(
        draft,
        statements.flatMap(({ body }) => valuesStoredIn(name, body)),
        span,
      );
    } else if (modelled) {
      if (!isReused(modelled, depth)) refuse(draft, span, `to look for those in ${modelled.label} would cost too much`);
      assumptions.push(checkOf(draft, modelled, span));
    }
  }
  return assumptions;
}
