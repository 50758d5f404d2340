/**
 * Which sizes are worth a version of the source in which they are constants. A compiler writes out a short inner loop of
 * known length, and then vectorizes the loop around it:
 *
 *     for (i < n) for (k < taps) y[i] += x[i + k] * w[k];     with taps = 3, runs in vectors along i
 *
 * That harms an inner loop which would run in vectors by itself and can fill one.
 */
import { boundsOf } from "../ir/bounds.js";
import { arrayNamed, iteratorNames, type Scop, type Statement } from "../ir/scop.js";
import { mentions, variablesOf } from "../polyhedral/affine.js";
import { piecesOf } from "../polyhedral/set.js";
import { mayRevealConstants } from "./revealed-constants.js";

/** The longest loop that compilers write out. */
export const WRITTEN_OUT = 16;
const FILLS_A_VECTOR = 8;

/** Whether it walks along rows, and has no floating-point sum to keep in order. */
function vectorizesAlone({ accesses }: Statement, counter: string, scop: Scop): boolean {
  return accesses.every(({ kind, array, subscripts }) => {
    const moves = subscripts.map((subscript) => subscript === undefined || mentions(subscript, counter));
    const isSum = kind !== "read" && !moves.includes(true) && arrayNamed(scop, array).type.kind === "float";
    return !isSum && !moves.slice(0, -1).includes(true);
  });
}

function namesInBoundsOf({ domain }: Statement, counter: string): string[] {
  return piecesOf(domain).flatMap((piece) => {
    const { lower, upper } = boundsOf(piece, counter);
    return [...lower, ...upper].flatMap((bound) => [...variablesOf(bound)]);
  });
}

/** Those whose bounds name a size that stays unknown. */
function longCountersOf({ statements, parameters }: Scop, fixed: ReadonlyMap<string, number>): Set<string> {
  const open = parameters.filter(({ name, typical }) => !fixed.has(name) && (typical ?? Infinity) > WRITTEN_OUT);
  const isOpen = (name: string): boolean => open.some((one) => one.name === name);
  return new Set(
    statements.flatMap((one) => iteratorNames(one).filter((counter) => namesInBoundsOf(one, counter).some(isOpen))),
  );
}

/**
 * Of the sizes that recur, by the names of their parameters. Empty unless one of them bounds an innermost loop, and
 * where they could change a bit.
 */
export function sizesWorthFixing(scop: Scop, recurring: ReadonlyMap<string, number>): Map<string, number> {
  const depth = Math.max(...scop.statements.map(({ iterators }) => iterators.length));
  const loops = scop.statements
    .filter(({ iterators }) => depth > 0 && iterators.length === depth)
    .map((statement) => {
      const counter = iteratorNames(statement).at(-1)!;
      return { sizes: namesInBoundsOf(statement, counter), isVector: vectorizesAlone(statement, counter, scop) };
    });
  const harms = (name: string, value: number): boolean => {
    const bounded = loops.filter(({ sizes }) => sizes.includes(name));
    return value >= FILLS_A_VECTOR && bounded.length > 0 && bounded.every(({ isVector }) => isVector);
  };
  const fixed = new Map(
    [...recurring].filter(([name, value]) => value >= 1 && value <= WRITTEN_OUT && !harms(name, value)),
  );
  const helps = loops.some(({ sizes }) => sizes.some((name) => fixed.has(name)));
  return helps && !mayRevealConstants(scop, longCountersOf(scop, fixed)) ? fixed : new Map();
}
