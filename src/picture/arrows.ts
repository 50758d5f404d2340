/**
 * The direct dependences among instances, found by replaying their accesses in the source's order. Where a subscript
 * depends on data, all cells along that dimension count as one.
 */
import type { Scop } from "../ir/scop.js";
import { evaluate } from "../polyhedral/affine.js";
import type { Instance } from "./instances.js";
import type { Arrow } from "./picture.js";

export function arrowsOf(scop: Scop, inOrder: readonly Instance[]): Arrow[] {
  const unknown = new Set(
    scop.statements
      .flatMap(({ accesses }) => accesses)
      .flatMap(({ array, subscripts }) => subscripts.flatMap((value, at) => (value ? [] : [`${array} ${at}`]))),
  );
  const cells = new Map<string, { writer?: number; readers: number[] }>();
  const arrows = new Map<string, Arrow>();
  const add = (from: number | undefined, to: number, kind: Arrow["kind"]): void => {
    if (from !== undefined && from !== to && !arrows.has(`${from} ${to}`))
      arrows.set(`${from} ${to}`, { from, to, kind });
  };
  inOrder.forEach(({ statement, valueOf }, to) => {
    const readsFirst = statement.accesses.toSorted((a, b) => Number(b.kind === "read") - Number(a.kind === "read"));
    for (const { array, subscripts, kind } of readsFirst) {
      const place = subscripts.map((value, at) => (unknown.has(`${array} ${at}`) ? "" : evaluate(value!, valueOf)));
      const key = `${array} ${place.join()}`;
      const { writer, readers } = cells.get(key) ?? { readers: [] };
      if (kind === "read") {
        add(writer, to, "flow");
        cells.set(key, { writer, readers: (readers.push(to), readers) });
        continue;
      }
      for (const reader of readers) add(reader, to, "anti");
      if (readers.length === 0) add(writer, to, "output");
      cells.set(key, { writer: to, readers: [] });
    }
  });
  return [...arrows.values()];
}
