/** The values that tracked variables have after an affine loop, also after zero trips. */
import { index, type Expression } from "../../../ir/expression.js";
import type { Span } from "../../../ir/source.js";
import { INDEX } from "../../../ir/types.js";
import {
  coefficientOf,
  floorDiv,
  hasFloor,
  mentions,
  minus,
  plus,
  substituteConstraint,
  times,
  type Affine,
} from "../../../polyhedral/affine.js";
import { gist, intersect, lexmax, lexmin, piecesOf, type IntegerSet } from "../../../polyhedral/set.js";
import type { CSymbol } from "../syntax/ast.js";
import type { Draft } from "./draft.js";
import { expressionOfConstraints, expressionOfSet, offsetBy, substituteCounter } from "./expressions.js";
import type { Frame, Value } from "./frame.js";
import { valueAfter, type Induction } from "./induction.js";
import { chooseValue, currentValueOf, LOST, mapParts } from "./variables.js";

/** The trips of a loop. */
export interface Course {
  readonly iterator: string;
  readonly direction: 1 | -1;
  /** The iterator's first value, where that is one affine function. */
  readonly first: Affine | undefined;
  /** The number of a trip, from 0. */
  readonly trip: Expression;
  /** Over the iterator, outer iterators and parameters. */
  readonly trips: IntegerSet;
}

/** Under the condition, the loop runs and the iterator's last value is `last`. */
interface Ending {
  readonly condition: Expression;
  readonly last: Affine;
}

/** The ending of a loop with one start and one bound, which runs exactly where the start is within the bound. */
function simpleEnding({ iterator, direction, first, trips }: Course): Ending | undefined {
  const [piece, other] = piecesOf(trips);
  if (!first || !piece || other || piece.length !== 2) return undefined;
  const [bound, second] = piece.filter(({ expression }) => coefficientOf(expression, iterator) * direction < 0);
  const isPlain = piece.every(
    ({ kind, expression }) => kind === "nonnegative" && mentions(expression, iterator) && !hasFloor(expression),
  );
  if (!bound || second || !isPlain) return undefined;
  const slope = coefficientOf(bound.expression, iterator);
  const last = times(floorDiv(minus(bound.expression, times(iterator, slope)), Math.abs(slope)), direction);
  const entered = piece.map((constraint) =>
    substituteConstraint(constraint, (name) => (name === iterator ? first : undefined)),
  );
  const open = entered.filter(({ expression }) => expression.terms.length > 0 || expression.constant < 0);
  return { condition: expressionOfConstraints(open), last };
}

function endingsOf(frame: Frame, { iterator, direction, trips }: Course): Ending[] {
  return (direction > 0 ? lexmax : lexmin)(intersect(frame.domain, trips), [iterator]).map(({ domain, values }) => ({
    condition: expressionOfSet(gist(domain, frame.domain)),
    last: values[0]!,
  }));
}

/** `atEnd` has the value of each variable at the end of a trip. */
export function leaveLoop(
  draft: Draft,
  frame: Frame,
  course: Course,
  inductions: readonly Induction[],
  atEnd: ReadonlyMap<CSymbol, Value>,
  span: Span,
): void {
  const simple = simpleEnding(course);
  const endings = simple ? [simple] : endingsOf(frame, course);
  const countAt = (last: Affine): Expression =>
    offsetBy(substituteCounter(course.trip, course.iterator, last), index(1));
  for (const [symbol, end] of atEnd) {
    const induction = inductions.find((candidate) => candidate.symbol === symbol);
    if (induction && simple) {
      const count = index(plus(times(minus(simple.last, course.first!), course.direction), 1));
      const clamped: Expression = { kind: "extremum", type: INDEX, operator: "max", operands: [index(0), count] };
      const isConstantCount = count.kind === "index" && count.value.terms.length === 0;
      frame.variables.set(symbol, valueAfter(draft, induction, isConstantCount ? count : clamped));
      continue;
    }
    const valueAt = (last: Affine): Value =>
      induction
        ? valueAfter(draft, induction, countAt(last))
        : mapParts(end, (part) => substituteCounter(part, course.iterator, last));
    const earlier = induction?.start ?? currentValueOf(draft, frame, symbol, span);
    // A pointer that comes from another array is still known where the loop runs.
    const before = chooseValue(index(1), end, earlier) === LOST ? LOST : earlier;
    frame.variables.set(
      symbol,
      endings.reduceRight((rest, { condition, last }) => chooseValue(condition, valueAt(last), rest), before),
    );
  }
}
