/**
 * Isolates full tiles. Given the strips around a site and the point loops inside it, a core is a convex condition on the
 * outer counters under which some statements run at every point of the strips, and the others at none.
 */
import { enter, inequalitiesOf, negationsOf, shadowOf } from "../ir/placement.js";
import type { Member } from "../ir/schedule-tree.js";
import {
  atLeast,
  coefficientOf,
  hasFloor,
  mentions,
  plus,
  substitute,
  times,
  type Constraint,
} from "../polyhedral/affine.js";
import { isFeasible, simplify } from "../polyhedral/convex.js";
import { placementsAt, type Nest, type Site } from "./site.js";

export interface Strip {
  readonly strip: Member;
  readonly point: Member;
}

export interface Core {
  readonly statements: readonly string[];
  readonly condition: readonly Constraint[];
}

/** A side of a condition counts as roomy if it reaches this far. */
const ROOM = 16;
const MAX_CORES = 2;

/** For each piece of the statement's domain, the condition under which it fills the strips. */
function whereFull(id: string, strips: readonly Strip[], site: Site): Constraint[][] {
  return placementsAt(site, id).flatMap((outer) => {
    const placement = strips.reduce((current, { point }) => enter(current, point), outer);
    const isOnPoint = ({ expression }: Constraint): boolean =>
      strips.some(({ point }) => mentions(expression, point.counter));
    const constraints = shadowOf(placement);
    if (constraints.some((constraint) => isOnPoint(constraint) && hasFloor(constraint.expression))) return [];
    const worstCase = ({ expression }: Constraint): Constraint =>
      atLeast(
        substitute(expression, (name) => {
          const strip = strips.find(({ point }) => point.counter === name)?.strip;
          return (
            strip && plus(times(strip.counter, strip.tile!), coefficientOf(expression, name) > 0 ? 0 : strip.tile! - 1)
          );
        }),
        0,
      );
    const condition = simplify(
      constraints.flatMap((constraint) =>
        isOnPoint(constraint) ? inequalitiesOf(constraint).map(worstCase) : [constraint],
      ),
    );
    return condition ? [condition] : [];
  });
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
    const escapes = shadowOf(placement)
      .flatMap(negationsOf)
      .sort((a, b) => Number(mentions(b.expression, innermost)) - Number(mentions(a.expression, innermost)));
    const escape = [ROOM, 0].flatMap(
      (room) => escapes.find(({ expression }) => isFeasible([...narrowed, atLeast(expression, room)])) ?? [],
    )[0];
    if (!escape) return undefined;
    narrowed = [...narrowed, escape];
  }
  return narrowed;
}

/** The site lies inside the strips and all other loops of the nest but the points. */
export function coresOf(
  nest: Pick<Nest, "statements" | "heavy">,
  strips: readonly Strip[],
  site: Site,
  innermost: string,
): Core[] {
  const full = new Map(nest.statements.map((id) => [id, whereFull(id, strips, site)]));
  const cores: Core[] = [];
  for (const leader of nest.heavy) {
    if (cores.some(({ statements }) => statements.includes(leader))) continue;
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
      if (condition) cores.push({ statements, condition });
    }
  }
  return cores.slice(0, MAX_CORES);
}
