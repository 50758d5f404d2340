/** How many iterations loops are likely to have. Only costs depend on it. */
import { boundsOf } from "../ir/bounds.js";
import { placementsOf } from "../ir/placement.js";
import { iteratorNames, type Scop, type Statement } from "../ir/scop.js";
import {
  addScaled,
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
import { defaultSize, guessedValues } from "./guesses.js";

export interface Extent {
  /** The mean trip count at typical sizes. */
  readonly typical: number;
  /** Whether that rests on a parameter of which nothing is known. */
  readonly isGuess: boolean;
  /** The number of values that the iterator takes over the whole domain, as a function of the parameters. */
  readonly span?: Affine;
  /** Where both ends of the loop move with an outer one, as in a band: the most iterations of one run. */
  readonly width?: Affine;
  /** The iterators that its start moves with. */
  readonly drivers: readonly string[];
  /** The share of the span that a typical run of the loop covers: a half in a triangle. */
  readonly fill: number;
}

/** What was split off another statement is thin, whatever its bounds seem to say. */
export function isBorder({ origin }: Statement): boolean {
  return origin !== undefined;
}

/** The constraint without its remainders, such as `i - 2*floor(i/2)`, which hardly change a trip count. */
function withoutRemainders({ kind, expression }: Constraint): Constraint {
  const smooth = expression.terms.reduce((sum, { atom, coefficient }) => {
    if (kind === "zero" || typeof atom === "string" || coefficient % atom.denominator !== 0) return sum;
    const floor = { terms: [{ atom, coefficient }], constant: 0 };
    return addScaled(minus(sum, floor), atom.numerator, coefficient / atom.denominator);
  }, expression);
  return { kind, expression: smooth };
}

function hullOf(statement: Statement): readonly Constraint[] {
  const [only, other] = placementsOf(statement);
  const isPlain =
    only &&
    !other &&
    only.unknowns.length === statement.iterators.length &&
    !only.constraints.some(({ expression }) => hasFloor(expression));
  return (isPlain ? only.constraints : simpleHull(statement.domain))
    .map(withoutRemainders)
    .filter(({ expression }) => !hasFloor(expression) && !isConstant(expression));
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

/** What is true of one loop at all sizes. */
interface Shape {
  readonly name: string;
  readonly lower: readonly Affine[];
  readonly upper: readonly Affine[];
  readonly parameters: readonly string[];
  readonly spans: readonly Affine[];
  readonly width?: Affine;
  readonly drivers: readonly string[];
}

const knownShapes = new WeakMap<Statement, { hull: readonly Constraint[]; loops: readonly Shape[] }>();

function shapesOf(statement: Statement): { hull: readonly Constraint[]; loops: readonly Shape[] } {
  const known = knownShapes.get(statement);
  if (known) return known;
  const [hull, names] = [hullOf(statement), iteratorNames(statement)];
  const moves = (value: Affine): boolean => names.some((other) => mentions(value, other));
  const lengthsOf = (lower: readonly Affine[], upper: readonly Affine[]): Affine[] =>
    lower.flatMap((low) => upper.map((high) => plus(minus(high, low), 1)));
  const loops = names.map((name, at): Shape => {
    const projected = shadow(hull, names.slice(at + 1));
    const { lower, upper } = boundsOf(projected, name);
    const whole = boundsOf(shadow(projected, names.slice(0, at)), name);
    const variables = [...lower, ...upper].flatMap((bound) => [...variablesOf(bound)]);
    return {
      name,
      lower,
      upper,
      parameters: variables.filter((variable) => !names.includes(variable)),
      spans: lengthsOf(whole.lower, whole.upper),
      width: lengthsOf(lower.filter(moves), upper).find((length) => !moves(length) && !isConstant(length)),
      drivers: names.filter((other) => lower.some((low) => mentions(low, other))),
    };
  });
  knownShapes.set(statement, { hull, loops });
  return { hull, loops };
}

/** The values that parameters are taken to have. One that bounds no loop may be missing. */
export interface Sizes {
  readonly values: ReadonlyMap<string, number>;
  /** The parameters whose values are no guesses. */
  readonly known: ReadonlySet<string>;
}

export function typicalSizes(scop: Scop, hints: Readonly<Record<string, number>>): Sizes {
  const known = knownValues(scop, hints);
  const whole = scop.statements.filter((statement) => !isBorder(statement));
  const hulls = new Map(whole.map((statement) => [statement, shapesOf(statement).hull]));
  return { values: guessedValues(hulls, known), known: new Set(known.keys()) };
}

/** The extents of the iterators, and the values of all variables at the middle of the domain. */
function measure(statement: Statement, { values, known }: Sizes): { extents: Extent[]; middles: Map<string, number> } {
  const { loops } = shapesOf(statement);
  const middles = new Map(values);
  const valueOf = (value: Affine): number => evaluate(value, (name) => middles.get(name) ?? 0);
  const extents = loops.map(({ name, lower, upper, parameters, spans, width, drivers }): Extent => {
    const [first, last] = [Math.max(...lower.map(valueOf)), Math.min(...upper.map(valueOf))];
    const isBounded = Number.isFinite(first) && Number.isFinite(last);
    middles.set(name, isBounded ? Math.round((first + last) / 2) : 0);
    const isGuess = parameters.some((parameter) => !known.has(parameter));
    const typical =
      isBounded && last >= first ? last - first + 1 : isGuess && !isBorder(statement) ? defaultSize(loops.length) : 1;
    const span = spans.find(isConstant) ?? spans.toSorted((a, b) => valueOf(a) - valueOf(b))[0];
    const fill = span ? Math.min(1, typical / Math.max(1, valueOf(span))) : 1;
    return { typical, isGuess, span, width, drivers, fill };
  });
  return { extents, middles };
}

/** The value that each parameter is taken to have; 0 for one that bounds no loop. */
export function typicalValues(scop: Scop, hints: Readonly<Record<string, number>>): (parameter: string) => number {
  const { values } = typicalSizes(scop, hints);
  return (parameter) => values.get(parameter) ?? 0;
}

/** For each statement, the extent of each iterator. */
export function extentsAt(scop: Scop, sizes: Sizes): Map<string, readonly Extent[]> {
  return new Map(scop.statements.map((statement) => [statement.id, measure(statement, sizes).extents]));
}

export function typicalInstance(
  scop: Scop,
  hints: Readonly<Record<string, number>>,
  statement: Statement,
): ReadonlyMap<string, number> {
  return measure(statement, typicalSizes(scop, hints)).middles;
}
