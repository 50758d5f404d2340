/** The memory that a box of iterations touches. */
import { convert, index, type Expression } from "../ir/expression.js";
import { groupBy } from "../ir/groups.js";
import {
  arrayNamed,
  isContiguous,
  iteratorNames,
  type Access,
  type Scop,
  type ScopArray,
  type Statement,
} from "../ir/scop.js";
import { INDEX } from "../ir/types.js";
import { coefficientOf, evaluate, mentions, type Affine } from "../polyhedral/affine.js";

/** The accesses of a statement to one array that differ only in constants. */
export interface Stream {
  readonly array: string;
  readonly bytes: number;
  /** For each dimension, the step for each iterator, and how far the constants lie apart. */
  readonly dimensions: readonly { readonly steps: readonly number[]; readonly spread: number }[];
  /** In cells, where that is affine. */
  readonly rowDistance?: Affine;
  readonly isWritten: boolean;
  readonly accesses: readonly string[];
}

export interface Footprint {
  readonly bytes: number;
  /** The number of contiguous runs. Each begins with misses that no prefetcher foresees. */
  readonly runs: number;
}

/** The distance in cells between the array's rows, where they have one. */
export function rowDistanceOf({ layout, extents }: ScopArray): Expression | undefined {
  const distance = layout.kind === "flat" ? layout.strides.at(-2) : undefined;
  const length = layout.kind === "nested" && extents.length > 1 ? extents.at(-1) : undefined;
  return distance ? convert(distance, INDEX) : length && index(length);
}

/** The streams of the arrays that exist in the source. */
export function streamsOf(scop: Scop, statement: Statement): Stream[] {
  const names = iteratorNames(statement);
  const stepsOf = ({ subscripts }: Access): number[][] =>
    subscripts.map((subscript, dimension) =>
      names.map((name, at) => {
        if (subscript) return Math.abs(coefficientOf(subscript, name));
        // A subscript that isn't affine is taken to follow the loop at its own depth.
        const isAtDepth = names.length - at === subscripts.length - dimension;
        return Number(isAtDepth && !subscripts.some((other) => other && mentions(other, name)));
      }),
    );
  const inMemory = statement.accesses.filter(
    ({ array, subscripts }) => subscripts.length > 0 && arrayNamed(scop, array).layout.kind !== "temporary",
  );
  const groups = groupBy(inMemory, (access) => `${access.array} ${stepsOf(access).join(";")}`);
  return [...groups.values()].map((accesses) => {
    const array = arrayNamed(scop, accesses[0]!.array);
    const spreadOf = (dimension: number): number => {
      const constants = accesses.map(({ subscripts }) => subscripts[dimension]?.constant ?? 0);
      return Math.min(16, Math.max(...constants) - Math.min(...constants));
    };
    const distance = isContiguous(array) ? rowDistanceOf(array) : undefined;
    return {
      array: array.name,
      rowDistance: distance?.kind === "index" ? distance.value : undefined,
      bytes: (array.type.bits / 8) * (isContiguous(array) ? 1 : 2),
      dimensions: stepsOf(accesses[0]!).map((row, dimension) => ({ steps: row, spread: spreadOf(dimension) })),
      isWritten: accesses.some(({ kind }) => kind !== "read"),
      accesses: accesses.map(({ id }) => id),
    };
  });
}

/** `sizes` are the values of the parameters. Short rows that follow each other closely are one run. */
export function footprintOf(
  { bytes, dimensions, rowDistance }: Stream,
  extents: readonly number[],
  lineBytes: number,
  sizes: ReadonlyMap<string, number>,
): Footprint {
  const distance = rowDistance ? evaluate(rowDistance, (name) => sizes.get(name) ?? NaN) : NaN;
  let used = 0;
  let runs = 1;
  let length = 1;
  for (let dimension = dimensions.length - 1; dimension >= 0; dimension--) {
    const { steps, spread } = dimensions[dimension]!;
    const isLast = dimension === dimensions.length - 1;
    let span = 1 + spread;
    for (let at = steps.length - 1; at >= 0; at--) {
      const step = steps[at]!;
      if (step === 0 || used & (1 << at)) continue;
      used |= 1 << at;
      if (step <= Math.max(span, isLast ? lineBytes / bytes : 1)) span += step * (extents[at]! - 1);
      else runs *= extents[at]!;
    }
    if (isLast) length = span;
    else if (dimension === dimensions.length - 2 && distance > 0 && distance * bytes <= lineBytes)
      length += (span - 1) * distance;
    else runs *= span;
  }
  return { bytes: runs * (length * bytes + lineBytes - bytes), runs };
}
