/** How many iterations loops are likely to have. Only costs depend on these guesses. */
import { boundsOf } from "../ir/bounds.js";
import { placementsOf } from "../ir/placement.js";
import { iteratorNames, type Scop, type Statement } from "../ir/scop.js";
import {
  evaluate,
  hasFloor,
  isConstant,
  mentions,
  minus,
  plus,
  variablesOf,
  type Affine,
  type Constraint,
} from "../polyhedral/affine.js";
import { shadow } from "../polyhedral/convex.js";
import { simpleHull } from "../polyhedral/set.js";

export interface Extent {
  /** The mean trip count at typical sizes. */
  readonly typical: number;
  /** Whether that rests on a parameter of which nothing is known. */
  readonly isGuess: boolean;
  /** The number of values that the iterator takes over the whole domain, as a function of the parameters. */
  readonly span?: Affine;
  /** The share of the span that a typical run of the loop covers: a half in a triangle. */
  readonly fill: number;
}

/** Deeper nests have shorter loops. */
function defaultSize(depth: number): number {
  return [1_000_000, 1_000_000, 2000, 1000, 200][depth] ?? 64;
}

/** The size of a loop like `k` in `x[i + k]`. */
const WINDOW = 16;

function hullOf(statement: Statement): readonly Constraint[] {
  const [only, other] = placementsOf(statement);
  const isPlain = only && !other && only.unknowns.length === statement.iterators.length;
  return (isPlain ? only.constraints : simpleHull(statement.domain)).filter(({ expression }) => !hasFloor(expression));
}

function isWindow(statement: Statement, at: number): boolean {
  const names = iteratorNames(statement);
  const isWritten = statement.accesses.some(
    ({ kind, subscripts }) =>
      kind !== "read" && subscripts.some((subscript) => subscript && mentions(subscript, names[at]!)),
  );
  const slides = (subscript: Affine | undefined): boolean =>
    subscript !== undefined &&
    mentions(subscript, names[at]!) &&
    names.slice(0, at).some((outer) => mentions(subscript, outer));
  return !isWritten && statement.accesses.some((access) => access.subscripts.some(slides));
}

function knownValues(scop: Scop, hints: Readonly<Record<string, number>>): Map<string, number> {
  const values = new Map<string, number>();
  for (const { name, value, typical } of scop.parameters) {
    const source = value.kind === "convert" ? value.operand : value;
    const known = hints[name] ?? (source.kind === "captured" ? hints[source.text] : undefined) ?? typical;
    if (known !== undefined) values.set(name, known);
  }
  return values;
}

function typicalValues(
  scop: Scop,
  known: ReadonlyMap<string, number>,
  hulls: ReadonlyMap<Statement, readonly Constraint[]>,
): Map<string, number> {
  const size = defaultSize(
    Math.max(
      0,
      ...scop.statements.map((statement) => statement.iterators.filter((_, at) => !isWindow(statement, at)).length),
    ),
  );
  const values = new Map(known);
  // A parameter that raises an upper bound is a size, and any other is an offset.
  for (const [statement, hull] of hulls) {
    const names = iteratorNames(statement);
    for (const [at, name] of names.entries()) {
      for (const { atom, coefficient } of boundsOf(hull, name).upper.flatMap((bound) => bound.terms)) {
        if (typeof atom !== "string" || coefficient < 0 || names.includes(atom) || values.has(atom)) continue;
        values.set(atom, isWindow(statement, at) ? (names.length > 3 ? 3 : WINDOW) : size);
      }
    }
  }
  return values;
}

/** For each statement, the extent of each iterator. */
export function estimateExtents(scop: Scop, hints: Readonly<Record<string, number>>): Map<string, readonly Extent[]> {
  const hulls = new Map(scop.statements.map((statement) => [statement, hullOf(statement)]));
  const known = knownValues(scop, hints);
  const parameters = typicalValues(scop, known, hulls);
  return new Map(
    [...hulls].map(([statement, hull]) => {
      const names = iteratorNames(statement);
      const middles = new Map(parameters);
      const valueOf = (value: Affine): number => evaluate(value, (name) => middles.get(name) ?? 0);
      const extents = names.map((name, at): Extent => {
        const projected = shadow(hull, names.slice(at + 1));
        const { lower, upper } = boundsOf(projected, name);
        const [first, last] = [Math.max(...lower.map(valueOf)), Math.min(...upper.map(valueOf))];
        const isBounded = Number.isFinite(first) && Number.isFinite(last);
        middles.set(name, isBounded ? Math.round((first + last) / 2) : 0);
        const isGuess = [...lower, ...upper].some((bound) =>
          [...variablesOf(bound)].some((variable) => !names.includes(variable) && !known.has(variable)),
        );
        const typical = isBounded && last >= first ? last - first + 1 : isGuess ? defaultSize(names.length) : 1;
        const whole = boundsOf(shadow(projected, names.slice(0, at)), name);
        const spans = whole.lower.flatMap((low) => whole.upper.map((high) => plus(minus(high, low), 1)));
        const span = spans.find(isConstant) ?? spans.sort((a, b) => valueOf(a) - valueOf(b))[0];
        return { typical, isGuess, span, fill: span ? Math.min(1, typical / Math.max(1, valueOf(span))) : 1 };
      });
      return [statement.id, extents];
    }),
  );
}
