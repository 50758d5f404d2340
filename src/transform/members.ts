/** Building band members from others. */
import type { Member, Reduction, TileLevel } from "../ir/schedule-tree.js";
import {
  addScaled,
  affine,
  coefficientOf,
  floorDiv,
  isConstant,
  minus,
  times,
  ZERO,
  type Affine,
} from "../polyhedral/affine.js";

/** Lists names as a sentence does: `i, j and k`. */
export function listed(names: readonly (string | number)[]): string {
  return names.length < 2 ? names.join() : `${names.slice(0, -1).join(", ")} and ${names.at(-1)}`;
}

export function tiledNote(names: readonly string[], sizes: readonly number[]): string {
  return `${listed(names)} ${names.length > 1 ? "are" : "is"} tiled by ${sizes.join(" x ")}`;
}

/** What the primitives need of a loop. Those that pragmas direct have no more. */
type Scheduled = Pick<Member, "counter" | "schedule">;

export function mapSchedule(member: Scheduled, change: (value: Affine, statement: string) => Affine): Member {
  return {
    counter: member.counter,
    schedule: new Map([...member.schedule].map(([id, value]) => [id, change(value, id)])),
  };
}

export function unusedCounter(counter: string, outer: readonly Member[]): string {
  let candidate = counter;
  for (let number = 2; outer.some((member) => member.counter === candidate); number++)
    candidate = `${counter}${number}`;
  return candidate;
}

/** Strip-mining: the loop over the groups of `size` iterations of the member, counted from `first`. */
export function tileOf(
  member: Scheduled,
  size: number,
  level: TileLevel,
  outer: readonly Member[],
  first: Affine = ZERO,
): Member {
  return {
    ...mapSchedule(member, (value) => floorDiv(minus(value, first), size)),
    counter: unusedCounter(`${member.counter}_${level}`, outer),
    tile: size,
    tiling: { level, of: member.counter },
  };
}

export function reversed(member: Scheduled): Member {
  return mapSchedule(member, (value) => times(value, -1));
}

export function threaded(member: Member, reductions: readonly Reduction[] = []): Member {
  return { ...member, mark: { kind: "parallel", balance: "even", reductions } };
}

/** `member + factor * other` */
export function skewed(member: Scheduled, other: Scheduled, factor: number): Member {
  return mapSchedule(member, (value, id) => addScaled(value, other.schedule.get(id) ?? ZERO, factor));
}

/** The same order for these statements inside `fixed` loops, without the skews and shifts that no longer matter. */
export function straightened(member: Member, fixed: readonly Member[], statements: readonly string[]): Member {
  const valuesOf = (some: Member): Affine[] => statements.map((id) => some.schedule.get(id)!);
  const weight = (some: Member): number => valuesOf(some).reduce((sum, { terms }) => sum + terms.length, 0);
  let best = member;
  for (const outer of fixed.toReversed()) {
    const value = valuesOf(outer).find((candidate) => !isConstant(candidate));
    const term =
      outer.tile === undefined ? value?.terms.find(({ coefficient }) => Math.abs(coefficient) === 1) : undefined;
    if (!value || typeof term?.atom !== "string") continue;
    const factor = coefficientOf(valuesOf(best)[valuesOf(outer).indexOf(value)]!, term.atom) * term.coefficient;
    const candidate = factor === 0 ? best : skewed(best, outer, -factor);
    if (weight(candidate) < weight(best)) best = candidate;
  }
  const shift = Math.min(...valuesOf(best).map(({ constant }) => constant));
  return shift === 0 ? best : mapSchedule(best, (value) => minus(value, affine(shift)));
}
