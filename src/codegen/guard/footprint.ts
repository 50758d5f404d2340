/**
 * A box around the cells that a region touches in one array, as functions of the parameters.
 *
 * Each convex piece of each access gives bounds by Fourier-Motzkin elimination. A bound is dropped where another one
 * already holds on its piece, so `a[i - 1] + a[i] + a[i + 1]` leaves one on each side. A piece that only some sizes
 * reach, such as a border that is mirrored twice, counts only at those sizes. The box may still be too wide. That is safe
 * for addresses that are merely compared; the pointers of a `rows` layout are read, so their range is exact.
 */
import { extremum, index, nodesOf, type Expression } from "../../ir/expression.js";
import {
  arrayNamed,
  cellVariable,
  iteratorNames,
  type Access,
  type IndexScan,
  type ScannedCells,
  type Scop,
  type ScopArray,
  type Statement,
} from "../../ir/scop.js";
import { INDEX } from "../../ir/types.js";
import * as affine from "../../polyhedral/affine.js";
import type { Affine, Constraint } from "../../polyhedral/affine.js";
import { TooComplex } from "../../polyhedral/budget.js";
import { implies, shadow, simplify, withWholeBounds } from "../../polyhedral/convex.js";
import * as sets from "../../polyhedral/set.js";
import type { IntegerSet } from "../../polyhedral/set.js";
import { conditionOfSet, FALSE, TRUE } from "../../ir/condition.js";

/** Both ends are included. */
export interface Interval {
  readonly first: Expression;
  readonly last: Expression;
}

export interface Footprint {
  readonly array: ScopArray;
  /** Where this fails the footprint is empty, and the array's base must not be evaluated. */
  readonly touched: Expression;
  /** One interval for each dimension. If one is empty, so is the footprint. */
  readonly box: readonly Interval[];
  /** For rows behind several tables: the pointers to read at each level, over the cell variables of those before it. */
  readonly levels?: readonly Level[];
  /** They run first, and `box` may name what they find. */
  readonly scans?: readonly IndexScan[];
}

export interface Level extends Interval {
  readonly when: Expression;
}

interface Use {
  readonly access: Access;
  readonly iterators: readonly string[];
  /** Over the iterators, the parameters and the cell variables. */
  readonly cells: IntegerSet;
}

interface Piece {
  readonly constraints: readonly Constraint[];
  readonly variables: readonly string[];
}

export function footprintOf(scop: Scop, array: ScopArray): Footprint {
  const uses = usesOf(scop, array);
  const pieces = uses.flatMap(({ cells, iterators }) =>
    sets.piecesOf(cells).map((constraints) => ({ constraints, variables: [...iterators, ...cellVariables(array)] })),
  );
  if (array.layout.kind === "scalar") return { array, touched: reachedWhen(scop, array), box: [] };
  if (pieces.length === 0) return { array, touched: FALSE, box: [] };
  if (array.reach && array.layout.kind === "flat") {
    const ends = (side: 0 | 1): Expression[] => [
      ...new Map(array.reach!.map((range) => [JSON.stringify(range[side]), index(range[side])])).values(),
    ];
    const layout = { ...array.layout, offset: undefined, strides: [index(1)] };
    const box = [{ first: extremum("min", ends(0)), last: extremum("max", ends(1)) }];
    return { array: { ...array, layout, extents: [undefined] }, touched: reachedWhen(scop, array), box };
  }
  const context = sets.simpleHull(guaranteedIn(scop));
  const interval = (cell: string): Interval => ({
    first: boundOf(array, pieces, context, cell, 1),
    last: boundOf(array, pieces, context, cell, -1),
  });
  if (array.layout.kind !== "rows") {
    return { array, touched: reachedWhen(scop, array), box: cellVariables(array).map(interval) };
  }
  const tables = cellVariables(array).slice(0, -1);
  const rows = certainRows(array, uses);
  const levels = tables.map((row, at): Level => {
    const own = sets.projectOut(rows, tables.slice(at + 1));
    const reached = sets.coalesce(sets.projectOut(own, [row]));
    const where = sets.intersect(guaranteedIn(scop), reached);
    return {
      when: conditionIn(guaranteedIn(scop), reached),
      first: piecewise(sets.lexmin(own, [row]), where),
      last: piecewise(sets.lexmax(own, [row]), where),
    };
  });
  const { when: touched, ...ends } = levels[0]!;
  const box = [ends, ...cellVariables(array).slice(1).map(interval)];
  return { array, touched, box, ...(levels.length > 1 && { levels }) };
}

export function scannedFootprintOf(scop: Scop, { array, box, scans }: ScannedCells): Footprint {
  const intervals = box.map(({ first, last }) => ({ first: index(first), last: index(last) }));
  return { array, touched: reachedWhen(scop, arrayNamed(scop, array.name)), box: intervals, scans };
}

/**
 * Where the array's base, or the place of a scalar, may be evaluated: always for a plain name, and for `m->data` or
 * `(*gain)` only if some statement that uses it runs.
 */
export function reachedWhen(scop: Scop, array: ScopArray): Expression {
  const { layout } = array;
  if (/^\w*$/.test(rootOf(array) ?? "")) return TRUE;
  const statementsUsing = (arrays: readonly ScopArray[]): Statement[] =>
    scop.statements.filter(({ accesses }) =>
      accesses.some((access) => arrays.some(({ name }) => name === access.array)),
    );
  let users = statementsUsing([array]);
  if (users.length === 0 && layout.kind === "scalar") {
    // It holds a parameter, which the guard has read by now, or a pointer on the way to other arrays.
    const isRead = scop.parameters.some(({ value }) =>
      nodesOf(value).some((node) => node.kind === "captured" && node.text.includes(layout.place)),
    );
    users = statementsUsing(scop.arrays.filter((other) => rootOf(other)?.includes(layout.place)));
    if (isRead || users.length === 0) return TRUE;
  }
  const running = users.map((statement) => sets.projectOut(statement.domain, iteratorNames(statement)));
  return conditionIn(guaranteedIn(scop), sets.unite(...running));
}

/** The user's expression for a scalar or for the base of an array. A temporary has none. */
export function rootOf({ layout }: ScopArray): string | undefined {
  if (layout.kind === "temporary") return undefined;
  return layout.kind === "scalar" ? layout.place : layout.base;
}

/** What holds of the parameters once the guard's conditions have passed. */
function guaranteedIn({ context, assumptions, parameters }: Scop): IntegerSet {
  const facts = [
    ...assumptions.flatMap((fact) => (fact.kind === "parameters" ? [fact.set] : [])),
    ...parameters.flatMap(({ safeWhen }) => safeWhen ?? []),
  ];
  return sets.intersect(context, ...facts.filter((fact) => sets.piecesOf(fact).length === 1));
}

function conditionIn(context: IntegerSet, set: IntegerSet): Expression {
  return conditionOfSet(sets.gist(sets.coalesce(set), context));
}

function cellVariables(array: ScopArray): string[] {
  return array.extents.map((_, dimension) => cellVariable(dimension));
}

function usesOf(scop: Scop, array: ScopArray): Use[] {
  const extents = array.extents.flatMap((extent, dimension) =>
    extent ? [affine.atLeast(cellVariable(dimension), 0), affine.lessThan(cellVariable(dimension), extent)] : [],
  );
  return scop.statements.flatMap((statement) =>
    statement.accesses
      .filter((access) => access.array === array.name)
      .map((access): Use => {
        const unknown = extents.filter(({ expression }) =>
          access.subscripts.some((subscript, at) => !subscript && affine.mentions(expression, cellVariable(at))),
        );
        const cells = sets.intersect(statement.domain, access.cells);
        return {
          access,
          iterators: iteratorNames(statement),
          cells: access.exact ? cells : sets.constrain(cells, unknown),
        };
      }),
  );
}

/** With `side` 1, a lower bound of `cell` on all pieces, and with -1 an upper one. */
function boundOf(
  array: ScopArray,
  pieces: readonly Piece[],
  context: readonly Constraint[],
  cell: string,
  side: 1 | -1,
): Expression {
  const holdsOn = (piece: Piece, bounds: readonly Affine[]): boolean =>
    bounds.every((bound) =>
      implies([...piece.constraints, ...context], side > 0 ? affine.atLeast(cell, bound) : affine.atMost(cell, bound)),
    );
  let kept: { bounds: Affine[]; covered: Piece[] }[] = [];
  for (const piece of pieces) {
    const cover = kept.find(({ bounds }) => holdsOn(piece, bounds));
    if (cover) {
      cover.covered.push(piece);
      continue;
    }
    const bounds = boundsOn(piece, context, cell, side);
    if (!bounds) continue;
    if (bounds.length === 0)
      throw new TooComplex(`the cells of ${array.name} have no bound, so no overlap can be ruled out`);
    const replaced = kept.filter(({ covered }) => covered.every((other) => holdsOn(other, bounds)));
    kept = kept.filter((entry) => !replaced.includes(entry));
    kept.push({ bounds, covered: [piece, ...replaced.flatMap(({ covered }) => covered)] });
  }
  if (kept.length === 0) return index(side > 0 ? 0 : -1);
  const tightest = kept.map(({ bounds }) =>
    extremum(
      side > 0 ? "max" : "min",
      bounds.map((bound) => index(bound)),
    ),
  );
  if (kept.length === 1) return tightest[0]!;
  const reached = kept.map(({ covered }) =>
    sets.unite(...covered.map(({ constraints, variables }) => sets.setOf(shadow(constraints, variables)))),
  );
  const always = reached.reduce((widest, set, at) => (sets.isSubset(set, reached[widest]!) ? widest : at), 0);
  const counted = tightest.map((bound, at): Expression => {
    if (sets.isSubset(reached[always]!, reached[at]!)) return bound;
    const condition = conditionIn(sets.setOf(context), reached[at]!);
    return condition === TRUE
      ? bound
      : { kind: "conditional", type: INDEX, condition, whenTrue: bound, whenFalse: tightest[always]! };
  });
  return extremum(side > 0 ? "min" : "max", counted);
}

/** Undefined where the piece is empty. */
function boundsOn(piece: Piece, context: readonly Constraint[], cell: string, side: 1 | -1): Affine[] | undefined {
  const others = piece.variables.filter((name) => name !== cell);
  const projected = simplify(shadow(withWholeBounds(piece.constraints, others), others), context);
  return projected?.flatMap(({ kind, expression }) => {
    const coefficient = affine.coefficientOf(expression, cell);
    const rest = affine.addScaled(expression, affine.affine(cell), -coefficient);
    if (coefficient === 0 || affine.mentions(rest, cell)) return [];
    if (kind === "nonnegative" && Math.sign(coefficient) !== side) return [];
    const numerator = affine.times(rest, -Math.sign(coefficient));
    return [(side > 0 ? affine.ceilDiv : affine.floorDiv)(numerator, Math.abs(coefficient))];
  });
}

/** The rows whose pointers the source is sure to read. All other rows that it may use must lie between those. */
function certainRows(array: ScopArray, uses: readonly Use[]): IntegerSet {
  const [row, cell] = cellVariables(array).slice(-2) as [string, string];
  const rowsOf = (chosen: readonly Use[]): IntegerSet =>
    sets.unite(...chosen.map(({ cells, iterators }) => sets.projectOut(cells, [...iterators, cell])));
  const isCertain = ({ access }: Use): boolean =>
    access.readsRow === true ||
    (!access.conditional && (access.exact || !access.subscripts.slice(0, -1).includes(undefined)));
  const certain = sets.coalesce(rowsOf(uses.filter(isCertain)));
  const beyond = (order: Constraint): IntegerSet => {
    const renamed = sets.substituteSet(certain, (name) => (name === row ? "$other" : undefined));
    return sets.projectOut(sets.constrain(renamed, [order]), ["$other"]);
  };
  const between = sets.intersect(beyond(affine.atMost("$other", row)), beyond(affine.atLeast("$other", row)));
  if (!sets.isSubset(rowsOf(uses.filter((use) => !isCertain(use))), between)) {
    throw new TooComplex(`data decide which row pointers of ${array.name} are read, so no overlap can be ruled out`);
  }
  return certain;
}

function piecewise(optima: readonly sets.Optimum[], context: IntegerSet): Expression {
  const [first, ...rest] = optima;
  if (!first) return index(0);
  const whenTrue = index(first.values[0]!);
  if (rest.length === 0) return whenTrue;
  const condition = conditionIn(context, first.domain);
  return { kind: "conditional", type: INDEX, condition, whenTrue, whenFalse: piecewise(rest, context) };
}
