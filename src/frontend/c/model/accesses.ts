/** The cells that one use touches, dimension by dimension, exactly or by a superset. */
import { index, type Expression } from "../../../ir/expression.js";
import { cellVariable, type Access } from "../../../ir/scop.js";
import { atLeast, atMost, equal, lessThan, type Affine, type Constraint } from "../../../polyhedral/affine.js";
import { intersect, setOf, unite, UNIVERSE, type IntegerSet } from "../../../polyhedral/set.js";
import type { Draft } from "./draft.js";
import { envelopeOf, type Envelope } from "./envelopes.js";
import { boundsWithin, slacksAt } from "./facts.js";
import { expressionOfForm, type Form, type Piece } from "./forms.js";
import { linearize } from "./parameters.js";
import { asAffine, polynomial } from "./polynomial.js";
import type { Use } from "./uses.js";

/** One subscript of one use. */
export interface Coordinate {
  /** Over the dimension's cell variable, the iterators and the parameters. */
  readonly cells: IntegerSet;
  /** The affine pieces, where the subscript is known exactly. */
  readonly pieces?: readonly { readonly when: readonly Constraint[]; readonly value: Affine }[];
  readonly bounded: boolean;
  /** For the statement's body; absent where the source's expression stays. */
  readonly expression?: Expression;
}

export function exactCoordinate(dimension: number, pieces: NonNullable<Coordinate["pieces"]>): Coordinate {
  const cells = unite(...pieces.map(({ when, value }) => setOf([...when, equal(cellVariable(dimension), value)])));
  const form = pieces.map(({ when, value }) => ({ when, value: polynomial(value) }));
  return { cells, pieces, bounded: true, expression: expressionOfForm(form, (value) => index(asAffine(value)!)) };
}

/** The coordinate for the use's subscript at `position`. An extent bounds what nothing else does. */
export function coordinateOf(
  draft: Draft,
  use: Use,
  position: number,
  dimension: number,
  extent: Affine | undefined,
): Coordinate {
  const form = use.forms[position];
  const pieces = form?.map(({ when, value }) => ({ when, value: linearize(draft, value) }));
  if (pieces?.every((piece): piece is { when: Form[number]["when"]; value: Affine } => piece.value !== undefined)) {
    return exactCoordinate(dimension, pieces);
  }
  const cell = cellVariable(dimension);
  const expression = form && expressionOfForm(form);
  if (extent) return { cells: setOf([atLeast(cell, 0), lessThan(cell, extent)]), bounded: true, expression };
  const between = ([low, high]: Envelope): IntegerSet =>
    setOf([atLeast(cell, linearize(draft, low)!), atMost(cell, linearize(draft, high)!)]);
  const ofPiece = (piece: Piece): Envelope =>
    boundsWithin(draft, use.domain, piece, slacksAt(draft, use.facts, use.domain)).bounds;
  const cells =
    (form && draft.tentatively(() => unite(...form.map(ofPiece).map(between)))) ??
    draft.tentatively(() => between(envelopeOf(draft, use.element.subscripts[position]!, use)));
  return { cells: cells ?? UNIVERSE, bounded: cells !== undefined, expression };
}

/** Whether the source reads the pointers of exactly these rows, whatever the data. */
export function readsItsRow(use: Use, row: readonly Coordinate[]): boolean {
  return (use.certain || use.readsRow) && row.every(({ pieces }) => pieces !== undefined);
}

export function accessOf(
  use: Use,
  id: string,
  array: string,
  isWrite: boolean,
  coordinates: readonly Coordinate[],
): Access {
  const exact = coordinates.every(({ pieces }) => pieces !== undefined);
  return {
    id,
    array,
    kind: !isWrite ? "read" : exact && !use.conditional ? "must-write" : "may-write",
    cells: intersect(use.when, ...coordinates.map(({ cells }) => cells)),
    exact,
    subscripts: coordinates.map(({ pieces }) => (pieces?.length === 1 ? pieces[0]!.value : undefined)),
    conditional: use.conditional,
    ...(use.conditional &&
      use.memory.root.kind === "rows" &&
      readsItsRow(use, coordinates.slice(0, -1)) && { readsRow: true }),
    span: use.span,
  };
}
