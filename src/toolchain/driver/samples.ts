/** Chooses the integer inputs of a function: small ones around the tile edges, and large ones for the timing. */
import { nodesOf } from "../../ir/expression.js";
import type { Scop } from "../../ir/scop.js";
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

/** Beside the tile edges: empty and tiny loops, and the edges of vectors and register tiles. */
const BASIC_EDGES = [0, 1, 2, 3, 7, 8, 9, 16, 17, 33];
const COMPANIONS = [13, 5, 35, 2, 19];
const TIMING_SIZES = [3, 10, 20, 30, 50, 100, 200, 300, 500, 700, 1000, 1500, 2000, 3000, 1e4, 1e5, 1e6, 4e6];
const EDGE_LIMITS = { work: 5e7, cells: 2e6 };
const TIMING_LIMITS = { work: 1.1e9, cells: 1.3e7 };
const MAX_SPARE_CELLS = 2 ** 22;
const BUDGET = 5_000_000;

function rolesIn(scop: Scop): (parameter: string) => Role {
  const bounds = new Set(scop.statements.flatMap((statement) => variablesOfSet(statement.domain)));
  const strides = new Set<string>();
  for (const { extents, layout } of scop.arrays) {
    for (const extent of extents) if (extent) variablesOf(extent, strides);
    for (const node of (layout.kind === "flat" ? layout.strides : []).flatMap((stride) => nodesOf(stride))) {
      if (node.kind === "index") variablesOf(node.value, strides);
    }
  }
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

interface Wish {
  /** The value of the nth bound. */
  readonly bound: (nth: number) => number;
  readonly variation: number;
  readonly given?: Readonly<Record<string, number>>;
}

/** Strides start at the greatest bound, and grow until the rows fit. */
function realize(
  { subject, integers, dataAsIndex }: Inputs,
  { bound, variation, given = {} }: Wish,
): Sample | undefined {
  const givenFor = (names: readonly string[]): number | undefined =>
    names.filter((name) => Object.hasOwn(given, name)).map((name) => given[name])[0];
  const bounds = new Map(
    integers
      .filter(({ role }) => role === "bound")
      .map(({ path, names }, nth) => [path, givenFor(names) ?? bound(nth)]),
  );
  const largest = bounds.size > 0 ? Math.max(...bounds.values()) : bound(0);
  for (const stride of [largest + (variation % 3), 2 * largest + 3, 4 * largest + 64]) {
    const chosen = { stride, bound: NaN, other: [2, 1, 3, 0][variation % 4]! };
    const sizes = new Map(
      integers.map(({ path, role, names }) => [path, bounds.get(path) ?? givenFor(names) ?? chosen[role]]),
    );
    if (integers.some(({ path, greatest }) => sizes.get(path)! > greatest)) return undefined;
    const footprint = attempt(BUDGET, () => footprintAt(subject, sizes));
    const indexLimit = dataAsIndex ? Math.max(1, Math.min(...bounds.values(), largest)) : 0;
    if (footprint) return { sizes, footprint, mixedSigns: variation % 2 === 1, indexLimit };
    if (!integers.some(({ role }) => role === "stride")) break;
  }
  return undefined;
}

function isWithin({ footprint }: Sample, limits: typeof EDGE_LIMITS): boolean {
  return footprint.work <= limits.work && footprint.cells <= limits.cells;
}

/** Each edge is taken by all bounds at once, and by each bound in turn beside unequal small ones. */
export function edgeSamples(inputs: Inputs): Sample[] {
  const edges = new Set([...BASIC_EDGES, ...inputs.subject.tileSizes.flatMap((size) => [size - 1, size, size + 1])]);
  const boundCount = inputs.integers.filter(({ role }) => role === "bound").length;
  const samples = new Map<string, Sample>();
  let variation = 0;
  for (const [position, edge] of [...edges].sort((a, b) => a - b).entries()) {
    for (let chosen = -1; chosen < (boundCount > 1 ? boundCount : 0); chosen++) {
      const bound = (nth: number): number =>
        chosen < 0 || nth === chosen ? edge : COMPANIONS[(position + nth) % COMPANIONS.length]!;
      const sample = realize(inputs, { bound, variation: variation++ });
      if (sample && (boundCount === 0 || isWithin(sample, EDGE_LIMITS))) {
        samples.set(`${[...sample.sizes.values()].join()} ${sample.mixedSigns}`, sample);
      }
    }
  }
  return [...samples.values()];
}

/** The given sizes, and for the other bounds the most work that stays affordable. Lower bounds stay at 1. */
export function timingSample(inputs: Inputs, given: Readonly<Record<string, number>>): Sample | undefined {
  const at = (size: number, lower: ReadonlySet<number>, fixed: typeof given): Sample | undefined =>
    realize(inputs, { bound: (nth) => (lower.has(nth) ? 1 : size), variation: 0, given: fixed });
  const lower = new Set<number>();
  const workWith = (candidates: ReadonlySet<number>): number => at(10, candidates, {})?.footprint.work ?? 0;
  for (const nth of inputs.integers.filter(({ role }) => role === "bound").keys()) {
    if (workWith(new Set([...lower, nth])) > workWith(lower)) lower.add(nth);
  }
  // Bounds without a value take that of the others, as in a square problem.
  const stated = inputs.integers
    .flatMap(({ names, role }) => (role === "bound" ? names : []))
    .filter((name) => Object.hasOwn(given, name));
  const like = stated.length > 0 ? at(Math.max(...stated.map((name) => given[name]!)), lower, given) : undefined;
  if (like && isWithin(like, { work: 10 * TIMING_LIMITS.work, cells: 4 * TIMING_LIMITS.cells })) return like;
  let best: Sample | undefined;
  for (const size of TIMING_SIZES) {
    const sample = at(size, lower, given);
    if (best && sample && !isWithin(sample, TIMING_LIMITS)) break;
    best = sample ?? best;
  }
  return best;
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
