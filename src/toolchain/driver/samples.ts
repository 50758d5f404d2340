/** Chooses the integer inputs of a function: small ones around the tile edges, and large ones for the timing. */
import { nodesOf } from "../../ir/expression.js";
import type { Scop } from "../../ir/scop.js";
import { variablesIn } from "../../ir/uses.js";
import { variablesOf } from "../../polyhedral/affine.js";
import { attempt } from "../../polyhedral/budget.js";
import { variablesOfSet } from "../../polyhedral/set.js";
import { footprintAt, parameterValues, type Footprint, type Sizes } from "./footprint.js";
import type { Slot } from "./harness.js";
import { pathOf } from "./paths.js";
import type { Subject } from "./subject.js";

export interface Sample {
  readonly sizes: Sizes;
  readonly footprint: Footprint;
  /** Whether the data has both signs. */
  readonly mixedSigns: boolean;
  /** Where integer data may serve as subscripts, it stays below this; otherwise 0. */
  readonly indexLimit: number;
}

/** A bound limits a loop, a stride is the length of a row, and the rest are offsets, flags and the like. */
type Role = "bound" | "stride" | "other";

interface Inputs {
  readonly subject: Subject;
  readonly integers: readonly { path: string; role: Role; greatest: number; names: readonly string[] }[];
  readonly dataAsIndex: boolean;
}

/** Beside the tile edges: the edges of vectors and register tiles. */
const BASIC_EDGES = [7, 8, 9, 16, 17, 33];
/** Empty and tiny loops come last: they are the likeliest to break a precondition of the function. */
const TINY_EDGES = [0, 1, 2, 3];
const COMPANIONS = [13, 5, 35, 2, 19];
const TIMING_SIZES = [1, 10, 100, 1e3, 1e4, 1e5, 1e6].flatMap((scale) => [2, 3, 5, 7, 10, 15].map((n) => n * scale));
const EDGE_LIMITS = { work: 5e7, cells: 2e6 };
const TIMING_LIMITS = { work: 1.1e9, cells: 1.3e7 };
const MAX_SPARE_CELLS = 2 ** 22;
const MAX_SUBSETS = 200;
const BUDGET = 5_000_000;

function rolesIn(scop: Scop): (parameter: string) => Role {
  const bounds = new Set(scop.statements.flatMap((statement) => variablesOfSet(statement.domain)));
  const strides = variablesIn(scop.arrays.flatMap(({ layout }) => (layout.kind === "flat" ? layout.strides : [])));
  for (const extent of scop.arrays.flatMap(({ extents }) => extents)) if (extent) variablesOf(extent, strides);
  return (parameter) => (bounds.has(parameter) ? "bound" : strides.has(parameter) ? "stride" : "other");
}

export function classifyInputs(subject: Subject, slots: readonly Slot[]): Inputs {
  const { scops, aliases } = subject;
  const uses = scops.flatMap((scop) => {
    const roleOf = rolesIn(scop);
    return scop.parameters.flatMap(({ name, value }) =>
      nodesOf(value).flatMap((node) =>
        node.kind === "captured" ? [{ name, role: roleOf(name), path: pathOf(node.text, aliases) }] : [],
      ),
    );
  });
  const lone = slots.filter((slot) => slot.kind === "integer");
  const ones = new Map(lone.map(({ path }) => [path, 1]));
  // A parameter that the function computes may come from any of its integers.
  const hasComputed = scops.some(
    ({ parameters }) => parameterValues(parameters, ones, aliases).size < parameters.length,
  );
  const integers = lone.map(({ path, type }) => {
    const own = uses.filter((use) => use.path === path);
    const role = (["bound", "stride"] as const).find((wanted) => own.some((use) => use.role === wanted));
    return {
      path,
      role: role ?? (hasComputed && own.length === 0 ? ("bound" as const) : ("other" as const)),
      greatest: 2 ** (type.bits - Number(type.signed)) - 1,
      names: [...own.map((use) => use.name), /(\w+)\W*$/.exec(path)?.[1] ?? path],
    };
  });
  const isInexact = scops.some((scop) => scop.statements.some(({ accesses }) => accesses.some(({ exact }) => !exact)));
  return { subject, integers, dataAsIndex: hasComputed || isInexact };
}

interface SampleSizes {
  /** The value of the nth bound. */
  readonly bound: (nth: number) => number;
  readonly variation: number;
  readonly given?: Readonly<Record<string, number>>;
}

/** Strides start at the greatest bound, and grow until the rows fit. */
function realize(
  { subject, integers, dataAsIndex }: Inputs,
  { bound, variation, given = {} }: SampleSizes,
): Sample | undefined {
  const givenFor = (names: readonly string[]): number | undefined =>
    names.filter((name) => Object.hasOwn(given, name)).map((name) => given[name])[0];
  const bounds = new Map(
    integers
      .filter(({ role }) => role === "bound")
      .map(({ path, names }, nth) => [path, givenFor(names) ?? bound(nth)]),
  );
  const largest = bounds.size > 0 ? Math.max(...bounds.values()) : bound(0);
  const others = integers.filter(({ role }) => role === "other").map(({ path }) => path);
  const sampleWith = (stride: number, other: (nth: number) => number): Sample | undefined => {
    const sizes = new Map(
      integers.map(({ path, role, names }) => [
        path,
        bounds.get(path) ?? givenFor(names) ?? (role === "stride" ? stride : other(others.indexOf(path))),
      ]),
    );
    if (integers.some(({ path, greatest }) => sizes.get(path)! > greatest)) return undefined;
    const footprint = attempt(BUDGET, () => footprintAt(subject, sizes));
    const indexLimit = dataAsIndex ? Math.max(1, Math.min(...bounds.values(), largest)) : 0;
    return footprint && { sizes, footprint, mixedSigns: variation % 2 === 1, indexLimit };
  };
  // Sections lie apart where one integer is the length of a row and the rest number rows, or where all are offsets.
  const spreads = [
    ...others.map((_, long) => (nth: number) => (nth === long ? largest + 2 : nth)),
    (nth: number) => (2 * nth + 1) * (largest + 2),
  ];
  for (const stride of [largest + (variation % 3), 2 * largest + 3, 4 * largest + 64]) {
    const sample = sampleWith(stride, () => [2, 1, 3, 0][variation % 4]!);
    const spread = sample?.footprint.overlaps ? spreads.map((other) => sampleWith(stride, other)) : [];
    if (sample) return spread.find((own) => own && !own.footprint.overlaps) ?? sample;
    if (!integers.some(({ role }) => role === "stride")) break;
  }
  return undefined;
}

function keyOf({ sizes, mixedSigns }: Sample): string {
  return [...sizes.values(), mixedSigns].join();
}

function isWithin({ footprint }: Sample, limits: typeof EDGE_LIMITS): boolean {
  return footprint.work <= limits.work && footprint.cells <= limits.cells;
}

/** The bounds that give more work when they are small. Several loops may each need one before there is any work. */
function lowerBounds(inputs: Inputs): number[] {
  const bounds = [...inputs.integers.filter(({ role }) => role === "bound").keys()];
  const workWith = (lower: readonly number[]): number =>
    realize(inputs, { bound: (nth) => (lower.includes(nth) ? 1 : 10), variation: 0 })?.footprint.work ?? 0;
  const subsets: number[][] = [[]];
  for (const subset of subsets) {
    if (subsets.length > MAX_SUBSETS) break;
    for (const nth of bounds.slice((subset.at(-1) ?? -1) + 1)) subsets.push([...subset, nth]);
  }
  return bounds.reduce(
    (lower, nth) => (workWith([...lower, nth]) > workWith(lower) ? [...lower, nth] : lower),
    subsets.find((subset) => workWith(subset) > 0) ?? [],
  );
}

/** Each edge is taken by all bounds at once, and by each bound in turn beside unequal small ones. */
export function edgeSamples(inputs: Inputs): Sample[] {
  const edges = new Set([
    ...BASIC_EDGES,
    ...inputs.subject.tileSizes.flatMap((size) => [size - 1, size, size + 1]),
    ...TINY_EDGES,
  ]);
  const boundCount = inputs.integers.filter(({ role }) => role === "bound").length;
  const samples = new Map<string, Sample>();
  const lower = lowerBounds(inputs);
  let variation = 0;
  for (const [position, edge] of [...edges].entries()) {
    for (let chosen = -1; chosen < (boundCount > 1 ? boundCount : 0); chosen++) {
      const bound = (nth: number): number => {
        if (nth !== chosen && lower.includes(nth)) return (position + nth) % 3;
        return chosen < 0 || nth === chosen ? edge : COMPANIONS[(position + nth) % COMPANIONS.length]!;
      };
      const sample = realize(inputs, { bound, variation: variation++ });
      if (sample && (boundCount === 0 || isWithin(sample, EDGE_LIMITS))) {
        samples.set(keyOf(sample), sample);
      }
    }
  }
  return [...samples.values()];
}

/** Candidates for the timing, of growing size, with the given values in each. Lower bounds stay at 1. */
export function timingSamples(inputs: Inputs, given: Readonly<Record<string, number>>): Sample[] {
  const lower = lowerBounds(inputs);
  const at = (size: number): Sample | undefined =>
    realize(inputs, { bound: (nth) => (lower.includes(nth) ? 1 : size), variation: 0, given });
  // Bounds without a value take that of the others, as in a square problem.
  const stated = inputs.integers
    .flatMap(({ names, role }) => (role === "bound" ? names : []))
    .filter((name) => Object.hasOwn(given, name));
  const like = stated.length > 0 ? at(Math.max(...stated.map((name) => given[name]!))) : undefined;
  if (like && isWithin(like, { work: 10 * TIMING_LIMITS.work, cells: 4 * TIMING_LIMITS.cells })) return [like];
  const samples: Sample[] = [];
  for (const size of TIMING_SIZES) {
    const sample = at(size);
    if (samples.length > 0 && sample && !isWithin(sample, TIMING_LIMITS)) break;
    if (sample && sample.footprint.work > 0 && !samples.map(keyOf).includes(keyOf(sample))) samples.push(sample);
  }
  return samples;
}

/** The numbers for the slots. With `roomy`, and where no nest shows a pointer's extent, it gets spare cells. */
export function slotValues(slots: readonly Slot[], { sizes, footprint }: Sample, roomy: boolean): number[] {
  const sides = [...sizes.values()].map((size) => size + 2).sort((a, b) => b - a);
  const [longest = 2, second = longest, third = 1] = sides;
  const widest = Math.max(0, ...[...footprint.ranges.values()].map(([, greatest]) => greatest + 1));
  return slots.map((slot) => {
    if (slot.kind === "integer") return sizes.get(slot.path)!;
    const range = footprint.ranges.get(slot.path);
    if (slot.kind === "first") return Math.min(0, range?.[0] ?? 0);
    const needed = Math.max(0, range ? range[1] + 1 : 0);
    if (range && !roomy) return needed;
    const volume = Math.min(MAX_SPARE_CELLS, longest * Math.max(second, roomy ? longest : 0) * third);
    return Math.max(needed + 2, slot.flat ? Math.max(volume, widest + 2 * longest) : longest);
  });
}
