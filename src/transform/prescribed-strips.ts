/**
 * The loops inside a tile where the user gives register tile sizes or a vector width. Each loop with a count is
 * strip-mined, and the points of the strips go innermost, where they are written out for each full strip.
 */
import { bandOf, restrictTo, type Case, type Member } from "../ir/schedule-tree.js";
import { widestBytes } from "./accumulation.js";
import type { Part } from "./innermost.js";
import { coresOf, type Strip } from "./isolate.js";
import { listed, nameOf, tileOf } from "./members.js";
import { hasBand, outerMembers, siteInside, threaded, type Nest, type Site } from "./site.js";
import { MAX_PRESCRIBED_COPIES } from "../plan/wishes.js";

function countsOf(nest: Nest, inner: Member, site: Site): Map<Member, number> {
  const { copies } = site.setting.wishes;
  const counts = new Map<Member, number>();
  let total = 1;
  for (const [at, member] of nest.members.entries()) {
    const count = copies?.listed[at] ?? (member === inner ? 1 : (copies?.others ?? 1));
    const isFree = site.setting.order.allows(site.open, member);
    counts.set(member, isFree && total * count <= MAX_PRESCRIBED_COPIES ? count : 1);
    total *= counts.get(member)!;
  }
  return counts;
}

/** With `sharesFirst`, the first loop runs on threads. */
export function prescribedStrips(
  inner: Member,
  sharesFirst: boolean,
  nest: Nest,
  site: Site,
  isDraft: boolean,
): Part | undefined {
  const { order, wishes, model } = site.setting;
  if (hasBand(nest.body)) return undefined;
  const outer = nest.members.filter((member) => member !== inner);
  const counts = countsOf(nest, inner, site);
  const isIndependent = wishes.vectors && order.isParallel(outer.reduce(order.inside, site.open), inner);
  const width = isIndependent && order.allows(site.open, inner) ? wishes.vectorWidth : undefined;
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
      if (!order.isParallel(current.open, point)) return undefined;
      loop = threaded(loop, nest, current);
      notes.push(`loop ${nameOf(point)} runs on threads`);
    } else if (point === inner && count === 1 && wishes.vectors && order.isParallel(current.open, point)) {
      loop = { ...loop, mark: { kind: "simd" } };
      notes.push(`loop ${nameOf(point)} is a vector loop`);
    }
    loops.push(loop);
    current = siteInside(current, loop);
  }
  if (strips.length === 0) return undefined;

  const bytes = widestBytes(nest.statements.map((id) => model.statements.get(id)!));
  const lanes = width && bytes ? Math.min(width, model.target.vectorBytes / bytes) : 1;
  const marked = strips.map(({ point, strip }): Member => {
    const count = strip.tile!;
    return {
      ...point,
      mark: point === inner && lanes > 1 ? { kind: "vector", count, lanes } : { kind: "unroll", count },
    };
  });
  const cores = isDraft
    ? [{ statements: nest.heavy, condition: [] }]
    : coresOf(nest, strips, current, loops.at(-1)!.counter);
  if (cores.length === 0) return undefined;
  const cases = cores.map(({ statements, condition }): Case => ({
    label: site.setting.label(),
    condition,
    child: bandOf(marked, restrictTo(nest.body, new Set(statements))!),
  }));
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
