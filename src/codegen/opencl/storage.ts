/**
 * The user's arrays on a device. Whatever its layout, an array becomes a dense box around the cells that the region
 * touches. The host fills a copy of the box from the user's array, and empties it again, by loops that visit only the
 * cells of the transfer. So padding, other fields of a struct and the rest of a triangle are never read or written.
 */
import { NotForDevice, type Transfer } from "../../ir/device.js";
import { binary, convert, index, type Element, type Expression } from "../../ir/expression.js";
import type { HeapBuffer, Node } from "../../ir/loop-ast.js";
import { bandOf } from "../../ir/schedule-tree.js";
import { cellVariable, type Scop, type ScopArray, type Statement } from "../../ir/scop.js";
import { INDEX, INT, type ScalarType } from "../../ir/types.js";
import { affine, isConstant, minus, plus, times, type Affine } from "../../polyhedral/affine.js";
import { TooComplex } from "../../polyhedral/budget.js";
import { gist, type IntegerSet } from "../../polyhedral/set.js";
import { lower } from "../lower/generate.js";
import { footprintOf } from "../guard/footprint.js";
import { flatPosition } from "../outline-layout.js";

export const BYTE: ScalarType = { kind: "integer", name: "unsigned char", bits: 8, signed: false };

/** One dimension of a box, over the parameters and the counters of `Storage.bounds`. */
export interface Side {
  readonly first: Affine;
  readonly size: Affine;
}

export interface Storage {
  readonly boxes: ReadonlyMap<string, readonly Side[]>;
  /** Names for the bounds that are not affine. */
  readonly bounds: readonly Node[];
}

/** A buffer in the device's global memory. One that crosses has a copy of the same name on the host. */
export interface DeviceArray extends HeapBuffer {
  readonly isUploaded?: boolean;
  readonly isDownloaded?: boolean;
  /** It starts as zeros. */
  readonly isCleared?: boolean;
}

export const boxName = (array: string): string => `${array}#box`;
export const flagsName = (array: string): string => `${array}_written#box`;

/** A scalar that the region only reads is an argument of the kernels, and has no box. */
export function isByValue({ array, isWritten }: Transfer): boolean {
  return array.layout.kind === "scalar" && !isWritten;
}

function intervalsOf(scop: Scop, array: ScopArray): ReturnType<typeof footprintOf>["box"] {
  const accesses = scop.statements.flatMap((statement) => statement.accesses);
  const inexact = accesses.find((access) => access.array === array.name && !access.exact);
  try {
    // Row pointers are read by the copies alone, so the first dimension needs no more care than the others.
    return footprintOf(scop, { ...array, layout: { kind: "nested", base: "", suffixes: [] } }).box;
  } catch (error) {
    if (!(error instanceof TooComplex) || !inexact) throw error;
    const message = `data decide which cells of ${array.name} are used, so its size on a device is not known`;
    throw new NotForDevice({ code: "unknown-footprint", message, span: inexact.span });
  }
}

export function storageOf(scop: Scop, transfers: readonly Transfer[]): Storage {
  const bounds: Node[] = [];
  const named = (value: Expression, counter: string): Affine => {
    if (value.kind === "index") return value.value;
    bounds.push({ kind: "let", counter, value });
    return affine(counter);
  };
  const boxes = transfers
    .filter((transfer) => !isByValue(transfer))
    .map(({ array }): [string, Side[]] => {
      const intervals = intervalsOf(scop, array);
      const sides = array.extents.map((_, at) => {
        const interval = intervals[at] ?? { first: index(0), last: index(-1) };
        const first = named(interval.first, `@${array.name}_first${at}#box`);
        return { first, size: plus(minus(named(interval.last, `@${array.name}_last${at}#box`), first), 1) };
      });
      return [array.name, sides];
    });
  return { boxes: new Map(boxes), bounds };
}

function product(sizes: readonly Affine[]): Expression {
  const fixed = sizes.filter(isConstant).reduce((all, { constant }) => all * constant, 1);
  const [first, ...others] = sizes.filter((size) => !isConstant(size));
  return others.reduce((all, size) => binary("*", all, index(size)), index(first ? times(first, fixed) : fixed));
}

/** The cell of an array in its box, or with `flagsName` the flag that says that it was written. */
export function inBox({ array, type, subscripts }: Element, storage: Storage, name: string = boxName(array)): Element {
  const sides = storage.boxes.get(array)!;
  const offsets = subscripts.map((subscript, at) => {
    const { first } = sides[at]!;
    if (subscript.kind === "index") return index(minus(subscript.value, first));
    const wide = convert(subscript, INDEX);
    return isConstant(first) && first.constant === 0 ? wide : binary("-", wide, index(first));
  });
  const strides = sides.map((_, at) => product(sides.slice(at + 1).map(({ size }) => size)));
  const position = flatPosition({ strides }, offsets);
  return { kind: "element", type: name === boxName(array) ? type : BYTE, array: name, subscripts: [position] };
}

export function deviceArraysOf(transfer: Transfer, storage: Storage): DeviceArray[] {
  const { name, type } = transfer.array;
  const size = storage.boxes.get(name)!.map((side) => index(side.size));
  const [isUploaded, isDownloaded] = [transfer.upload, transfer.download].map(({ pieces }) => pieces.length > 0);
  const cells = { name: boxName(name), type, size, perThread: false, isUploaded, isDownloaded };
  const flags = { name: flagsName(name), type: BYTE, size, perThread: false, isCleared: true, isDownloaded: true };
  return transfer.isFlagged ? [cells, flags] : [cells];
}

/** Loops that run `visit` once on each cell of the set. */
export function scan(
  scop: Scop,
  { name, type, extents }: ScopArray,
  cells: IntegerSet,
  visit: (cell: Element) => Statement["body"][number],
): readonly Node[] {
  const variables = extents.map((_, at) => cellVariable(at));
  const statement: Statement = {
    id: "copy",
    iterators: variables.map((variable) => ({ name: variable, span: scop.span })),
    domain: gist(cells, scop.context),
    body: [visit({ kind: "element", type, array: name, subscripts: variables.map((variable) => index(variable)) })],
    accesses: [],
    span: scop.span,
  };
  const members = variables.map((variable, at) => ({
    counter: `@at${at}`,
    schedule: new Map([[statement.id, affine(variable)]]),
  }));
  const tree = bandOf(members, { kind: "leaf", statement: statement.id });
  return lower({ ...scop, statements: [statement] }, tree).body;
}

export function uploadOf(scop: Scop, { array, upload }: Transfer, storage: Storage): readonly Node[] {
  return scan(scop, array, upload, (cell) => ({ kind: "assign", target: inBox(cell, storage), value: cell }));
}

export function downloadOf(scop: Scop, { array, download, isFlagged }: Transfer, storage: Storage): readonly Node[] {
  return scan(scop, array, download, (cell) => {
    const copy = { kind: "assign", target: cell, value: inBox(cell, storage) } as const;
    if (!isFlagged) return copy;
    const condition = convert(inBox(cell, storage, flagsName(array.name)), INT, true);
    return { kind: "if", condition, whenTrue: [copy], whenFalse: [] };
  });
}
