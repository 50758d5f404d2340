/** Reads off the access sets which cells a function's nests touch, once its integer inputs have values. */
import type { Expression } from "../../ir/expression.js";
import { numericValue } from "../../ir/numeric-value.js";
import { arrayNamed, cellVariable, type Parameter, type Scop, type ScopArray } from "../../ir/scop.js";
import { affine, atLeast, atMost, evaluate, type Affine } from "../../polyhedral/affine.js";
import {
  constrain,
  intersect,
  isEmpty,
  maximum,
  minimum,
  substituteSet,
  type IntegerSet,
} from "../../polyhedral/set.js";
import { pathOf, type Aliases } from "./paths.js";
import type { Subject } from "./subject.js";

/** Integer inputs, by path. */
export type Sizes = ReadonlyMap<string, number>;
/** The least and the greatest value. */
export type Range = readonly [number, number];

export interface Footprint {
  /** The subscripts of each pointer, by path, where the access sets bound them. */
  readonly ranges: ReadonlyMap<string, Range>;
  /** Upper estimates of the statement instances and of the cells. */
  readonly work: number;
  readonly cells: number;
  /** Whether two sections of one array overlap, so that a guard would refuse them. */
  readonly overlaps: boolean;
}

/** Parameters that the function computes by itself are left out. */
export function parameterValues(parameters: readonly Parameter[], sizes: Sizes, aliases: Aliases): Map<string, number> {
  const values = new Map<string, number>();
  const captured = (text: string): number => sizes.get(pathOf(text, aliases)) ?? NaN;
  for (const { name, value, typical } of parameters) {
    const found = numericValue(value, (earlier) => values.get(earlier) ?? NaN, captured);
    if (Number.isSafeInteger(found)) values.set(name, found);
    else if (typical !== undefined) values.set(name, typical);
  }
  return values;
}

function rangeIn(set: IntegerSet, name: string): Range {
  return [minimum(set, affine(name)), maximum(set, affine(name))];
}

function widthOf([least, greatest]: Range): number {
  return Number.isFinite(greatest - least) ? Math.max(0, greatest - least + 1) : 1;
}

function join(a: Range | undefined, b: Range): Range {
  return a ? [Math.min(a[0], b[0]), Math.max(a[1], b[1])] : b;
}

function pointerRanges(array: ScopArray, box: readonly Range[], value: (e: Expression) => number): [string, Range][] {
  const { layout } = array;
  if (layout.kind === "nested") return [[layout.base, box[0]!]];
  if (layout.kind === "rows") return box.map((range, depth) => [layout.base + "[0]".repeat(depth), range]);
  if (layout.kind !== "flat") return [];
  const corner = (pick: (...values: number[]) => number): number =>
    layout.strides.reduce(
      (sum, stride, dimension) => sum + pick(...box[dimension]!.map((end) => end * value(stride))),
      layout.offset ? value(layout.offset) : 0,
    );
  return [[layout.base, [corner(Math.min), corner(Math.max)]]];
}

/** The box of subscripts of each array, or nothing where the parameters break an assumption. */
function measureScop(
  scop: Scop,
  known: ReadonlyMap<string, number>,
  largest: number,
): { boxes: Map<string, Range[]>; work: number } | undefined {
  const fixed = (set: IntegerSet): IntegerSet => substituteSet(set, (name) => known.get(name));
  const required = scop.assumptions.flatMap((assumption) => (assumption.kind === "parameters" ? [assumption.set] : []));
  const unknown = scop.parameters.filter(({ name }) => !known.has(name));
  const context = constrain(
    intersect(...[scop.context, ...required].map(fixed)),
    unknown.flatMap(({ name }) => [atLeast(name, 0), atMost(name, largest)]),
  );
  if (isEmpty(context)) return undefined;
  const ranks = new Map(scop.arrays.map((array) => [array.name, array.extents]));
  const boxes = new Map<string, Range[]>();
  let work = 0;
  for (const statement of scop.statements) {
    const domain = intersect(fixed(statement.domain), context);
    if (isEmpty(domain)) continue;
    work += statement.iterators.reduce((product, { name }) => product * widthOf(rangeIn(domain, name)), 1);
    for (const access of statement.accesses) {
      const cells = intersect(fixed(access.cells), domain);
      const box = ranks.get(access.array)!.map((extent, dimension) => {
        const range: Range = access.exact ? rangeIn(cells, cellVariable(dimension)) : [0, largest];
        const limit = extent && !access.exact ? evaluate(extent, (name) => known.get(name) ?? Infinity) - 1 : NaN;
        return join(boxes.get(access.array)?.[dimension], limit < range[1] ? [range[0], limit] : range);
      });
      boxes.set(access.array, box);
    }
  }
  return { boxes, work };
}

function hasOverlap(scop: Scop, boxes: ReadonlyMap<string, readonly Range[]>): boolean {
  return scop.assumptions.some((fact) => {
    if (fact.kind !== "disjoint") return false;
    const [a, b] = fact.arrays.map((name) => ({ layout: arrayNamed(scop, name).layout, range: boxes.get(name)?.[0] }));
    const areSections = a!.layout.kind === "nested" && JSON.stringify(a!.layout) === JSON.stringify(b!.layout);
    return areSections && !!a!.range && !!b!.range && a!.range[0] <= b!.range[1] && b!.range[0] <= a!.range[1];
  });
}

/** Gives nothing where the sizes break an assumption of a nest, or run past an end of an array. */
export function footprintAt({ scops, aliases }: Subject, sizes: Sizes): Footprint | undefined {
  const ranges = new Map<string, Range>();
  let [work, cells, overlaps] = [0, 0, false];
  for (const scop of scops) {
    const known = parameterValues(scop.parameters, sizes, aliases);
    const largest = Math.max(1, ...sizes.values(), ...known.values());
    const measured = measureScop(scop, known, largest);
    if (!measured) return undefined;
    work += measured.work;
    overlaps ||= hasOverlap(scop, measured.boxes);
    const isKnown = known.size === scop.parameters.length;
    const exceeds = (extent: Affine | undefined, range: Range): boolean =>
      extent !== undefined &&
      ((isKnown && range[0] < 0) || range[1] >= evaluate(extent, (name) => known.get(name) ?? NaN));
    const named = (name: string): number => known.get(name) ?? largest;
    const value = (expression: Expression): number => numericValue(expression, named, () => NaN);
    for (const array of scop.arrays) {
      const box = measured.boxes.get(array.name);
      if (!box) continue;
      if (array.layout.kind === "nested" && box.some((range, at) => exceeds(array.extents[at], range)))
        return undefined;
      cells += box.reduce((product, range) => product * widthOf(range), 1);
      for (const [base, range] of pointerRanges(array, box, value)) {
        const path = pathOf(base, aliases);
        if (range.every(Number.isFinite)) ranges.set(path, join(ranges.get(path), range));
      }
    }
  }
  // Long strides make a block far larger than the cells that are touched in it.
  const allocated = [...ranges.values()].reduce((sum, range) => sum + widthOf(range), 0);
  return { ranges, work, cells: Math.max(cells, allocated), overlaps };
}
