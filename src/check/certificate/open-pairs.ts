/**
 * The pairs of a conflict that no outer member has separated yet.
 *
 * Tiles make these sets expensive, so ties between floors are set aside, and most questions are answered on the
 * floor-free superset: where `f` does not decrease from one end to the other, neither does `floor(f / c)`.
 */
import {
  affine,
  affineKey,
  atLeast,
  equal,
  hasFloor,
  isConstant,
  lessThan,
  minus,
  times,
  type Affine,
  type Constraint,
  type Floor,
} from "../../polyhedral/affine.js";
import { isFeasible } from "../../polyhedral/convex.js";

/** A conjunction that remembers its answers, since the branches of a tree repeat the questions. */
export class Superset {
  private readonly signs: Map<string, boolean> = new Map();
  private readonly subsets: Map<string, Superset | undefined> = new Map();

  constructor(readonly constraints: readonly Constraint[]) {}

  isNonnegative(value: Affine): boolean {
    if (isConstant(value)) return value.constant >= 0;
    const key = affineKey(value);
    if (!this.signs.has(key)) this.signs.set(key, !isFeasible([...this.constraints, lessThan(value, 0)]));
    return this.signs.get(key)!;
  }

  whereZero(value: Affine): Superset | undefined {
    if (isConstant(value)) return value.constant === 0 ? this : undefined;
    const key = affineKey(value);
    if (!this.subsets.has(key)) {
      const constraints = [equal(value, 0), ...this.constraints];
      this.subsets.set(key, isFeasible(constraints) ? new Superset(constraints) : undefined);
    }
    return this.subsets.get(key);
  }
}

export interface OpenPairs {
  readonly superset: Superset;
  /** Further values that are zero, by their keys. */
  readonly ties: ReadonlyMap<string, Affine>;
}

/** A summand of a member's difference between the two ends. */
export interface Summand {
  readonly difference: Affine;
  /** Free of outer floors. Where it is not negative, or not positive, neither is `difference`. */
  readonly driver: Affine;
}

/** Splits `after - before`, pairing the floors that have the same coefficient and denominator. */
export function summandsOf(before: Affine, after: Affine): Summand[] {
  const summands: Summand[] = [];
  const unpaired = after.terms.filter(({ atom }) => typeof atom !== "string");
  let rest = minus(after, before);
  for (const term of before.terms) {
    const { atom, coefficient } = term;
    if (typeof atom === "string") continue;
    const at = unpaired.findIndex(
      (other) => other.coefficient === coefficient && (other.atom as Floor).denominator === atom.denominator,
    );
    if (at < 0) continue;
    const [partner] = unpaired.splice(at, 1);
    const difference = minus({ terms: [partner!], constant: 0 }, { terms: [term], constant: 0 });
    const driver = times(minus((partner!.atom as Floor).numerator, atom.numerator), Math.sign(coefficient));
    summands.push({ difference, driver });
    rest = minus(rest, difference);
  }
  return [...summands, { difference: rest, driver: rest }];
}

/** A cheap and sufficient test that `sign` times the sum is not negative. */
export function isMonotone({ superset, ties }: OpenPairs, summands: readonly Summand[], sign: 1 | -1): boolean {
  return summands.every(
    ({ difference, driver }) => ties.has(affineKey(difference)) || superset.isNonnegative(times(driver, sign)),
  );
}

/** The pairs for which the sum is zero, or undefined where there are surely none. */
export function tied(pairs: OpenPairs, summands: readonly Summand[]): OpenPairs | undefined {
  const differences = summands.map((summand) => summand.difference);
  // Summands of one sign add up to zero only where each is zero.
  const zeros = isMonotone(pairs, summands, 1) ? differences : [sumOf(summands)];
  let superset: Superset | undefined = pairs.superset;
  const ties = new Map(pairs.ties);
  for (const zero of zeros) {
    if (hasFloor(zero)) ties.set(affineKey(zero), zero);
    else superset = superset?.whereZero(zero);
  }
  return superset && { superset, ties };
}

export function sumOf(summands: readonly Summand[]): Affine {
  return summands.reduce((sum, { difference }) => minus(sum, times(difference, -1)), affine(0));
}

export function constraintsOf({ superset, ties }: OpenPairs): Constraint[] {
  return [...superset.constraints, ...[...ties.values()].map((zero) => equal(zero, 0))];
}

/** `sign` times the sum is negative. */
export function violation(summands: readonly Summand[], sign: 1 | -1): Constraint {
  return atLeast(times(sumOf(summands), -sign), 1);
}
