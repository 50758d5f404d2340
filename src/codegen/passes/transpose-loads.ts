/**
 * Where the lanes of a vector are rows and the loop walks along them, each iteration gathers a column. Several
 * iterations together load a square of cells row by row, and transpose it in registers. They still run in their order.
 *
 *     for (c = 0; c < n; c++)                for (c = 0; c < rest; c += 2) {
 *       s += {a[r][c], a[r + 1][c]};    =>     x = a[r][c : 2]; y = a[r + 1][c : 2];
 *                                              s += {x[0], y[0]}; s += {x[1], y[1]};
 *                                            }
 *                                            for (c = rest; c < n; c++) s += {a[r][c], a[r + 1][c]};
 *
 * Only the loads move. The loop makes each of them in any case, and does not write to their array.
 */
import { changesOf, meets, readsOf } from "../../ir/effects.js";
import {
  affineCellOf,
  alwaysEvaluated,
  constant,
  dependsOn,
  expressionKey,
  index,
  operandsOf,
  rewrite,
  type Element,
  type Expression,
  type Local,
} from "../../ir/expression.js";
import type { Loop, Node } from "../../ir/loop-ast.js";
import { paired } from "../../ir/paired.js";
import { isContiguous } from "../../ir/scop.js";
import { INT } from "../../ir/types.js";
import { expressionsOfProgram } from "../../ir/uses.js";
import { isTransposable, MAX_TRANSPOSED_ACTIONS, SEGMENT_BITS } from "../../machine/transposition.js";
import { addScaled, isConstant, mentions, minus, plus } from "../../polyhedral/affine.js";
import { flatten, localNameFor, mapExpressions, renamed, withValue } from "../../ir/nodes.js";
import type { PassContext } from "./pass.js";
import { revealsConstants } from "./unroll.js";
import { mapLoopsKnowing, mayHavePreheader, restOf } from "./walk.js";

/** The lanes of a gather. */
type Column = readonly Element[];

/** The distinct gathers that the loop always makes from rows that it walks along and leaves unchanged, by their keys. */
function columnsOf(loop: Loop, { shapes, scop }: PassContext): Map<string, Column> {
  const changes = changesOf(loop.body);
  const isAlongRow = (node: Expression): node is Element => {
    if (node.kind !== "element") return false;
    const last = node.subscripts.at(-1);
    return (
      last?.kind === "index" &&
      !mentions(minus(last.value, loop.counter), loop.counter) &&
      !node.subscripts.slice(0, -1).some((subscript) => dependsOn(subscript, loop.counter)) &&
      !meets(readsOf(node), changes) &&
      (shapes.has(node.array) || scop.arrays.some((known) => known.name === node.array && isContiguous(known)))
    );
  };
  return new Map(
    expressionsOfProgram(loop.body)
      .flatMap(alwaysEvaluated)
      .flatMap((node) => {
        const cells = operandsOf(node);
        const isColumn = node.kind === "vector" && isTransposable(node.type, cells.length) && cells.every(isAlongRow);
        return isColumn ? [[expressionKey(node), cells] as const] : [];
      }),
  );
}

/**
 * The columns of a square, from its rows. Processors shuffle cheaply within segments of 128 bits, and with whole
 * segments. So rounds of interleaving transpose the small squares, and rounds of deinterleaving put those in place.
 */
function transposed(rows: readonly Local[], hold: (value: Expression) => Local): readonly Local[] {
  const { type } = rows[0]!;
  const [count, width] = [rows.length, SEGMENT_BITS / type.bits];
  const segments = count / width;
  const shuffled = (a: Local, b: Local, source: (segment: number, offset: number) => number): Local =>
    hold(
      paired("shuffle", type, a, b, ...rows.map((_, at) => constant(source(Math.floor(at / width), at % width), INT))),
    );
  let vectors = rows;
  const round = (make: (group: number, member: number) => Local): void => {
    vectors = rows.map((_, at) => make(Math.floor(at / width), at % width));
  };
  const vectorAt = (group: number, member: number): Local => vectors[group * width + member]!;
  for (let done = 1; done < width; done *= 2) {
    round((group, member) => {
      const [first, half] = [member >> 1, ((member & 1) * width) / 2];
      const source = (segment: number, offset: number): number =>
        (offset & 1) * count + segment * width + half + (offset >> 1);
      return shuffled(vectorAt(group, first), vectorAt(group, first + width / 2), source);
    });
  }
  for (let done = 1; done < segments; done *= 2) {
    round((group, member) => {
      const [first, parity] = [(2 * group) % segments, Math.floor((2 * group) / segments)];
      const source = (segment: number, offset: number): number => (2 * segment + parity) * width + offset;
      return shuffled(vectorAt(first, member), vectorAt(first + 1, member), source);
    });
  }
  return vectors;
}

/** Rows side by side are more streams than a processor follows by itself, so the next strip's cells are asked for. */
function prefetchesOf(column: Column, stripHeight: number): Node[] {
  const cells = column.map(affineCellOf);
  const [first, second] = cells;
  if (!first || !second || cells.includes(undefined)) return [];
  return column.map((element, lane) => {
    const ahead = cells[lane]!.map((value, at) => addScaled(value, minus(second[at]!, first[at]!), stripHeight));
    return { kind: "prefetch", element: { ...element, subscripts: ahead.map((value) => index(value)) } };
  });
}

/** The loop must run at least once. */
function inSquares(loop: Loop, context: PassContext): Node[] {
  const { counter, lower, upper } = loop;
  const actions = flatten(loop.body);
  const isStraight = actions.every(({ kind }) => kind === "assign" || kind === "declare");
  if (!isStraight || actions.length > MAX_TRANSPOSED_ACTIONS || loop.tile || !mayHavePreheader(loop)) return [loop];
  const columns = columnsOf(loop, context);
  const [side, other] = new Set([...columns.values()].map(({ length }) => length));
  if (!side || other || revealsConstants(loop)) return [loop];
  const { rest, before } = restOf(loop, side, context);
  const isAt = (bound: Expression, offset: number): boolean => {
    const distance = bound.kind === "index" ? minus(rest, bound.value) : undefined;
    return distance !== undefined && isConstant(distance) && distance.constant === offset;
  };
  if (isAt(lower, 0)) return [loop];
  context.notes.add("rows are loaded as vectors, and transposed");

  const loads: Node[] = [];
  const squares = new Map<string, readonly Local[]>();
  for (const [key, column] of columns) {
    const hold = (value: Expression): Local => {
      const local: Local = { kind: "local", type: value.type, name: localNameFor(column[0]!, "square", context.fresh) };
      loads.push({ kind: "declare", local, value });
      return local;
    };
    const stacked = [...columns.values()].filter(([cell]) => cell!.array === column[0]!.array);
    loads.push(...prefetchesOf(column, stacked.length * side));
    const rows = column.map((cell) => hold({ ...cell, type: { ...cell.type, lanes: side } }));
    squares.set(key, transposed(rows, hold));
  }
  const copies = Array.from({ length: side }, (_, copy) => {
    const loaded = (node: Expression): Expression | undefined =>
      node.kind === "vector" ? squares.get(expressionKey(node))?.[copy] : undefined;
    const own = (root: Expression): Expression => withValue(rewrite(root, loaded), counter, plus(counter, copy));
    return renamed(mapExpressions(loop.body, own), context.fresh);
  });
  return [
    ...before,
    { ...loop, upper: index(plus(rest, -1)), step: side, body: [...loads, ...copies.flat()] },
    ...(isAt(upper, 1) ? [] : [{ ...loop, lower: index(rest) }]),
  ];
}

export function transposeLoads(nodes: readonly Node[], context: PassContext): readonly Node[] {
  return context.isOnDevice ? nodes : mapLoopsKnowing(nodes, context, (loop) => inSquares(loop, context));
}
