/** How an element moves with a loop, and so how its cells get into the lanes of a vector. */
import { dependsOn, expressionKey, nodesOf, type Element, type Expression } from "../ir/expression.js";
import { arrayNamed, isContiguous, type Scop } from "../ir/scop.js";
import { coefficientOf, evaluate, isConstant, mentions } from "../polyhedral/affine.js";
import { rowDistanceOf } from "./footprint.js";
import { stepOf } from "./lanes.js";
import type { InnerLoops } from "./model.js";
import type { Compiler } from "./target.js";
import { isTransposable, MAX_TRANSPOSED_ROWS } from "./transposition.js";

/** Whether the element moves by one cell with the iterator, or not at all. */
export function isUnitStride(scop: Scop, element: Element, iterator: string): boolean {
  const moves = (subscript: Expression): boolean =>
    nodesOf(subscript).some(
      (node) => node.kind === "local" || (node.kind === "index" && mentions(node.value, iterator)),
    );
  const last = element.subscripts.at(-1);
  if (!last || element.subscripts.slice(0, -1).some(moves)) return !last;
  // Borders such as `i == 0 ? n - 1 : i - 1` are split off.
  const isUnit =
    last.kind === "conditional" ||
    Math.abs(last.kind === "index" ? coefficientOf(last.value, iterator) : stepOf(last, iterator, moves)) === 1;
  return !moves(last) || (isUnit && isContiguous(arrayNamed(scop, element.array)));
}

/** As in `x[i * step]`. Compilers make a version of the loop for a step of one, which it often is. */
function hasVariableStep({ subscripts: [only, other] }: Element): boolean {
  const isLinear = (node: Expression): boolean =>
    node.kind === "binary" ? "+-*".includes(node.operator) : /^(index|captured|literal|convert)$/.test(node.kind);
  return only !== undefined && !other && only.kind !== "index" && nodesOf(only).every(isLinear);
}

/** The length of the rows, where each iteration takes the next one whole, as with `z[i][0]` and `z[i][1]`. */
function interleavedRowOf(scop: Scop, { array, subscripts }: Element, iterator: string): number | undefined {
  const [row, known] = [subscripts.at(-2), arrayNamed(scop, array)];
  if (row?.kind !== "index" || coefficientOf(row.value, iterator) !== 1 || !isContiguous(known)) return undefined;
  const distance = rowDistanceOf(known);
  if (distance?.kind !== "index" || subscripts.some((at) => at !== row && dependsOn(at, iterator))) return undefined;
  const length = evaluate(distance.value, (name) => scop.parameters.find((own) => own.name === name)?.typical ?? NaN);
  const columns = scop.statements
    .flatMap(({ accesses }) => accesses)
    .flatMap((access) => (access.array === array && access.subscripts.at(-1)) || [])
    .filter(isConstant);
  return new Set(columns.map(({ constant }) => constant)).size === length ? length : undefined;
}

/** The shuffles for each vector that the C compiler makes of strided cells; undefined where it makes no vectors. */
export function shufflesOf(
  scop: Scop,
  element: Element,
  all: readonly Expression[],
  loops: InnerLoops,
  compiler: Compiler,
): number | undefined {
  const { iterator, copies, isSource } = loops;
  if (isSource && hasVariableStep(element)) return 0;
  const channels = interleavedRowOf(scop, element, iterator!) ?? Infinity;
  if (channels <= compiler.shuffledStride) return Math.log2(channels);
  const last = element.subscripts.at(-1);
  if (last?.kind !== "index" || element.subscripts.slice(0, -1).some((at) => dependsOn(at, iterator))) return undefined;
  const array = arrayNamed(scop, element.array);
  const stride = Math.abs(coefficientOf(last.value, iterator!));
  // In a function of ours, the size of a struct is an argument.
  if (!isContiguous(array)) return isSource && stride === 1 && array.layout.kind !== "rows" ? 1 : undefined;
  if (copies.some((copy) => copy.count === stride && coefficientOf(last.value, copy.iterator) === 1)) return 0;
  // Where the cells leave gaps, compilers may well gather them one by one.
  const group = all.filter((node) => node.kind === "element" && rowOf(node, iterator) === rowOf(element, iterator));
  const isWhole = new Set(group.map(expressionKey)).size >= stride;
  return stride > 1 && stride <= compiler.shuffledStride && isWhole ? Math.log2(stride) : undefined;
}

/** Whether the lanes are rows of the element's array, which the loop walks along and only reads. */
export function transposes(scop: Scop, element: Element, loops: InnerLoops): boolean {
  const { iterator, copies, trips, written } = loops;
  // Beside scattered stores, transposed loads gain too little to count on.
  if (!loops.accumulates || loops.lag > 0) return false;
  const vector = copies.find(({ lanes }) => lanes > 1);
  const last = element.subscripts.at(-1);
  if (!vector || iterator === undefined || last?.kind !== "index" || written.has(element.array)) return false;
  return (
    trips >= vector.lanes &&
    vector.count <= MAX_TRANSPOSED_ROWS &&
    isTransposable(element.type, vector.lanes) &&
    coefficientOf(last.value, iterator) === 1 &&
    isUnitStride(scop, element, iterator) &&
    !isUnitStride(scop, element, vector.iterator)
  );
}

/** Equal for elements that differ only by steps of the iterator. */
export function rowOf({ array, subscripts }: Element, iterator: string | undefined): string {
  const moves = (subscript: Expression): boolean =>
    subscript.kind === "index" && iterator !== undefined && mentions(subscript.value, iterator);
  return `${array} ${subscripts.map((subscript) => (moves(subscript) ? "" : expressionKey(subscript))).join()}`;
}
