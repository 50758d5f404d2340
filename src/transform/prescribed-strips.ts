/**
 * The loops inside a tile where the user gives register tile sizes or a vector width. Each loop with a count is
 * strip-mined, and the points of the strips go innermost, where they are written out for each full strip.
 *
 *     for i, j  S(i, j)      →     for i by 2, j by 2  { S(i, j); S(i, j + 1); S(i + 1, j); S(i + 1, j + 1) }
 */
import { LARGEST_COUNT } from "../ir/directive.js";
import { bandOf, type Member } from "../ir/schedule-tree.js";
import { widestBytes } from "./accumulation.js";
import { casesOf, fullTilesOf, type Strip } from "./isolate.js";
import { listed, tileOf } from "./members.js";
import { parallelize } from "./parallelize.js";
import { hasBand, outerMembers, siteInside, type Nest, type Rewrite, type Site } from "./site.js";

/** Sizes for the loops of a nest, outermost first. */
export interface Sizes {
  readonly listed: readonly number[];
  readonly others: number;
}

export interface Strips {
  readonly copies?: Sizes;
  readonly vectorWidth?: number;
}

/** A loop that would make too many copies of a statement stays rolled. */
function countsOf({ copies }: Strips, nest: Nest, inner: Member, site: Site): Map<Member, number> {
  const counts = new Map<Member, number>();
  let total = 1;
  for (const [at, member] of nest.members.entries()) {
    const count = copies?.listed[at] ?? (member === inner ? 1 : (copies?.others ?? 1));
    const isFree = site.setting.order.allows(site.open, member);
    counts.set(member, isFree && total * count <= LARGEST_COUNT ? count : 1);
    total *= counts.get(member)!;
  }
  return counts;
}

/** With `sharesFirst`, the first loop runs on threads. */
export function prescribedStrips(
  given: Strips,
  inner: Member,
  sharesFirst: boolean,
  nest: Nest,
  site: Site,
  isDraft: boolean,
): Rewrite | undefined {
  const { order, statements, vectorBytes, nameOf } = site.setting;
  if (hasBand(nest.body)) return undefined;
  const outer = nest.members.filter((member) => member !== inner);
  const counts = countsOf(given, nest, inner, site);
  const isIndependent = vectorBytes !== undefined && order.isParallel(outer.reduce(order.inside, site.open), inner);
  const width = isIndependent && order.allows(site.open, inner) ? given.vectorWidth : undefined;
  if (width) counts.set(inner, width);

  const loops: Member[] = [];
  const strips: Strip[] = [];
  const notes: string[] = [];
  let current = site;
  for (const point of [...outer, inner]) {
    if (!order.allows(current.open, point)) return undefined;
    const count = counts.get(point)!;
    let loop = count > 1 ? tileOf(point, count, "strip", outerMembers(current)) : point;
    if (count > 1) strips.push({ point, strip: loop });
    if (sharesFirst && loops.length === 0) {
      const shared = parallelize(loop, point, nest, current);
      if (!shared) return undefined;
      loop = shared.member;
      notes.push(...shared.notes);
    } else if (point === inner && count === 1 && vectorBytes && order.isParallel(current.open, point)) {
      loop = { ...loop, mark: { kind: "simd" } };
    }
    loops.push(loop);
    current = siteInside(current, loop);
  }
  if (strips.length === 0) return undefined;

  const bytes = widestBytes(nest.statements.map((id) => statements.get(id)!));
  const lanes = width && bytes ? Math.min(width, vectorBytes! / bytes) : 1;
  const marked = strips.map(({ point, strip }): Member => {
    const count = strip.tile!;
    return {
      ...point,
      mark: point === inner && lanes > 1 ? { kind: "vector", count, lanes } : { kind: "unroll", count },
    };
  });
  const cases = casesOf(fullTilesOf(nest, strips, current, loops.at(-1)!.counter, isDraft), marked, nest.body, site);
  if (cases.length === 0) return undefined;
  const otherwise = bandOf(
    strips.map(({ point }) => point),
    nest.body,
  );
  const unrolled = strips.filter(({ point }) => point !== inner || !width);
  if (unrolled.length > 0) {
    const shape = unrolled.map(({ strip }) => strip.tile).join(" x ");
    notes.push(`${shape} iterations of ${listed(unrolled.map(({ point }) => nameOf(point)))} run together`);
  }
  if (width) notes.push(`loop ${nameOf(inner)} runs in ${lanes > 1 ? "vector " : ""}strips of ${width}`);
  return { tree: bandOf(loops, { kind: "choice", cases, otherwise }), notes };
}
