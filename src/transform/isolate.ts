/**
 * Isolates full tiles, whose point loops have fixed bounds and can be unrolled. A full tile is a convex condition on the
 * outer counters under which some statements run at every point of the strips, and the others at none.
 *
 *     for i in strip, i < n  S(i)   →   if (4 * strip + 3 < n) { S(4 * strip); …; S(4 * strip + 3) } else the loop
 */
import { atAllPoints, enter, negationsOf, shadowOf } from "../ir/placement.js";
import { bandOf, restrictTo, type Case, type Member, type ScheduleTree } from "../ir/schedule-tree.js";
import { atLeast, mentions, mentionsInFloor, type Constraint } from "../polyhedral/affine.js";
import { implies, isFeasible, simplify } from "../polyhedral/convex.js";
import { placementsAt, type Nest, type Site } from "./site.js";

export interface Strip {
  readonly strip: Member;
  readonly point: Member;
}

export interface FullTile {
  readonly statements: readonly string[];
  readonly condition: readonly Constraint[];
}

/** A side of a condition counts as roomy if it reaches this far. */
const ROOM = 16;
const MAX_FULL_TILES = 2;

/** For each piece of the statement's domain, the condition under which the constraints that matter hold in all the strips. */
function whereFull(
  id: string,
  strips: readonly Strip[],
  site: Site,
  relevant: (constraints: readonly Constraint[]) => readonly Constraint[] = (all) => all,
): Constraint[][] {
  const points = strips.map(({ point, strip }) => ({
    counter: point.counter,
    strip: strip.counter,
    count: strip.tile!,
  }));
  return placementsAt(site, id).flatMap((outer) => {
    const constraints = shadowOf(strips.reduce((current, { point }) => enter(current, point), outer));
    const counters = points.map(({ counter }) => counter);
    if (constraints.some(({ expression }) => mentionsInFloor(expression, counters))) return [];
    const condition = simplify(atAllPoints(relevant(constraints), points));
    return condition ? [condition] : [];
  });
}

/** A constraint that fails wherever `unwanted` holds, and leaves room under `condition`; preferably on `counter`. */
export function escapeFrom(
  unwanted: readonly Constraint[],
  condition: readonly Constraint[],
  counter: string,
): Constraint | undefined {
  const escapes = unwanted
    .flatMap(negationsOf)
    .sort((a, b) => Number(mentions(b.expression, counter)) - Number(mentions(a.expression, counter)));
  const leaving = (room: number): Constraint | undefined =>
    escapes.find(({ expression }) => isFeasible([...condition, atLeast(expression, room)]));
  return leaving(ROOM) ?? leaving(0);
}

/** Narrows the condition until the statement has no instance under it, preferably by a bound on the innermost loop. */
function excluding(
  condition: readonly Constraint[],
  id: string,
  site: Site,
  innermost: string,
): Constraint[] | undefined {
  let narrowed = [...condition];
  for (const placement of placementsAt(site, id)) {
    if (!isFeasible([...narrowed, ...placement.constraints])) continue;
    const escape = escapeFrom(shadowOf(placement), narrowed, innermost);
    if (!escape) return undefined;
    narrowed = [...narrowed, escape];
  }
  return narrowed;
}

/** The site lies inside the strips and all other loops of the nest but the points. A draft lacks the conditions. */
export function fullTilesOf(
  nest: Pick<Nest, "statements" | "heavy">,
  strips: readonly Strip[],
  site: Site,
  innermost: string,
  isDraft: boolean,
): FullTile[] {
  if (isDraft) return [{ statements: nest.heavy, condition: [] }];
  const full = new Map(nest.statements.map((id) => [id, whereFull(id, strips, site)]));
  const tiles: FullTile[] = [];
  for (const leader of nest.heavy) {
    if (tiles.some(({ statements }) => statements.includes(leader))) continue;
    for (const own of full.get(leader)!) {
      let condition: readonly Constraint[] | undefined = own;
      const statements = [leader];
      for (const id of nest.heavy) {
        const shared = id === leader ? undefined : full.get(id)!.find((other) => isFeasible([...condition!, ...other]));
        if (!shared) continue;
        condition = [...condition, ...shared];
        statements.push(id);
      }
      for (const id of nest.statements)
        if (condition && !statements.includes(id)) condition = excluding(condition, id, site, innermost);
      if (condition) tiles.push({ statements, condition });
    }
  }
  return tiles.slice(0, MAX_FULL_TILES);
}

/** A case for each full tile, in which its statements of the body run under `points`. */
export function casesOf(tiles: readonly FullTile[], points: readonly Member[], body: ScheduleTree, site: Site): Case[] {
  return tiles.map(({ statements, condition }) => ({
    label: site.setting.label(),
    condition,
    child: bandOf(points, restrictTo(body, new Set(statements))!),
  }));
}

/** The full tile without the bounds that the window's loops have anyway. Its choice can then stand outside them. */
export function withoutOwnBounds(
  full: FullTile,
  window: readonly Member[],
  nest: Pick<Nest, "statements">,
  site: Site,
): FullTile {
  if (window.length === 0 || full.statements.length < nest.statements.length) return full;
  const shadows = full.statements.flatMap((id) => placementsAt(site, id).map(shadowOf));
  const isNeeded = (constraint: Constraint): boolean =>
    !window.some(({ counter }) => mentions(constraint.expression, counter)) ||
    !shadows.every((shadow) => implies(shadow, constraint));
  return { ...full, condition: full.condition.filter(isNeeded) };
}

/** The full tile of one statement in which the points that exist are the same for all iterations of the accumulating loops. */
export function paddedTileOf(
  id: string,
  nest: Pick<Nest, "statements">,
  strips: readonly Strip[],
  site: Site,
  reductions: readonly Member[],
): FullTile | undefined {
  const innermost = reductions.at(-1)!.counter;
  const matters = (constraint: Constraint): boolean =>
    !isOnPoint(constraint) || reductions.some(({ counter }) => mentions(constraint.expression, counter));
  const isOnPoint = ({ expression }: Constraint): boolean =>
    strips.some(({ point }) => mentions(expression, point.counter));
  let condition: Constraint[] | undefined = whereFull(id, strips, site, (all) =>
    (reductions.length > 1 ? (simplify(all) ?? all) : all).filter(matters),
  )[0];
  for (const other of nest.statements)
    if (condition && other !== id) condition = excluding(condition, other, site, innermost);
  return condition && { statements: [id], condition };
}
