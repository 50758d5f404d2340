/**
 * Induction variables. A dry run of one trip starts with a fresh symbol for each variable that enters it; a variable
 * that ends as its symbol plus a fixed step is `start + step * trip`. The real run then confirms the step, under the
 * assumptions that the dry run ignored.
 */
import { index, type Expression } from "../../../ir/expression.js";
import type { Span } from "../../../ir/source.js";
import { INDEX } from "../../../ir/types.js";
import type { CSymbol } from "../syntax/ast.js";
import { variablesOfAll } from "./assumptions.js";
import { decide, type Draft } from "./draft.js";
import {
  expressionOfPolynomial,
  narrowTo,
  neverWraps,
  offsetBy,
  scaleBy,
  toIndex,
  withoutParameters,
} from "./expressions.js";
import { formOf, refine, residueOf, type Form } from "./forms.js";
import { number, type Frame, type Value } from "./frame.js";
import { indicesOf, keyOf } from "./places.js";
import { offsetOf, withOffset } from "./pointers.js";
import {
  add,
  asConstant,
  multiply,
  polynomial,
  variablesOfPolynomial,
  viewAsLinear,
  type Polynomial,
} from "./polynomial.js";
import { demote, knownValueOf, LOST } from "./variables.js";

export interface Induction {
  readonly symbol: CSymbol;
  readonly start: Value;
  /** A fixed `INDEX` value. */
  readonly step: Expression;
}

export function constantStepOf({ step }: Induction): number | undefined {
  return step.kind === "index" ? asConstant(polynomial(step.value)) : undefined;
}

/** The number itself, or the last index of the pointer. */
export function positionOf(value: Value): Expression | undefined {
  return value.kind === "pointer" ? offsetOf(value) : value.kind === "number" ? value.value : undefined;
}

/** `like`, moved to an `INDEX` position. */
export function movedTo(like: Value, position: Expression): Value {
  if (like.kind === "pointer") return withOffset(like, position);
  return number(narrowTo(position, like.kind === "number" ? like.value.type : INDEX));
}

export function valueAfter(draft: Draft, { start, step }: Induction, trips: Expression): Value {
  return movedTo(start, offsetBy(toIndex(draft, positionOf(start)!), scaleBy(step, trips)));
}

/** `end - start`, where the two differ in their positions alone. */
function distanceOf(draft: Draft, frame: Frame, start: Value, end: Value): Form | undefined {
  const anchorOf = (value: Value): string =>
    value.kind === "pointer" ? JSON.stringify([keyOf(value.place), indicesOf(value.place).slice(0, -1)]) : value.kind;
  const [from, to] = [positionOf(start), positionOf(end)];
  if (!from || !to || anchorOf(start) !== anchorOf(end)) return undefined;
  const analyse = neverWraps(to.type) ? formOf : residueOf;
  return draft.tentatively(() =>
    refine(draft, analyse(draft, to, frame), frame, (x, there) =>
      refine(draft, analyse(draft, from, there), there, (y) => [{ when: [], value: add(x, y, -1) }]),
    ),
  );
}

/**
 * `distances` has what one trip adds to each variable. A pointer may instead be set anew for the next trip, from the
 * other variables, as in `p = b + j + 1`. It then moves as that value does.
 */
function stepOf(
  draft: Draft,
  name: string,
  distances: ReadonlyMap<string, Polynomial | undefined>,
  maySetAnew: boolean,
): Polynomial | undefined {
  const distance = distances.get(name);
  if (!distance || ![...variablesOfPolynomial(distance)].some(draft.varies)) return distance;
  const end = maySetAnew ? viewAsLinear(add(distance, polynomial(name)), draft.varies) : undefined;
  let step: Polynomial = [];
  for (const { atom, coefficient } of end?.terms ?? []) {
    // The counters of outer loops stand still.
    const own = typeof atom !== "string" ? undefined : distances.has(atom) ? stepOf(draft, atom, distances, false) : [];
    if (!own) return undefined;
    step = add(step, multiply(coefficient, own));
  }
  return end && step;
}

/** The steps that `trip` gives to the variables in `carried`; `assigned` are all tracked variables that it may change. */
export function findInductions(
  draft: Draft,
  frame: Frame,
  variables: { readonly carried: readonly CSymbol[]; readonly assigned: readonly CSymbol[] },
  trip: (frame: Frame) => void,
  span: Span,
): Induction[] {
  const starts = variables.carried.map((symbol) => ({ symbol, start: knownValueOf(draft, frame, symbol, span) }));
  const nameOf = (symbol: CSymbol): string => `${symbol.name}#${frame.iterators.length}#${symbol.id}`;
  return draft.dryRun(() => {
    const trial: Frame = {
      ...frame,
      variables: new Map(frame.variables),
      storage: new Map(frame.storage),
      trees: [],
      demands: [],
    };
    for (const symbol of variables.assigned) trial.variables.set(symbol, LOST);
    for (const { symbol, start } of starts) {
      const position = positionOf(start);
      if (!position || position.type.kind === "bool") demote(draft, symbol, span);
      trial.variables.set(symbol, movedTo(start, index(nameOf(symbol))));
    }
    const before = new Map(trial.variables);
    trip(trial);
    const distances = new Map(
      starts.map(({ symbol }) => {
        const [piece, ...others] = distanceOf(draft, trial, before.get(symbol)!, trial.variables.get(symbol)!) ?? [];
        const isUniform = piece && others.every(({ value }) => add(value, piece.value, -1).length === 0);
        const isFixedChoice = piece && ![...variablesOfAll(piece.when)].some(draft.varies);
        if (!isUniform && isFixedChoice && draft.decisions.steppedByChoice.size === 0)
          decide(draft.decisions.steppedByChoice, symbol);
        return [nameOf(symbol), isUniform ? piece.value : undefined];
      }),
    );
    return starts.map(({ symbol, start }) => {
      const step = stepOf(draft, nameOf(symbol), distances, start.kind === "pointer") ?? demote(draft, symbol, span);
      return { symbol, start, step: withoutParameters(draft, expressionOfPolynomial(step)) };
    });
  });
}

/** Makes sure that the variable has the expected value. */
export function confirm(draft: Draft, frame: Frame, symbol: CSymbol, expected: Value, span: Span): void {
  const distance = distanceOf(draft, frame, expected, frame.variables.get(symbol)!);
  if (!distance || distance.some(({ value }) => value.length > 0)) demote(draft, symbol, span);
}
