/**
 * Lower bounds on the memory that a region touches: boxes that lie inside the cells of an access that is sure to happen.
 *
 *     for (i = 0; i < n; i++) for (j = 0; j <= i; j++) a[i][j] = 0;      the box n/2 <= i < n, 0 <= j < n/2
 *
 * Each side of a box is the whole range of a subscript or one half of it. The cells are convex, so they hold the box if
 * they hold its corners. That is a condition on the parameters, and typical values only decide which box is tried.
 */
import { boundsOf } from "../ir/bounds.js";
import { cellVariable, iteratorNames, type Scop, type ScopArray } from "../ir/scop.js";
import {
  affineKey,
  atLeast,
  coefficientOf,
  evaluate,
  floorDiv,
  inequalitiesOf,
  mentions,
  mentionsInFloor,
  minus,
  plus,
  substitute,
  variablesOf,
  type Affine,
  type Constraint,
} from "../polyhedral/affine.js";
import { shadow } from "../polyhedral/convex.js";
import { intersect, piecesOf, projectOut } from "../polyhedral/set.js";

export interface TouchedBox {
  readonly array: ScopArray;
  /** For each dimension, the number of subscripts. */
  readonly sides: readonly Affine[];
  /** Where this holds of the parameters, each side is positive and the region touches each cell. */
  readonly condition: readonly Constraint[];
}

type Interval = readonly [first: Affine, last: Affine];
type Typical = (value: Affine) => number;

/** More subscripts than this that bound each other give no box. */
const MAX_COUPLED = 3;

function intervalsOf(piece: readonly Constraint[], cell: string, others: string[], typical: Typical): Interval[] {
  const { lower, upper } = boundsOf(shadow(piece, others), cell);
  const [first] = lower.sort((a, b) => typical(b) - typical(a));
  const [last] = upper.sort((a, b) => typical(a) - typical(b));
  if (!first || !last || [first, last].some((end) => mentions(end, cell))) return [];
  const isCoupled = piece.some(
    ({ expression }) => mentions(expression, cell) && others.some((other) => mentions(expression, other)),
  );
  const middle = floorDiv(plus(first, last), 2);
  const halves: Interval[] = [
    [first, minus(middle, 1)],
    [plus(middle, 1), last],
  ];
  return [[first, last], ...(isCoupled ? halves : [])];
}

function boxesIn(piece: readonly Constraint[], array: ScopArray, typical: Typical): TouchedBox[] {
  const cells = array.extents.map((_, at) => cellVariable(at));
  if (piece.some(({ expression }) => mentionsInFloor(expression, cells))) return [];
  const choices = cells.map((cell, at) => intervalsOf(piece, cell, cells.toSpliced(at, 1), typical));
  if (choices.filter(({ length }) => length > 1).length > MAX_COUPLED) return [];
  return choices
    .reduce<Interval[][]>((boxes, intervals) => boxes.flatMap((box) => intervals.map((side) => [...box, side])), [[]])
    .map((box) => {
      const sides = box.map(([first, last]) => plus(minus(last, first), 1));
      const corners = piece.flatMap(inequalitiesOf).map(({ expression }) => {
        const worst = (name: string): Affine | undefined =>
          box[cells.indexOf(name)]?.[coefficientOf(expression, name) > 0 ? 0 : 1];
        return atLeast(substitute(expression, worst), 0);
      });
      return { array, sides, condition: [...sides.map((side) => atLeast(side, 1)), ...corners] };
    });
}

/** For each array and each set of parameters that its boxes grow with, the largest box at the typical values. */
export function touchedBoxes(scop: Scop, valueOf: (parameter: string) => number): TouchedBox[] {
  const typical: Typical = (value) => evaluate(value, valueOf);
  const volume = ({ sides }: TouchedBox): number => sides.reduce((product, side) => product * typical(side), 1);
  const boxes = scop.arrays
    .filter(({ layout, extents }) => layout.kind !== "temporary" && extents.length > 0)
    .flatMap((array) =>
      scop.statements.flatMap((statement) => {
        const certain = statement.accesses.filter(
          (access) =>
            access.array === array.name &&
            access.exact &&
            !access.conditional &&
            !access.subscripts.includes(undefined),
        );
        const distinct = new Map(
          certain.map((access) => [access.subscripts.map((at) => affineKey(at!)).join(), access]),
        );
        return [...distinct.values()]
          .flatMap(({ cells }) => piecesOf(projectOut(intersect(statement.domain, cells), iteratorNames(statement))))
          .flatMap((piece) => boxesIn(piece, array, typical));
      }),
    )
    .filter(({ condition }) => condition.every(({ expression }) => typical(expression) >= 0))
    .sort((a, b) => volume(a) - volume(b));
  const keyOf = ({ array, sides }: TouchedBox): string =>
    `${array.name} ${sides
      .flatMap((side) => [...variablesOf(side)])
      .sort()
      .join()}`;
  return [...new Map(boxes.map((box) => [keyOf(box), box])).values()].reverse();
}
