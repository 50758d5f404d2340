/**
 * The bound on scratch memory, as a condition on the sizes: a region's buffers take less than 16 MiB a thread plus half
 * the bytes that it touches.
 *
 *     a buffer of 48 x m doubles, and reads of p[j][k] for j < m and k < d
 *     384.0 * m <= 16777088.0 || (m >= 1 && d >= 1 && 384.0 * m <= 4.0 * m * d)
 *
 * A buffer must fit one of the two parts. If it needed both, it would outgrow the caches and cost as much traffic as the
 * nest's own data, so that the original loops are no slower.
 *
 * The condition is for one thread. No thread's own buffers may pass 16 MiB, so it then holds for any number. The bytes
 * touched are those of one box in one array, which is a lower bound however the arrays overlap. Sizes are multiplied as
 * doubles, which do not overflow.
 */
import { writtenArrays } from "../../analysis/dependences.js";
import { touchedBoxes, type TouchedBox } from "../../analysis/touched-boxes.js";
import { allOf, anyOf, conditionOf, FALSE, TRUE } from "../../ir/condition.js";
import { binary, convert, expressionKey, index, type Expression } from "../../ir/expression.js";
import type { HeapBuffer } from "../../ir/loop-ast.js";
import { tablesOf, type Scop } from "../../ir/scop.js";
import { DOUBLE, INDEX } from "../../ir/types.js";
import { variablesIn } from "../../ir/uses.js";
import type { CostModel } from "../../machine/model.js";
import { typicalValues } from "../../machine/sizes.js";
import { atLeast, isConstant, mentions, times, type Constraint } from "../../polyhedral/affine.js";
import { simplify } from "../../polyhedral/convex.js";
import { simpleHull } from "../../polyhedral/set.js";

const SCRATCH_BYTES_A_THREAD: number = 16 * 2 ** 20;
/** The most that a buffer loses to alignment. */
const PADDING = 128;

/** `factor` times `INDEX` values over the parameters. */
interface Product {
  readonly factor: number;
  readonly sizes: readonly Expression[];
}

/** Bytes that the region is sure to touch where the condition holds. */
export interface Touched extends Product {
  readonly condition: Expression;
}

function productOf(factor: number, sizes: readonly Expression[]): Product {
  const valueOf = (size: Expression): number | undefined =>
    size.kind === "index" && isConstant(size.value) ? Math.max(0, size.value.constant) : undefined;
  return {
    factor: sizes.reduce((product, size) => product * (valueOf(size) ?? 1), factor),
    sizes: sizes.filter((size) => valueOf(size) === undefined),
  };
}

/** Adds up the products that have the same sizes. */
function collected(products: readonly Product[]): Product[] {
  const sums = new Map<string, Product>();
  for (const { factor, sizes } of products) {
    const key = sizes.map(expressionKey).join();
    sums.set(key, { factor: factor + (sums.get(key)?.factor ?? 0), sizes });
  }
  return [...sums.values()];
}

function inDouble(value: Expression): Expression {
  const isArithmetic = value.kind === "binary" && ["+", "-", "*"].includes(value.operator);
  return isArithmetic ? binary(value.operator, inDouble(value.left), inDouble(value.right)) : convert(value, DOUBLE);
}

function literal(value: number): Expression {
  return { kind: "literal", type: DOUBLE, text: value.toFixed(1) };
}

function sumOf(products: readonly Product[]): Expression {
  const terms = products
    .filter(({ factor }) => factor > 0)
    .map(({ factor, sizes }) => sizes.reduce((product, size) => binary("*", product, inDouble(size)), literal(factor)));
  return terms.length === 0 ? literal(0) : terms.reduce((a, b) => binary("+", a, b));
}

/** The rows of an array that is only read may be the same memory, so the box must show that they are not. */
function bytesIn({ array, sides, condition }: TouchedBox, scop: Scop): Touched[] {
  const { layout } = array;
  const isRead = !writtenArrays(scop).has(array.name);
  const constraints: Constraint[] = [...condition];
  const tests: Expression[] = [];
  const strides = isRead && layout.kind === "flat" ? [...layout.strides, index(1)] : [];
  strides.slice(1).forEach((inner, at) => {
    const [outer, side] = [strides[at]!, sides[at + 1]];
    if (outer.kind === "index" && inner.kind === "index" && isConstant(inner.value))
      constraints.push(atLeast(outer.value, times(side ?? 1, inner.value.constant)));
    else tests.push(binary(">=", inDouble(outer), inDouble(side ? binary("*", index(side), inner) : inner)));
  });
  const open = simplify(constraints, simpleHull(scop.context));
  const counted = sides.slice(isRead ? tablesOf(array) : 0).map((side) => index(side));
  return open ? [{ ...productOf(array.type.bits / 8, counted), condition: allOf([conditionOf(open), ...tests]) }] : [];
}

/** A band is taken to be this many times longer than wide. */
const BAND_ASPECT = 8;

/** Lower bounds on the bytes that the region touches, without those that another one outgrows. */
export function touchedBytes({ scop, hints, extents }: CostModel): Touched[] {
  const typical = typicalValues(scop, hints);
  const widths = [...extents.values()].flat().flatMap(({ width }) => width ?? []);
  const valueOf = (name: string): number =>
    widths.some((width) => mentions(width, name)) ? Math.ceil(typical(name) / BAND_ASPECT) : typical(name);
  const outgrows = (a: Product, b: Product): boolean =>
    a.sizes.length >= b.sizes.length &&
    (b.sizes.length > 0 || a.sizes.length === 0) &&
    [...variablesIn(b.sizes)].every((name) => variablesIn(a.sizes).has(name));
  return touchedBoxes(scop, valueOf)
    .flatMap((box) => bytesIn(box, scop))
    .sort((a, b) => b.sizes.length - a.sizes.length || b.factor - a.factor)
    .filter((bytes, at, all) => !all.slice(0, at).some((earlier) => outgrows(earlier, bytes)));
}

/** Where the buffers take at most `SCRATCH_BYTES_A_THREAD`, or those that grow take at most half of one of `touched`. */
function whenBelow(buffers: readonly HeapBuffer[], touched: () => readonly Touched[]): Expression {
  const products = buffers.map(({ type, size }) => productOf(type.bits / 8, size));
  const growing = collected(products.filter(({ sizes }) => sizes.length > 0));
  const fixed = products.reduce((sum, { factor, sizes }) => sum + PADDING + (sizes.length > 0 ? 0 : factor), 0);
  const room = SCRATCH_BYTES_A_THREAD - fixed;
  if (growing.length === 0 && room >= 0) return TRUE;
  // A buffer of an empty loop has a negative size, which must not make up for another's.
  const atLeastZero = (size: Expression): Expression =>
    growing.length === 1 && room >= 0
      ? size
      : { kind: "extremum", type: INDEX, operator: "max", operands: [size, index(0)] };
  const needed = sumOf([
    ...growing.map(({ factor, sizes }) => ({ factor, sizes: sizes.map(atLeastZero) })),
    { factor: -room, sizes: [] },
  ]);
  const parameters = variablesIn(growing.flatMap(({ sizes }) => sizes));
  const mayHelp = ({ factor, sizes }: Product): boolean =>
    sizes.length === 0
      ? factor / 2 > Math.abs(room)
      : room < 0 || [...variablesIn(sizes)].some((name) => parameters.has(name));
  const withinHalves = touched()
    .filter(mayHelp)
    .map(({ condition, factor, sizes }) =>
      allOf([condition, binary("<=", needed, sumOf([{ factor: factor / 2, sizes }]))]),
    );
  return anyOf([room < 0 ? FALSE : binary("<=", needed, literal(room)), ...withinHalves]);
}

/** The condition on the parameters under which buffers that are allocated together keep the bound. */
export function whenScratchFits(buffers: readonly HeapBuffer[], model: CostModel): Expression {
  const own = whenBelow(
    buffers.filter(({ perThread }) => perThread),
    () => [],
  );
  const isAllOwn = buffers.every(({ perThread }) => perThread);
  return isAllOwn ? own : allOf([own, whenBelow(buffers, () => touchedBytes(model))]);
}
