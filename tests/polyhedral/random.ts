/** Seeded random sets, and their points by enumeration. LOOPWRIGHT_TEST_SCALE multiplies the number of seeds. */
import {
  type Affine,
  atLeast,
  atMost,
  type Constraint,
  evaluate,
  floorDiv,
  plus,
  times,
} from "../../src/polyhedral/affine.js";
import { piecesOf, type IntegerSet } from "../../src/polyhedral/set.js";

export type Piece = readonly Constraint[];
export type Point = Record<string, number>;
export const RADIUS = 4;

export class Random {
  private state: number;

  constructor(seed: number) {
    this.state = Math.imul(seed + 1, 0x9e3779b1);
  }

  /** From `low` to `high`, both included. */
  between(low: number, high: number) {
    this.state = (Math.imul(this.state, 1664525) + 1013904223) | 0;
    const mixed = Math.imul(this.state ^ (this.state >>> 15), 0x2c1b3c6d);
    return low + Math.floor((((mixed ^ (mixed >>> 13)) >>> 0) / 2 ** 32) * (high - low + 1));
  }

  pick<T>(choices: readonly T[]) {
    return choices[this.between(0, choices.length - 1)]!;
  }

  several<T>(low: number, high: number, make: () => T) {
    return Array.from({ length: this.between(low, high) }, make);
  }

  affine(names: readonly string[], steepest = 3, floors = 1): Affine {
    const terms = this.several(1, 3, () =>
      times(this.pick(names), this.pick([1, -1, this.between(-steepest, steepest)])),
    );
    if (floors > 0 && this.between(0, 5) === 0) {
      terms.push(times(floorDiv(this.affine(names, steepest, floors - 1), this.between(2, 4)), this.between(-3, 3)));
    }
    return plus(...terms, this.between(-4, 6));
  }

  constraint(names: readonly string[], steepest = 3, floors = 1): Constraint {
    return {
      kind: this.between(0, 6) === 0 ? "zero" : "nonnegative",
      expression: this.affine(names, steepest, floors),
    };
  }

  piece(names: readonly string[], most = 4): Piece {
    const steepest = this.pick([1, 3, 3, 7]);
    const floors = this.pick([0, 0, 1, 2]);
    return this.several(1, most, () => this.constraint(names, steepest, floors));
  }

  /** The variables in `boxed` stay within `RADIUS`. */
  set(names: readonly string[], boxed: readonly string[] = []): IntegerSet {
    return { pieces: this.several(1, 3, () => [...this.piece(names), ...box(boxed)]) };
  }
}

export function seeds(count: number) {
  return Array.from({ length: count * Number(process.env.LOOPWRIGHT_TEST_SCALE ?? 1) }, (_, seed) => seed);
}

export function forSeeds(count: number, check: (random: Random) => void) {
  for (const seed of seeds(count)) {
    try {
      check(new Random(seed));
    } catch (error) {
      if (error instanceof Error) error.message = `seed ${seed}: ${error.message}`;
      throw error;
    }
  }
}

export function box(names: readonly string[]): Piece {
  return names.flatMap((name) => [atLeast(name, -RADIUS), atMost(name, RADIUS)]);
}

/** The points of the box, in lexicographic order. */
export function grid(names: readonly string[]): Point[] {
  const values = Array.from({ length: 2 * RADIUS + 1 }, (_, at) => at - RADIUS);
  return names.reduce<Point[]>(
    (points, name) => points.flatMap((point) => values.map((value) => ({ ...point, [name]: value }))),
    [{}],
  );
}

export function valueAt(value: Affine, point: Point) {
  return (
    evaluate(value, (name) => {
      if (point[name] === undefined) throw new Error(`${name} should be gone`);
      return point[name];
    }) + 0
  );
}

export function holds(piece: Piece, point: Point) {
  return piece.every(({ kind, expression }) =>
    kind === "zero" ? valueAt(expression, point) === 0 : valueAt(expression, point) >= 0,
  );
}

export function isIn(set: IntegerSet, point: Point) {
  return set.pieces.some((piece) => holds(piece, point));
}

/** Which points are in the set, as text that compares quickly. */
export function picture(points: readonly Point[], test: IntegerSet | ((point: Point) => boolean)) {
  return points.map((point) => ((typeof test === "function" ? test(point) : isIn(test, point)) ? "#" : ".")).join("");
}

export function onlyPiece(set: IntegerSet) {
  const pieces = piecesOf(set);
  if (pieces.length !== 1) throw new Error(`expected one piece, found ${pieces.length}`);
  return pieces[0]!;
}
