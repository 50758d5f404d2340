/** Where each statement stands in the source's loops, and which of two instances runs first. */
import { priming } from "../ir/dependence.js";
import type { ScheduleTree } from "../ir/schedule-tree.js";
import { iteratorNames, type Scop, type Statement } from "../ir/scop.js";
import { affineKey, equal, lessThan, substitute, times, type Affine, type Constraint } from "../polyhedral/affine.js";

export interface Place {
  readonly statement: Statement;
  /** The number of the statement in the text. */
  readonly rank: number;
  /** The numbers of the enclosing loops, outermost first. */
  readonly loops: readonly number[];
  /** For each of these loops, the function of the iterators that grows as it runs. */
  readonly times: readonly Affine[];
}

/** In the order of the text. */
export function placesOf(scop: Scop): Place[] {
  const statements = new Map(scop.statements.map((statement) => [statement.id, statement]));
  const places: Place[] = [];
  let loopCount = 0;
  const visit = (tree: ScheduleTree, loops: number[], schedules: ReadonlyMap<string, Affine>[]): void => {
    if (tree.kind === "leaf") {
      const times = schedules.map((schedule) => schedule.get(tree.statement)!);
      places.push({ statement: statements.get(tree.statement)!, rank: places.length, loops, times });
    } else if (tree.kind === "band") {
      const inner = [...loops, ...tree.members.map(() => loopCount++)];
      visit(tree.child, inner, [...schedules, ...tree.members.map((member) => member.schedule)]);
    } else if (tree.kind === "sequence") {
      for (const child of tree.children) visit(child, loops, schedules);
    } else {
      throw new Error(`a ${tree.kind} node in the source order`);
    }
  };
  visit(scop.schedule, [], []);
  return places;
}

export function commonDepth(a: Place, b: Place): number {
  let depth = 0;
  while (depth < a.loops.length && a.loops[depth] === b.loops[depth]) depth++;
  return depth;
}

/** The number of outer loops around all the places that each just count one iterator, up or down, under one name. */
export function plainDepth(places: readonly Place[]): number {
  const first = places[0]!;
  const isPlain = (depth: number): boolean => {
    const name = first.statement.iterators[depth]?.name;
    if (name === undefined || depth >= first.loops.length) return false;
    const key = affineKey(first.times[depth]!);
    if (key !== affineKey(times(name, 1)) && key !== affineKey(times(name, -1))) return false;
    return places.every(
      ({ loops, statement, times }) =>
        loops[depth] === first.loops[depth] &&
        statement.iterators[depth]?.name === name &&
        affineKey(times[depth]!) === key,
    );
  };
  let depth = 0;
  while (isPlain(depth)) depth++;
  return depth;
}

/** Both instances are in one iteration of the `depth` outer loops. The second has primed iterators. */
function sameIteration(first: Place, second: Place, depth: number): Constraint[] {
  const prime = priming(iteratorNames(second.statement));
  return first.times.slice(0, depth).map((time, at) => equal(substitute(second.times[at]!, prime), time));
}

/**
 * The first instance runs before the second, primed one, and they part at `depth`: in different iterations of that
 * loop or, at their common depth, by the order of the text. Undefined where the text rules that out.
 */
export function precedesAt(first: Place, second: Place, depth: number): Constraint[] | undefined {
  const outer = sameIteration(first, second, depth);
  if (depth === commonDepth(first, second)) return first.rank < second.rank ? outer : undefined;
  return [
    ...outer,
    lessThan(first.times[depth]!, substitute(second.times[depth]!, priming(iteratorNames(second.statement)))),
  ];
}
