/**
 * Farkas' lemma, with the multipliers eliminated (Feautrier, "Some efficient solutions to the affine scheduling
 * problem"). An affine function is non-negative on a polyhedron exactly where it is a non-negative combination of the
 * constraints. Eliminating the multipliers leaves one linear condition on its coefficients for each vertex and ray,
 * so these are computed directly, once for each dependence.
 *
 * The polyhedron is enlarged first: it is rational, and its sizes may be anything. That can only rule out schedules.
 * It keeps a loop of constant length from doubling the vertices, and from being skewed or shifted by that length.
 */
import { primed, type Dependence } from "../ir/dependence.js";
import { atomKey, type Affine, type Constraint } from "../polyhedral/affine.js";
import { generatorsOf } from "./cone.js";
import { isZero, primitive, type Vector } from "./vectors.js";

/** A vertex `(source, target) / weight` of a dependence polyhedron, or a ray where the weight is 0. */
export interface Generator {
  readonly source: Vector;
  readonly target: Vector;
  readonly weight: number;
  /** Equal for equal generators of one pair of statements. */
  readonly key: string;
}

/** A constant beyond this is a size rather than an offset. */
const LARGEST_OFFSET = 32;

/** Column 0 holds the constant. The source's iterators, the target's, and all parameters and floors follow. */
interface System {
  readonly equalities: readonly Vector[];
  readonly inequalities: readonly Vector[];
  readonly width: number;
}

const cache = new WeakMap<Dependence, readonly Generator[]>();

/** The names are those of the iterators of the two statements. */
export function farkasGenerators(
  dependence: Dependence,
  sourceNames: readonly string[],
  targetNames: readonly string[],
): readonly Generator[] {
  const known = cache.get(dependence);
  if (known) return known;
  const names = [...sourceNames, ...targetNames.map(primed)];
  const { equalities, inequalities, width } = withoutSizes(systemOf(dependence.constraints, names), 1 + names.length);
  const positiveWeight = Array.from({ length: width }, (_, column) => (column === 0 ? 1 : 0));
  const distinct = new Map<string, Vector>();
  for (const vector of generatorsOf(equalities, [positiveWeight, ...inequalities], width)) {
    const projected = primitive(vector.slice(0, 1 + names.length));
    if (!isZero(projected)) distinct.set(projected.join(), projected);
  }
  const generators = [...distinct].map(([key, vector]) => ({
    key,
    weight: vector[0]!,
    source: vector.slice(1, 1 + sourceNames.length),
    target: vector.slice(1 + sourceNames.length),
  }));
  cache.set(dependence, generators);
  return generators;
}

/** Each floor becomes a variable between its two bounds. */
function systemOf(constraints: readonly Constraint[], names: readonly string[]): System {
  const columns = new Map(names.map((name, at) => [name, at + 1]));
  const equalities: number[][] = [];
  const inequalities: number[][] = [];
  const rowOf = ({ terms, constant }: Affine): number[] => {
    const row = [constant];
    for (const { atom, coefficient } of terms) {
      const key = atomKey(atom);
      if (!columns.has(key)) {
        const column = columns.size + 1;
        columns.set(key, column);
        if (typeof atom !== "string") {
          const remainder = rowOf(atom.numerator);
          remainder[column] = -atom.denominator;
          inequalities.push(
            remainder,
            remainder.map((entry, at) => (at === 0 ? atom.denominator - 1 : 0) - entry),
          );
        }
      }
      row[columns.get(key)!] = coefficient;
    }
    return row;
  };
  for (const { kind, expression } of constraints) (kind === "zero" ? equalities : inequalities).push(rowOf(expression));
  const width = columns.size + 1;
  const filled = (row: readonly number[]): Vector => Array.from({ length: width }, (_, column) => row[column] ?? 0);
  return { equalities: equalities.map(filled), inequalities: inequalities.map(filled), width };
}

/** Drops the bounds that sizes set, and then those that some value of a parameter or floor always meets. */
function withoutSizes({ equalities, inequalities, width }: System, firstHidden: number): System {
  let rows = inequalities.filter((row) => !isSizeBound(row));
  rows = rows.map((row) => (row[0]! < -LARGEST_OFFSET ? row.with(0, -LARGEST_OFFSET) : row));
  for (let column = width - 1; column >= firstHidden; column--) {
    if (equalities.some((row) => row[column] !== 0)) continue;
    const isBounded = rows.some((row) => row[column]! > 0) && rows.some((row) => row[column]! < 0);
    if (!isBounded) rows = rows.filter((row) => row[column] === 0);
  }
  return { equalities, inequalities: rows, width };
}

function isSizeBound(row: Vector): boolean {
  if (row[0]! > LARGEST_OFFSET) return true;
  const coefficients = row.filter((entry, column) => column > 0 && entry !== 0);
  return row[0]! > 0 && coefficients.length === 1 && coefficients[0]! < 0;
}
