/**
 * From one vector of times for each statement to a schedule tree. Going through the positions in turn, statements that
 * all have a constant there form a sequence, and any others share a loop.
 */
import { primed } from "../../ir/dependence.js";
import { enter, placementsOf } from "../../ir/placement.js";
import { sequenceOf, type ScheduleTree } from "../../ir/schedule-tree.js";
import { iteratorNames, type Statement } from "../../ir/scop.js";
import {
  affine,
  atomKey,
  equal,
  isConstant,
  lessThan,
  mentions,
  substitute,
  variablesOf,
  ZERO,
  type Affine,
  type Atom,
} from "../../polyhedral/affine.js";
import { attempt } from "../../polyhedral/budget.js";
import { setIn, type Tuple } from "../../polyhedral/relation.js";
import { constrain, intersect, isEmpty, isSubset, lexmin, setOf, substituteSet } from "../../polyhedral/set.js";
import { readMapFrom } from "./notation.js";
import type { Place } from "./place.js";

export interface Timed {
  readonly statement: Statement;
  readonly times: readonly Affine[];
}

const LENGTH_LIMIT = 64;

export function readTimes(
  text: string,
  statement: Statement,
  tuple: Tuple,
  parameters: readonly string[],
  place: Place,
): Affine[] {
  const map = readMapFrom(tuple, text, parameters, place);
  const output = map.parts[0]?.tuples[1] ?? place.fail("the schedule is empty");
  if (output.variables.length > LENGTH_LIMIT) place.fail(`a time has at most ${LENGTH_LIMIT} entries`);
  if (isEmpty(statement.domain)) return [];
  const time = output.variables.map((_, at) => `$time${at}`);
  const graph = setIn(map, [tuple, { name: output.name, variables: time }]);
  const onDomain = intersect(graph, statement.domain);
  // Any affine piece of the map will do, if on the domain it is the whole map.
  const candidate = attempt(Infinity, () => lexmin(graph, time))?.find(({ values }) => {
    const exactly = setOf(values.map((value, at) => equal(time[at]!, value)));
    return isSubset(onDomain, exactly) && isSubset(intersect(statement.domain, exactly), graph);
  });
  return [
    ...(candidate?.values ??
      place.fail("expected one affine function that gives each instance of the domain one time")),
  ];
}

export function treeOf(timed: readonly Timed[], position: number = 0, counters: readonly string[] = []): ScheduleTree {
  if (timed.every(({ times }) => times.length <= position)) {
    return sequenceOf(timed.map((entry) => breakTies(entry, counters)));
  }
  const timeOf = ({ times }: Timed): Affine => times[position] ?? ZERO;
  if (timed.every((entry) => isConstant(timeOf(entry)))) {
    const values = [...new Set(timed.map((entry) => timeOf(entry).constant))].sort((a, b) => a - b);
    const group = (value: number): Timed[] => timed.filter((entry) => timeOf(entry).constant === value);
    return sequenceOf(values.map((value) => treeOf(group(value), position + 1, counters)));
  }
  const iterators = timed.flatMap((entry) =>
    iteratorNames(entry.statement).filter((name) => variablesOf(timeOf(entry)).has(name)),
  );
  const counter = freeCounter(iterators[0] ?? "t", counters);
  const schedule = new Map(timed.map((entry) => [entry.statement.id, timeOf(entry)]));
  const child = treeOf(timed, position + 1, [...counters, counter]);
  return { kind: "band", members: [{ counter, schedule }], permutable: false, child };
}

function freeCounter(hint: string, counters: readonly string[]): string {
  let counter = `@${hint}`;
  for (let number = 2; counters.includes(counter); number++) counter = `@${hint}${number}`;
  return counter;
}

/** Instances that have one time run in the order of their iterators. */
function breakTies({ statement, times }: Timed, counters: readonly string[]): ScheduleTree {
  const iterators = iteratorNames(statement);
  const prime = (name: string): string | undefined => (iterators.includes(name) ? primed(name) : undefined);
  const pairs = intersect(statement.domain, substituteSet(statement.domain, prime));
  const tied = constrain(
    pairs,
    times.map((time) => equal(time, substitute(time, prime))),
  );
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
  const floorsOf = ({ terms }: Affine): Atom[] =>
    terms.flatMap(({ atom }) => (typeof atom === "string" ? [] : [...floorsOf(atom.numerator), atom]));
  const members = times.map((time, at) => ({ counter: `@time${at}`, schedule: new Map([[statement.id, time]]) }));
  const placements = placementsOf(statement).map((placement) => members.reduce(enter, placement));
  const atom = [...iteratorNames(statement), ...times.flatMap(floorsOf)].find((candidate) =>
    placements.some(({ unknowns, values }) => unknowns.some((name) => mentions(values.get(atomKey(candidate))!, name))),
  );
  return atom === undefined ? undefined : { terms: [{ atom, coefficient: 1 }], constant: 0 };
}
