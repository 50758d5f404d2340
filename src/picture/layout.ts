/**
 * Where the points of a picture lie on the page. Two axes span a grid, with `y` running down like the rows of a
 * matrix. Inside a cell, statements lie one below the other. One further axis runs along the cell's diagonal; of several,
 * the last runs across and the others down.
 */
import { groupBy } from "../ir/groups.js";
import type { Picture, Point } from "./picture.js";

const SIDE = 400;
const LARGEST_CELL = 100;
/** Of a cell's longer side to its shorter. */
const LARGEST_RATIO = 2;
export const MARGIN = 38;
const BORDER = 6;
/** No layout is wider or higher. */
export const DRAWING_SIZE = MARGIN + SIDE + BORDER;

export interface Projection {
  readonly space: "source" | "scheduled";
  /** Indices of axes. One that doesn't exist gives a single row or column. */
  readonly x: number;
  readonly y: number;
}

export interface Scale {
  /** Those that the loop takes. */
  readonly values: readonly number[];
  readonly cell: number;
  readonly length: number;
  readonly start: (value: number) => number;
}

export interface Box {
  readonly x: number;
  readonly y: number;
  readonly width: number;
  readonly height: number;
}

export interface Layout {
  readonly width: number;
  readonly height: number;
  readonly columns: Scale;
  readonly rows: Scale;
  /** Whether further axes run inside the cells. */
  readonly isLayered: boolean;
  /** The part of its cell that each point has. */
  readonly boxes: readonly Box[];
}

/** The two outermost loops, or the only one from left to right. */
export function defaultProjection({ axes }: Picture, space: Projection["space"]): Projection {
  return axes[space].length > 1 ? { space, y: 0, x: 1 } : { space, y: 1, x: 0 };
}

function distinct(values: readonly number[]): number[] {
  return [...new Set(values)].sort((a, b) => a - b);
}

function scaleOf(points: readonly Point[], space: Projection["space"], axis: number, largestCell: number): Scale {
  const valuesOf = (some: readonly Point[]): number[] => distinct(some.map((point) => point[space][axis] ?? 0));
  const all = valuesOf(points);
  const unit = Math.min(...all.slice(1).map((value, at) => value - all[at]!));
  const places = (all.at(-1)! - all[0]!) / unit + 1;
  const cell = Math.min(SIDE / places, largestCell);
  return {
    values: valuesOf(points.filter(({ outside }) => !outside?.[space].includes(axis))),
    cell,
    length: cell * places,
    start: (value) => MARGIN + ((value - all[0]!) / unit) * cell,
  };
}

/** Where each list lies among the distinct ones, as a part of a cell. Half a part at each end keeps cells apart. */
function partsOf(lists: readonly (readonly number[])[]): { starts: number[]; size: number } {
  const inOrder = lists.toSorted((a, b) => a.map((value, at) => value - b[at]!).find((gap) => gap !== 0) ?? 0);
  const ranks = new Map([...new Set(inOrder.map(String))].map((key, at) => [key, at]));
  if (ranks.size === 1) return { starts: lists.map(() => 0), size: 1 };
  const size = 1 / (ranks.size + 1);
  return { starts: lists.map((list) => (ranks.get(String(list))! + 0.5) * size), size };
}

export function layoutOf({ points }: Picture, { space, x, y }: Projection): Layout {
  const columns = scaleOf(points, space, x, LARGEST_CELL);
  const rows = scaleOf(points, space, y, Math.min(LARGEST_CELL, LARGEST_RATIO * columns.cell));
  const hidden = points.map((point) => point[space].filter((_, axis) => axis !== x && axis !== y));
  const across = partsOf(hidden.map((values) => values.slice(-1)));
  const down = partsOf(hidden.map((values) => (values.length > 1 ? values.slice(0, -1) : values)));
  const sharing = groupBy(points.keys(), (at) => String(points[at]![space]));
  const isLayered = across.size < 1 || down.size < 1;
  const boxes = points.map((point, at) => {
    const together = sharing.get(String(point[space]))!;
    const height = (rows.cell * down.size) / together.length;
    return {
      x: columns.start(point[space][x] ?? 0) + across.starts[at]! * columns.cell,
      y: rows.start(point[space][y] ?? 0) + down.starts[at]! * rows.cell + together.indexOf(at) * height,
      width: columns.cell * across.size,
      height,
    };
  });
  const [width, height] = [columns, rows].map(({ length }) => Math.round(MARGIN + length + BORDER)) as [number, number];
  return { width, height, columns, rows, isLayered, boxes };
}
