/** Rewrites of floors: into simpler ones, into plain inequalities, and into variables of their own. */
import {
  addScaled,
  affine,
  atomKey,
  ceilDiv,
  divisorOf,
  floorDiv,
  hasFloor,
  mapAtoms,
  mentions,
  minus,
  ofAtom,
  plus,
  times,
  type Affine,
  type Constraint,
  type Floor,
  type Term,
} from "./affine.js";
import { spend } from "./budget.js";

export function nonnegative(expression: Affine): Constraint {
  return { kind: "nonnegative", expression };
}

/** The opposite of an inequality. */
export function negate({ expression }: Constraint): Constraint {
  return nonnegative(minus(-1, expression));
}

function termsWhere(value: Affine, test: (term: Term) => boolean): Affine {
  return { terms: value.terms.filter(test), constant: 0 };
}

/** `floor(value / denominator)`, with whole multiples and a leading minus moved out, and a floor of a floor made one. */
export function simpleFloor(value: Affine, denominator: number): Affine {
  const whole = termsWhere(value, (term) => term.coefficient % denominator === 0);
  const result = floorDiv(minus(value, whole), denominator);
  const floor = result.terms[0]?.atom;
  const outside = floorDiv(whole, denominator);
  if (typeof floor === "object") {
    const flat = withoutUnitFloor(floor.numerator, floor.denominator);
    if (flat) return plus(outside, simpleFloor(flat.numerator, flat.denominator * floor.denominator));
    if (floor.numerator.terms.every((term) => term.coefficient < 0)) {
      return minus(outside, ceilDiv(times(floor.numerator, -1), floor.denominator));
    }
  }
  return plus(outside, result);
}

/** Beyond this, merging floors would bring numbers close to the end of the safe range. */
const MERGE_LIMIT = 2 ** 48;

/** `value` as one floor, if it holds a floor with the coefficient 1 or -1: `r + floor(e / d) = floor((d r + e) / d)`. */
function withoutUnitFloor(value: Affine, scale: number): Floor | undefined {
  const term = value.terms.find(({ atom, coefficient }) => typeof atom !== "string" && Math.abs(coefficient) === 1);
  if (!term || typeof term.atom === "string") return undefined;
  const { numerator, denominator } = term.atom;
  const largest = value.terms.reduce((size, other) => Math.max(size, Math.abs(other.coefficient)), scale);
  if (Math.max(largest, Math.abs(value.constant)) * denominator > MERGE_LIMIT) return undefined;
  const rest = times({ terms: value.terms.filter((other) => other !== term), constant: value.constant }, denominator);
  return {
    numerator: term.coefficient > 0 ? plus(rest, numerator) : minus(plus(rest, denominator - 1), numerator),
    denominator,
  };
}

export function simplifyFloors(value: Affine): Affine {
  if (!hasFloor(value)) return value;
  spend(10 * value.terms.length);
  return mapAtoms(value, (atom) =>
    typeof atom === "string" ? affine(atom) : simpleFloor(simplifyFloors(atom.numerator), atom.denominator),
  );
}

/** Moves the constant into a floor where both get smaller: `floor((n + 31) / 32) - 1` is `floor((n - 1) / 32)`. */
export function absorbConstant(value: Affine): Affine {
  for (const term of value.terms) {
    if (typeof term.atom === "string" || value.constant % term.coefficient !== 0) continue;
    const { numerator, denominator } = term.atom;
    const shift = (value.constant / term.coefficient) * denominator;
    if (Math.abs(numerator.constant + shift) > Math.abs(numerator.constant)) continue;
    const others = termsWhere(value, (other) => other !== term);
    return addScaled(others, floorDiv(plus(numerator, shift), denominator), term.coefficient);
  }
  return value;
}

/** The same condition with fewer floors where that is possible: `floor(i / 4) >= n` becomes `i >= 4n`. */
export function unfloor(constraint: Constraint): Constraint[] {
  if (!hasFloor(constraint.expression)) return [constraint];
  const simple = simplifyFloors(constraint.expression);
  const divisor = divisorOf(simple) || 1;
  if (constraint.kind === "zero" && simple.constant % divisor !== 0) return [nonnegative(affine(-1))];
  const expression = floorDiv(simple, divisor);
  const flat = withoutUnitFloor(expression, 1);
  if (!flat) return [{ kind: constraint.kind, expression }];
  const lower = unfloor(nonnegative(flat.numerator));
  return constraint.kind === "zero"
    ? [...lower, ...unfloor(nonnegative(minus(flat.denominator - 1, flat.numerator)))]
    : lower;
}

/** `x`, `d` and `r`, if `zero = 0` says `x mod d = r` for a constant `r`. */
export function remainderIn(zero: Affine): (Floor & { readonly remainder: number }) | undefined {
  for (const { atom, coefficient } of zero.terms) {
    if (typeof atom === "string" || Math.abs(coefficient) !== atom.denominator) continue;
    const value = addScaled(addScaled(atom.numerator, ofAtom(atom), -atom.denominator), zero, Math.sign(coefficient));
    if (value.terms.length === 0) return { ...atom, remainder: value.constant };
  }
  return undefined;
}

/** Each floor once, the inner ones first. */
export function floorsOf(values: readonly Affine[], into: Map<string, Floor> = new Map()): Map<string, Floor> {
  for (const { terms } of values) {
    for (const { atom } of terms) {
      if (typeof atom !== "string" && !into.has(atomKey(atom)))
        floorsOf([atom.numerator], into).set(atomKey(atom), atom);
    }
  }
  return into;
}

/** Puts a constant in place of the floor with this `atomKey`, at any depth. */
export function fixFloor(value: Affine, key: string, constant: number): Affine {
  if (!hasFloor(value)) return value;
  spend(10 * value.terms.length);
  return mapAtoms(value, (atom) => {
    if (typeof atom === "string") return affine(atom);
    return atomKey(atom) === key
      ? affine(constant)
      : floorDiv(fixFloor(atom.numerator, key, constant), atom.denominator);
  });
}

export interface Lifted {
  readonly constraints: readonly Constraint[];
  /** The given names, then the new ones. */
  readonly names: readonly string[];
}

/** Replaces each floor that depends on `names` by a new variable, defined by two inequalities. */
export function liftFloors(constraints: readonly Constraint[], names: readonly string[]): Lifted {
  if (!constraints.some(({ expression }) => hasFloor(expression))) return { constraints, names };
  const lifted = new Map<string, string>();
  const definitions: Constraint[] = [];
  let serial = 0;

  function variableFor(floor: Floor): string {
    const key = atomKey(floor);
    const known = lifted.get(key);
    if (known !== undefined) return known;
    const numerator = lift(floor.numerator);
    let name: string;
    do name = `#${serial++}`;
    while (names.includes(name) || constraints.some(({ expression }) => mentions(expression, name)));
    lifted.set(key, name);
    const remainder = addScaled(numerator, affine(name), -floor.denominator);
    definitions.push(nonnegative(remainder), nonnegative(minus(floor.denominator - 1, remainder)));
    return name;
  }

  function lift(value: Affine): Affine {
    return mapAtoms(value, (atom) => {
      if (typeof atom === "string" || !names.some((name) => mentions(atom.numerator, name))) return ofAtom(atom);
      spend(10 + constraints.length);
      return affine(variableFor(atom));
    });
  }

  const plain = constraints.map(({ kind, expression }) => ({ kind, expression: lift(expression) }));
  return { constraints: [...plain, ...definitions], names: [...names, ...lifted.values()] };
}
