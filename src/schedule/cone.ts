/**
 * From the constraints of a cone to its generators, by the double description method (Motzkin et al.; Fukuda and
 * Prodon, "Double description method revisited").
 *
 * Invariant: the lines and rays generate the cone of the constraints seen so far, and no ray is redundant.
 */
import { spend } from "../polyhedral/budget.js";
import { combine, dot, kernelOf, negated, orthogonalPart, slideOnto, type Vector } from "./vectors.js";

interface Ray {
  readonly vector: Vector;
  /** One bit for each inequality that it meets with equality. */
  readonly tight: bigint;
}

/** Vectors whose non-negative combinations are the cone. A line comes as two opposite vectors. */
export function generatorsOf(
  equalities: readonly Vector[],
  inequalities: readonly Vector[],
  dimension: number,
): Vector[] {
  let lines = kernelOf(equalities, dimension);
  let rays: Ray[] = [];
  let bit = 1n;
  for (const normal of inequalities) {
    spend(lines.length + rays.length);
    const crossing = lines.find((line) => dot(normal, line) !== 0);
    if (crossing) {
      lines = orthogonalPart(lines, normal);
      rays = rays.map(({ vector, tight }) => ({ vector: slideOnto(normal, vector, crossing), tight: tight | bit }));
      rays.push({ vector: dot(normal, crossing) > 0 ? crossing : negated(crossing), tight: bit - 1n });
    } else {
      rays = cut(rays, normal, bit);
    }
    bit <<= 1n;
  }
  return [...rays.map((ray) => ray.vector), ...lines, ...lines.map(negated)];
}

/** Keeps the rays on the good side, and adds one where the hyperplane passes between two adjacent rays. */
function cut(rays: readonly Ray[], normal: Vector, bit: bigint): Ray[] {
  const sides = rays.map((ray) => dot(normal, ray.vector));
  const kept: Ray[] = [];
  rays.forEach((ray, at) => {
    const side = sides[at]!;
    if (side >= 0) {
      kept.push(side > 0 ? ray : { vector: ray.vector, tight: ray.tight | bit });
      return;
    }
    rays.forEach((inside, other) => {
      if (sides[other]! <= 0) return;
      spend(1 + (rays.length >> 2));
      const shared = ray.tight & inside.tight;
      if (rays.some((third) => third !== ray && third !== inside && (third.tight & shared) === shared)) return;
      kept.push({ vector: combine(sides[other]!, ray.vector, -side, inside.vector), tight: shared | bit });
    });
  });
  return kept;
}
