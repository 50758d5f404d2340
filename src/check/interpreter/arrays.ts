/** The arrays of a Scop in memory: their addresses, their contents before the region, and what the output may touch. */
import type { Expression } from "../../ir/expression.js";
import type { ScopArray } from "../../ir/scop.js";
import type { Inputs } from "./expressions.js";
import { Storage, type Rules } from "./memory.js";
import { constantOf, hashOfNumber, hashOfText, inputOf, mix, wrapped } from "./terms.js";

/** Cells of a flat array that share an address are one cell. Other arrays get rows too long to meet. */
export function addressingOf(
  { layout, extents }: ScopArray,
  valueOf: (expression: Expression) => number,
): (subscripts: readonly number[]) => number {
  const isFlat = layout.kind === "flat";
  const offset = isFlat && layout.offset ? valueOf(layout.offset) : 0;
  const strides = isFlat
    ? layout.strides.map(valueOf)
    : extents.map((_, at) => rowLengthOf(extents.length) ** (extents.length - 1 - at));
  return (subscripts) => subscripts.reduce((address, subscript, at) => address + subscript * strides[at]!, offset);
}

export function rowLengthOf(dimensions: number): number {
  return 2 ** Math.floor(52 / dimensions);
}

/**
 * The output may store only where the source does, since other memory may be read-only or another thread's. It may load
 * what lies between the start of an object and the cells that the source touches there. A variable always exists.
 */
function limitsOf(
  { layout, extents: { length: rank } }: ScopArray,
  { cells }: Storage,
  extents: readonly number[],
): Rules {
  if (layout.kind === "scalar" && /^\w+$/.test(layout.place)) return {};
  const length = rowLengthOf(Math.max(1, rank));
  const startOf = (address: number): number => (layout.kind === "rows" ? Math.round(address / length) * length : 0);
  const objects = new Map<number, readonly [number, number]>();
  for (const address of cells.keys()) {
    const start = startOf(address);
    const [first, last] = objects.get(start) ?? [start, address];
    objects.set(start, [Math.min(first, address), Math.max(last, address)]);
  }
  return {
    mayRead: (address, subscripts) => {
      if (extents.length > 0 && extents.every((extent, at) => subscripts[at]! >= 0 && subscripts[at]! < extent))
        return true;
      const object = objects.get(startOf(address));
      return object !== undefined && address >= object[0] && address <= object[1];
    },
    mayWrite: (address) => cells.get(address)?.isWritten === true,
  };
}

/** `inSource` is the same array after the source ran, where this one is for the output. All in `extents` may be loaded. */
export function storageOf(
  array: ScopArray,
  { seed, sizes }: Inputs,
  inSource?: Storage,
  extents: readonly number[] = [],
): Storage {
  if (array.layout.kind === "temporary")
    return new Storage(
      array.name,
      array.isAllocated ? { initial: () => constantOf(array.type.kind === "float" ? 0 : 0n) } : {},
    );
  const identity = hashOfText(array.name);
  // A field such as `p.side` can be a size in a subscript, and data in a test.
  const size = array.layout.kind === "scalar" ? sizes.get(array.layout.place) : undefined;
  return new Storage(array.name, {
    initial: (address) =>
      size === undefined
        ? inputOf(mix(identity, hashOfNumber(address)), array.type, seed)
        : constantOf(wrapped(BigInt(size), array.type)),
    ...(inSource && limitsOf(array, inSource, extents)),
  });
}
