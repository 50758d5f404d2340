/** Puts points with different loops around them on common axes. */
import { groupBy } from "../ir/groups.js";

export type Coordinates = readonly { readonly name: string; readonly value: number }[];

export interface OnAxes {
  readonly axes: string[];
  readonly rows: number[][];
  /** For each point, the axes whose loops are not around it. */
  readonly outside: number[][];
}

type Sparse = readonly (number | undefined)[];

/**
 * A place on `axis` for each point outside that loop: just before the iterations that share its other coordinates, or
 * just after them, whichever is true of its time.
 */
function besideLoop(sparse: readonly Sparse[], times: readonly number[], axis: number): (point: number) => number {
  const inside = [...sparse.keys()]
    .filter((at) => sparse[at]![axis] !== undefined)
    .sort((a, b) => times[a]! - times[b]!);
  const least = Math.min(...inside.map((at) => sparse[at]![axis]!));
  const byShape = new Map<string, Map<string, number[]>>();
  return (point) => {
    const own = sparse[point]!;
    const keyOf = (row: Sparse): string => row.filter((_, at) => own[at] !== undefined).join();
    const shape = own.map((value) => value === undefined).join();
    const keyAt = (at: number): string => keyOf(sparse[at]!);
    if (!byShape.has(shape)) byShape.set(shape, groupBy(inside, keyAt));
    const peers = byShape.get(shape)!.get(keyOf(own));
    if (!peers) return least - 1;
    const values = peers.map((at) => sparse[at]![axis]!);
    const isLow = times[point]! < times[peers[0]!]! === values[0]! <= values.at(-1)!;
    return isLow ? Math.min(...values) - 1 : Math.max(...values) + 1;
  };
}

/** The deepest point's loops are the axes. Another's loop joins the one of its name, or else the first that is free. */
export function onAxes(points: readonly Coordinates[], times: readonly number[]): OnAxes {
  const axes = points.reduce((a, b) => (b.length > a.length ? b : a), []).map(({ name }) => name);
  const sparse = points.map((point) => {
    const others = point.filter(({ name }) => !axes.includes(name));
    const named = [...point];
    return axes.map((axis) => {
      const at = named.findIndex(({ name }) => name === axis);
      return (at < 0 ? others.shift() : named.splice(at, 1)[0])?.value;
    });
  });
  const beside = axes.map((_, axis) => besideLoop(sparse, times, axis));
  return {
    axes,
    rows: sparse.map((row, point) => row.map((value, axis) => value ?? beside[axis]!(point))),
    outside: sparse.map((row) => [...row.keys()].filter((axis) => row[axis] === undefined)),
  };
}
