/** Exact linear algebra on short integer vectors. */
import { gcd } from "../polyhedral/affine.js";
import { checked } from "../polyhedral/row.js";

export type Vector = readonly number[];

export function dot(a: Vector, b: Vector): number {
  let sum = 0;
  for (let at = 0; at < a.length; at++) sum = checked(sum + checked(a[at]! * b[at]!));
  return sum;
}

export function isZero(vector: Vector): boolean {
  return vector.every((entry) => entry === 0);
}

export function negated(vector: Vector): Vector {
  return vector.map((entry) => 0 - entry);
}

/** The shortest integer vector in the same direction. */
export function primitive(vector: Vector): Vector {
  let divisor = 0;
  for (let at = 0; at < vector.length && divisor !== 1; at++) if (vector[at] !== 0) divisor = gcd(vector[at]!, divisor);
  return divisor <= 1 ? vector : vector.map((entry) => entry / divisor);
}

/** The direction of `p * a + q * b`. */
export function combine(p: number, a: Vector, q: number, b: Vector): Vector {
  return primitive(a.map((entry, at) => checked(checked(p * entry) + checked(q * b[at]!)) + 0));
}

export function unitVectors(dimension: number): Vector[] {
  return Array.from({ length: dimension }, (_, at) => new Array<number>(dimension).fill(0).with(at, 1));
}

/** `vector` moved along `direction` until it is orthogonal to `normal`, up to a positive factor. */
export function slideOnto(normal: Vector, vector: Vector, direction: Vector): Vector {
  const offset = dot(normal, vector);
  if (offset === 0) return vector;
  const slope = dot(normal, direction);
  return combine(Math.abs(slope), vector, -Math.sign(slope) * offset, direction);
}

/** A basis of those vectors in the span of `basis` that are orthogonal to `normal`. */
export function orthogonalPart(basis: readonly Vector[], normal: Vector): readonly Vector[] {
  const pivot = basis.find((vector) => dot(normal, vector) !== 0);
  if (!pivot) return basis;
  return basis.filter((vector) => vector !== pivot).map((vector) => slideOnto(normal, vector, pivot));
}

/** A basis of the vectors that are orthogonal to all rows. */
export function kernelOf(rows: readonly Vector[], dimension: number): readonly Vector[] {
  return rows.reduce<readonly Vector[]>(orthogonalPart, unitVectors(dimension));
}
