/**
 * Runs of products: each reads the neighbours of the cells that the one before it reads. `a[i] * b[j]` and
 * `a[i + 1] * b[j - 1]` are a run of two, in which `a` goes forwards and `b` backwards. A loop is one long run if each
 * iteration goes on where the last one stopped, whether it has one product or was unrolled by hand.
 */
import { expressionKey, rewrite, type Element, type Expression } from "../../../ir/expression.js";
import { addScaled, affine, coefficientOf, mentions, plus } from "../../../polyhedral/affine.js";
import { isLoad, loadsOf, type Product } from "./products.js";

export interface Run {
  readonly first: Product;
  readonly length: number;
  /** For each factor and each of its loads, the step to the next product's cell: 1, -1 or 0. */
  readonly directions: readonly (readonly number[])[];
}

export function moved(load: Element, cells: number): Element {
  const last = load.subscripts.at(-1)!;
  return last.kind === "index"
    ? { ...load, subscripts: load.subscripts.with(-1, { ...last, value: plus(last.value, cells) }) }
    : load;
}

/** `change` also gets the number of the load, as `loadsOf` counts. */
function mapLoads(factor: Expression, change: (load: Element, at: number) => Expression): Expression {
  let at = 0;
  return rewrite(factor, (node) => (isLoad(node) ? change(node, at++) : undefined));
}

export function mapFactors(product: Product, change: (factor: Expression, side: number) => Expression): Product {
  return { ...product, factors: [change(product.factors[0], 0), change(product.factors[1], 1)] };
}

/** The position may lie past the run's end, in later iterations. */
export function productAt({ first, directions }: Run, position: number): Product {
  return mapFactors(first, (factor, side) =>
    mapLoads(factor, (load, at) => moved(load, directions[side]![at]! * position)),
  );
}

export function partOf(run: Run, position: number, length: number): Run {
  return { ...run, first: productAt(run, position), length };
}

/** The same products from the last to the first. */
export function reversed(run: Run): Run {
  return {
    ...partOf(run, run.length - 1, run.length),
    directions: run.directions.map((steps) => steps.map((step) => 0 - step)),
  };
}

/** The cells by which the load moves when the counter grows by one; NaN where it leaves its row or moves unevenly. */
export function strideOf({ subscripts }: Element, counter: string): number {
  const strides = subscripts.map((subscript) => {
    if (subscript.kind !== "index") return NaN;
    const stride = coefficientOf(subscript.value, counter);
    return mentions(addScaled(subscript.value, affine(counter), -stride), counter) ? NaN : stride;
  });
  return strides.slice(0, -1).every((stride) => stride === 0) ? strides.at(-1)! : NaN;
}

export function stridesOf({ factors }: Product, counter: string): number[][] {
  return factors.map((factor) => loadsOf(factor).map((load) => strideOf(load, counter)));
}

function offsetOf({ subscripts }: Element): number {
  const last = subscripts.at(-1)!;
  return last.kind === "index" ? last.value.constant : 0;
}

/** Both factors move, and no load by more than a cell. */
function areDirections(steps: readonly (readonly number[])[]): boolean {
  return steps.every((own) => own.every((step) => Math.abs(step) <= 1) && own.some((step) => step !== 0));
}

interface Entry {
  readonly product: Product;
  /** Equal for products that differ only in the constants of their last subscripts. */
  readonly shape: string;
  readonly offsets: readonly (readonly number[])[];
}

function entryOf(given: Product): Entry {
  const [a, b] = given.factors
    .map((factor) => ({
      factor,
      shape: expressionKey(mapLoads(factor, (load) => moved(load, -offsetOf(load)))),
      offsets: loadsOf(factor).map(offsetOf),
    }))
    .sort((x, y) => (x.shape === y.shape ? x.offsets[0]! - y.offsets[0]! : x.shape < y.shape ? -1 : 1));
  return {
    product: { sign: given.sign, factors: [a!.factor, b!.factor] },
    shape: `${given.sign} ${a!.shape} ${b!.shape}`,
    offsets: [a!.offsets, b!.offsets],
  };
}

/** Puts each product in one run, whatever their order. A product without neighbours is a run of one. */
export function runsOf(products: readonly Product[]): Run[] {
  const open = products.map(entryOf).sort((a, b) => a.offsets[0]![0]! - b.offsets[0]![0]!);
  const runs: Run[] = [];
  for (let first = open.shift(); first; first = open.shift()) {
    let [last, length] = [first, 1];
    let directions: number[][] | undefined;
    const stepsTo = ({ offsets }: Entry): number[][] =>
      offsets.map((own, side) => own.map((offset, at) => offset - last.offsets[side]![at]!));
    const follows = (entry: Entry): boolean =>
      entry.shape === last.shape &&
      (directions ? stepsTo(entry).join() === directions.join() : areDirections(stepsTo(entry)));
    for (let at = open.findIndex(follows); at >= 0; at = open.findIndex(follows), length++) {
      directions = stepsTo(open[at]!);
      last = open.splice(at, 1)[0]!;
    }
    runs.push({ first: first.product, length, directions: directions ?? first.offsets.map((own) => own.map(() => 0)) });
  }
  return runs;
}

function continued(run: Run, counter: string): Run[] | undefined {
  const strides = stridesOf(run.first, counter);
  const goesOn = ({ directions, length }: Run): boolean =>
    length > 1 && directions.every((steps, side) => steps.every((step, at) => step * length === strides[side]![at]));
  const whole = [run, reversed(run)].find(goesOn);
  if (whole) return [whole];
  if (!areDirections(strides)) return undefined;
  return Array.from({ length: run.length }, (_, at) => ({ first: productAt(run, at), length: 1, directions: strides }));
}

/** The products of one iteration as runs that the next iteration continues, if they all are such. */
export function runsAlong(products: readonly Product[], counter: string): Run[] | undefined {
  const runs = runsOf(products).map((run) => continued(run, counter));
  return runs.every((found) => found !== undefined) ? runs.flat() : undefined;
}
