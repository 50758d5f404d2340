/**
 * Flat schedules, which give each instance a vector of times, and the way between them and schedule trees. Going
 * through the positions in turn, statements that all have a constant there form a sequence, and any others share a loop.
 */
import { primed, priming } from "../../../ir/dependence.js";
import { enter, placementsOf } from "../../../ir/placement.js";
import { sequenceOf, type ScheduleTree } from "../../../ir/schedule-tree.js";
import { iteratorNames, type Statement } from "../../../ir/scop.js";
import {
  affine,
  affineKey,
  atomKey,
  equal,
  isConstant,
  lessThan,
  mentions,
  ofAtom,
  substitute,
  variablesOf,
  ZERO,
  type Affine,
  type Constraint,
} from "../../../polyhedral/affine.js";
import { TooComplex } from "../../../polyhedral/budget.js";
import { floorsOf } from "../../../polyhedral/floors.js";
import { constrain, intersect, isEmpty, substituteSet } from "../../../polyhedral/set.js";

export interface Timed {
  readonly statement: Statement;
  /** Missing entries are zero. */
  readonly times: readonly Affine[];
  /** Set where the times are those of only some instances. */
  readonly condition?: readonly Constraint[];
}

/** The tree for the times from `position` on, inside loops with these counters. */
export function treeOf(timed: readonly Timed[], position: number = 0, counters: readonly string[] = []): ScheduleTree {
  const alone = timed.filter(
    (entry) => entry.condition && timed.every((other) => other === entry || other.statement !== entry.statement),
  );
  if (alone.length > 0) {
    const conditions = new Map(
      timed.map((entry) => [entry.statement.id, alone.includes(entry) ? entry.condition! : []]),
    );
    const rest = timed.map((entry) => (alone.includes(entry) ? { ...entry, condition: undefined } : entry));
    return { kind: "filter", conditions, child: treeOf(rest, position, counters) };
  }
  if (timed.every(({ times }) => times.length <= position)) {
    if (timed.length === 1) return breakTies(timed[0]!, counters);
    return sequenceOf(timed.map((entry) => treeOf([entry], position, counters)));
  }
  const timeOf = ({ times }: Timed): Affine => times[position] ?? ZERO;
  if (timed.every((entry) => isConstant(timeOf(entry)))) {
    const values = [...new Set(timed.map((entry) => timeOf(entry).constant))].sort((a, b) => a - b);
    const group = (value: number): Timed[] => timed.filter((entry) => timeOf(entry).constant === value);
    return sequenceOf(values.map((value) => treeOf(group(value), position + 1, counters)));
  }
  const schedule = new Map(timed.map((entry) => [entry.statement.id, timeOf(entry)]));
  const torn = timed.find((entry) => affineKey(timeOf(entry)) !== affineKey(schedule.get(entry.statement.id)!));
  if (torn) throw new TooComplex(`one loop runs ${torn.statement.id} by several affine functions`);
  const values = timed.map((entry) => [entry.statement, timeOf(entry)] as const);
  const counter = counterFor(values, counters);
  const child = treeOf(timed, position + 1, [...counters, counter]);
  return { kind: "band", members: [{ counter, schedule }], permutable: false, child };
}

/** A free counter that is named after an iterator which the loop follows. */
export function counterFor(values: readonly (readonly [Statement, Affine])[], counters: readonly string[]): string {
  const hints = values.flatMap(([statement, value]) => {
    const isBlock = value.terms.every(({ atom }) => typeof atom !== "string");
    const names = iteratorNames(statement).filter((name) => variablesOf(value).has(name));
    return names.map((name) => (isBlock ? `${name}_block` : name));
  });
  const hint = hints[0] ?? "t";
  let counter = `@${hint}`;
  for (let number = 2; counters.includes(counter); number++) counter = `@${hint}${number}`;
  return counter;
}

/** Instances that have one time run in the order of their iterators. */
function breakTies({ statement, times }: Timed, counters: readonly string[]): ScheduleTree {
  const iterators = iteratorNames(statement);
  const prime = priming(iterators);
  const pairs = intersect(statement.domain, substituteSet(statement.domain, prime));
  const sameTime = times.map((time) => equal(time, substitute(time, prime)));
  const tied = constrain(pairs, sameTime);
  const open = iterators.find((name) => !isEmpty(constrain(tied, [lessThan(name, primed(name))])));
  const further = open === undefined ? unsolvedPart({ statement, times }) : affine(open);
  if (!further) return { kind: "leaf", statement: statement.id };
  return treeOf([{ statement, times: [...times, further] }], times.length, counters);
}

/**
 * An iterator or a floor that the times fix only through inequalities, as `floor(i/2)` and `i mod 3` fix `i`. Code
 * generation solves equations, so it needs a loop for that value.
 */
function unsolvedPart({ statement, times }: Timed): Affine | undefined {
  const members = times.map((time, at) => ({ counter: `@time${at}`, schedule: new Map([[statement.id, time]]) }));
  const placements = placementsOf(statement).map((placement) => members.reduce(enter, placement));
  const atom = [...iteratorNames(statement), ...floorsOf(times).values()].find((candidate) =>
    placements.some(({ unknowns, values }) => unknowns.some((name) => mentions(values.get(atomKey(candidate))!, name))),
  );
  return atom === undefined ? undefined : ofAtom(atom);
}
