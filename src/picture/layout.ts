/**
 * Where the points of a picture lie on the page. Two axes span a grid, with `y` running down like the rows of a
 * matrix. Inside a cell, statements lie one below the other, and the remaining axes run along the diagonal.
 */
import type { Picture } from "./picture.js";

export const SIDE = 400;
export const MARGIN = 34;

export interface Projection {
  readonly space: "source" | "scheduled";
  /** Indices of axes. One that doesn't exist gives a single row or column. */
  readonly x: number;
  readonly y: number;
}

export interface Scale {
  readonly values: readonly number[];
  readonly cell: number;
  readonly start: (value: number) => number;
}

export interface Layout {
  readonly columns: Scale;
  readonly rows: Scale;
  /** The part of its cell that each point has. */
  readonly boxes: readonly {
    readonly x: number;
    readonly y: number;
    readonly width: number;
    readonly height: number;
  }[];
}

/** The two outermost loops, or the only one from left to right. */
export function defaultProjection({ axes }: Picture, space: Projection["space"]): Projection {
  return axes[space].length > 1 ? { space, y: 0, x: 1 } : { space, y: 1, x: 0 };
}

function distinct(values: readonly number[]): number[] {
  return [...new Set(values)].sort((a, b) => a - b);
}

function scaleOf(coordinates: readonly number[]): Scale {
  const values = distinct(coordinates);
  const unit = Math.min(...values.slice(1).map((value, at) => value - values[at]!));
  const places = values.length > 1 ? (values.at(-1)! - values[0]!) / unit + 1 : 1;
  const cell = SIDE / Math.max(places, 3);
  return { values, cell, start: (value) => MARGIN + (values.length > 1 ? ((value - values[0]!) / unit) * cell : 0) };
}

export function layoutOf({ points }: Picture, { space, x, y }: Projection): Layout {
  const [columns, rows] = [x, y].map((axis) => scaleOf(points.map((point) => point[space][axis] ?? 0))) as [
    Scale,
    Scale,
  ];
  const hidden = points.map((point) => point[space].filter((_, axis) => axis !== x && axis !== y));
  const inOrder = hidden.toSorted((a, b) => a.map((value, at) => value - b[at]!).find((gap) => gap !== 0) ?? 0);
  const layers = new Map([...new Set(inOrder.map(String))].map((key, at) => [key, at]));
  const sharing = new Map<string, number[]>();
  for (const point of points) {
    const key = String(point[space]);
    sharing.set(key, distinct([...(sharing.get(key) ?? []), point.statement]));
  }
  const boxes = points.map((point, at) => {
    const statements = sharing.get(String(point[space]))!;
    const layer = layers.get(String(hidden[at]))!;
    const [left, top] = [columns.start(point[space][x] ?? 0), rows.start(point[space][y] ?? 0)];
    // A gap keeps the diagonals of neighbouring cells apart.
    const parts = layers.size > 1 ? layers.size + 1 : 1;
    const [width, band] = [columns.cell / parts, rows.cell / parts];
    const height = band / statements.length;
    const shift = layers.size > 1 ? layer + 0.5 : 0;
    return {
      x: left + shift * width,
      y: top + shift * band + statements.indexOf(point.statement) * height,
      width,
      height,
    };
  });
  return { columns, rows, boxes };
}
