/**
 * The rewrites of several nested loops: interchange, tiling and skewing.
 *
 * The nest need not be perfect. A statement that stands between two of its loops shares the new loops for as long as
 * they are its own, and gets copies of the rest. So `sum = 0` before a tiled `k` runs for one tile at a time.
 *
 *     for i  { A(i); for j  B(i, j) }     →     for i_tile  { for i  A(i);  for j_tile, i, j  B(i, j) }
 */
import { floorDiv, minus, variablesOf, ZERO, type Affine } from "../../polyhedral/affine.js";
import { skewed, tiledNote, tileOf } from "../members.js";
import { isDirectable, Misfit, withMember, type Item, type Loop } from "./loop-tree.js";

export interface Rewrite {
  readonly items: readonly Item[];
  /** For the report; absent where nothing changed. */
  readonly note?: string;
}

/** A new loop, made from the nest's loop at `level`. Its body is yet to be set. */
interface Derived {
  readonly loop: Loop;
  readonly level: number;
}

/** What the nest's loop at `level` holds besides the next one. */
interface Side {
  readonly level: number;
  readonly before: readonly Item[];
  readonly after: readonly Item[];
}

export function depthOf(loop: Loop): number {
  return 1 + Math.max(0, ...loop.body.filter(isDirectable).map(depthOf));
}

/** The loop and those nested in it, `count` in all. */
function nestAt(outermost: Loop, count: number): Loop[] {
  const depth = depthOf(outermost);
  if (depth < count)
    throw new Misfit(`it needs ${count} nested loops, and there ${depth > 1 ? "are" : "is"} only ${depth}`);
  const nest = [outermost];
  while (nest.length < count) {
    const outer = nest.at(-1)!;
    const inner = outer.body.filter(isDirectable).filter((loop) => depthOf(loop) >= count - nest.length);
    if (inner.length > 1) {
      throw new Misfit(
        `it needs ${count} nested loops, and loop ${outer.name} holds ${inner.length} side by side`,
        `fuse those, or distribute loop ${outer.name} with a pragma below this one`,
      );
    }
    nest.push(inner[0]!);
  }
  return nest;
}

/** Without the bounds that depend on other loops of the nest, which mean nothing once the loops have moved. */
function detached(nest: readonly Loop[]): Loop[] {
  const inner = new Set(
    nest.flatMap(({ schedule }) => [...schedule.values()].flatMap((value) => [...variablesOf(value)])),
  );
  return nest.map((loop) => {
    const isOwn = (name: string): boolean => [...loop.schedule.values()].some((value) => variablesOf(value).has(name));
    const kept = (bound: Affine | undefined): Affine | undefined =>
      bound && [...variablesOf(bound)].every((name) => !inner.has(name) || isOwn(name)) ? bound : undefined;
    return { ...loop, first: kept(loop.first), last: kept(loop.last) };
  });
}

function arrange([next, ...rest]: readonly Derived[], sides: readonly Side[], core: readonly Item[]): readonly Item[] {
  const leaving = sides.filter(({ level }) => !next || level < next.level);
  const staying = sides.filter((side) => !leaving.includes(side));
  const inOwnLoops = (items: readonly Item[], level: number): readonly Item[] =>
    rest
      .filter((derived) => items.length > 0 && derived.level <= level)
      .reduceRight((body, { loop }) => [{ ...loop, isAside: true, body }], items);
  return [
    ...leaving.flatMap(({ before, level }) => inOwnLoops(before, level)),
    ...(next ? [{ ...next.loop, body: arrange(rest, staying, core) }] : core),
    ...leaving.toReversed().flatMap(({ after, level }) => inOwnLoops(after, level)),
  ];
}

function rebuilt(nest: readonly Loop[], loops: readonly Derived[]): readonly Item[] {
  const sides = nest.slice(0, -1).map(({ body }, level): Side => {
    const at = body.indexOf(nest[level + 1]!);
    return { level, before: body.slice(0, at), after: body.slice(at + 1) };
  });
  return arrange(loops, sides, nest.at(-1)!.body);
}

export function interchange(outermost: Loop, order: readonly number[]): Rewrite {
  const nest = nestAt(outermost, order.length);
  const free = detached(nest);
  const loops = order.map((level) => ({ loop: free[level]!, level }));
  return { items: rebuilt(nest, loops), note: `the loop order is ${loops.map(({ loop }) => loop.name).join(", ")}` };
}

/** The loop over the loop's tiles or strips, counted from its first iteration. It has no body yet. */
export function stripMined(loop: Loop, size: number, level: "tile" | "strip"): Loop {
  const { first, last } = loop;
  const bounds = { first: first && ZERO, last: last && floorDiv(minus(last, first ?? ZERO), size) };
  const outer: Loop = { ...loop, ...bounds, name: `${loop.name}_${level}`, mark: undefined, body: [] };
  return withMember(outer, tileOf(loop, size, level, [], first));
}

/** Threads share the tiles of a parallel loop, and a vector loop stays inside its tile. */
export function tile(outermost: Loop, sizes: readonly number[]): Rewrite {
  const nest = nestAt(outermost, sizes.length);
  const free = detached(nest);
  const tiles = free.map((loop, level): Derived => {
    const mark = loop.mark === "parallel" ? loop.mark : undefined;
    return { level, loop: { ...stripMined(loop, sizes[level]!, "tile"), mark } };
  });
  const points = free.map((loop, level): Derived => {
    const mark = loop.mark === "simd" ? loop.mark : undefined;
    return { level, loop: { ...loop, last: undefined, mark } };
  });
  const names = nest.map(({ name }) => name);
  return { items: rebuilt(nest, [...tiles, ...points]), note: tiledNote(names, sizes) };
}

export function skew(outermost: Loop, factors: readonly number[]): Rewrite {
  const nest = nestAt(outermost, factors.length + 1);
  const loops = nest.map((loop, level): Derived => {
    const factor = factors[level - 1] ?? 0;
    if (factor === 0) return { loop, level };
    return { level, loop: { ...withMember(loop, skewed(loop, outermost, factor)), first: undefined, last: undefined } };
  });
  const shifts = factors.map((factor, at) => `loop ${nest[at + 1]!.name} is skewed by ${factor} x ${outermost.name}`);
  return { items: rebuilt(nest, loops), note: shifts.join(", ") };
}
