/**
 * Histograms: integer arrays that are only folded into, at cells that data choose. A private copy starts at the
 * operator's identity, and is merged into the array afterwards. A cell that the copy never changed is not touched.
 */
import { affine, isConstant, times, type Affine } from "../polyhedral/affine.js";
import type { Assign } from "./action.js";
import { binary, convert, index, nodesOf, readsData, type Element, type Expression, type Local } from "./expression.js";
import { accumulatorAt, foldOf, identityOf, merged } from "./folds.js";
import type { Node } from "./loop-ast.js";
import { indexProduct, indexSum } from "./nodes.js";
import type { Bins, ReductionOperator } from "./schedule-tree.js";
import { INDEX } from "./types.js";
import { hullOf, rangeOf } from "./value-range.js";

export const MOST_BINS = 4096;

/** The operator by which the assignment updates a cell that data choose. */
export function binnedBy({ target, value }: Assign): ReductionOperator | undefined {
  if (target.kind !== "element" || target.type.kind !== "integer" || target.type.lanes) return undefined;
  const cell = accumulatorAt(target);
  const reads = nodesOf(value).filter((node) => node.kind === "element" && node.array === target.array);
  const isOnlyFolded = reads.length > 0 && reads.every(cell.is);
  return isOnlyFolded && target.subscripts.some(readsData) ? foldOf(value, cell)?.operator : undefined;
}

/** The values that these subscripts can have by their types and masks, if those are few. */
export function binsByType(subscripts: readonly Expression[]): Bins | undefined {
  const [least, most] = hullOf(...subscripts.flatMap((subscript) => rangeOf(subscript)));
  const isSmall = most - least < MOST_BINS && Number.isSafeInteger(Number(least));
  return isSmall ? { first: affine(Number(least)), size: affine(Number(most - least) + 1) } : undefined;
}

/** Undefined where a size is not a number. */
export function cellsInBins(box: readonly Bins[]): number | undefined {
  const isKnown = box.every(({ size }) => isConstant(size));
  return isKnown ? box.reduce((product, { size }) => product * size.constant, 1) : undefined;
}

export interface PrivateBins {
  /** The cell of a copy that stands for the array's. */
  readonly cellOf: (element: Element, buffer: string) => Element;
  readonly clear: Node;
  readonly merge: Node;
}

/** For copies in these buffers, each with one subscript. `sample` is some cell of the array. */
export function privateBins(
  sample: Element,
  box: readonly Bins[],
  operator: ReductionOperator,
  buffers: readonly string[],
  fresh: (hint: string) => string,
): PrivateBins {
  const { type } = sample;
  const offset = (subscript: Expression, first: Affine): Expression =>
    indexSum(subscript.kind === "index" ? index(subscript.value) : convert(subscript, INDEX), index(times(first, -1)));
  const cellOf = ({ subscripts }: Element, array: string): Element => {
    const position = box.reduce(
      (outer, { first, size }, at) => indexSum(indexProduct(outer, size), offset(subscripts[at]!, first)),
      index(0),
    );
    return { kind: "element", type, array, subscripts: [position] };
  };
  const counters = box.map(() => fresh("bin"));
  const target: Element = { ...sample, subscripts: counters.map((counter) => index(counter)), access: undefined };
  const overBins = (inner: Node[]): Node =>
    box.reduceRight((body, { first, size }, at): Node[] => {
      const upper = indexSum(indexSum(index(first), index(size)), index(-1));
      return [{ kind: "loop", counter: counters[at]!, lower: index(first), upper, step: 1, body }];
    }, inner)[0]!;
  const identity = identityOf(operator, type);
  const parts = buffers.map((): Local => ({ kind: "local", type, name: fresh("part") }));
  const [total] = parts as [Local];
  return {
    cellOf,
    clear: overBins(buffers.map((buffer) => ({ kind: "assign", target: cellOf(target, buffer), value: identity }))),
    merge: overBins([
      ...parts.map((local, at): Node => ({ kind: "declare", local, value: cellOf(target, buffers[at]!) })),
      ...parts.slice(1).map((part) => merged(operator, total, part)),
      {
        kind: "if",
        condition: binary("!=", total, identity),
        whenTrue: [merged(operator, target, total)],
        whenFalse: [],
      },
    ]),
  };
}
