/**
 * What all changes of variables share. After them each iterator plays one role, since the planner reasons about
 * iterators: it looks for one that moves the written cell, and others that only add terms.
 *
 * Invariant: the instances map one to one and touch the same memory, and two that conflict keep their order. Each
 * statement remembers the user's loops in `written`. Counters' final values are functions of the parameters, and stay.
 */
import { mapAction } from "../../ir/action.js";
import { rewrite, type Expression } from "../../ir/expression.js";
import {
  reindexingsOf,
  writtenCounters,
  type ReindexedScop,
  type ReindexedStatement,
  type Written,
} from "../../ir/reindexed.js";
import {
  mapChildren,
  membersOf,
  sequenceOf,
  statementsOf,
  type Band,
  type ScheduleTree,
} from "../../ir/schedule-tree.js";
import type { Iterator, Scop, Statement } from "../../ir/scop.js";
import { affine, mentions, substitute, type Affine } from "../../polyhedral/affine.js";
import { substituteSet } from "../../polyhedral/set.js";
import { freshName } from "../scop-edits.js";
import { placesOf, plainDepth } from "../../analysis/source-order.js";

/** A loop that counts one iterator, up or down, as do all loops around it. */
export interface Loop {
  readonly band: Band;
  readonly depth: number;
  readonly iterator: Iterator;
  /** The statements inside, in the order of the text. */
  readonly statements: readonly Statement[];
}

/** Outer loops come first. Nests whose order is more than their iterators have none. */
function loopsOf(scop: Scop): Loop[] {
  const places = new Map(placesOf(scop).map((place) => [place.statement.id, place]));
  const visit = (tree: ScheduleTree, depth: number): Loop[] => {
    if (tree.kind === "sequence") return tree.children.flatMap((child) => visit(child, depth));
    if (tree.kind !== "band" || tree.members.length !== 1) return [];
    const inside = statementsOf(tree).map((id) => places.get(id)!);
    const isPlain =
      inside.length > 0 &&
      plainDepth(inside) > depth &&
      inside.every((place) => plainDepth([place]) === Math.max(place.loops.length, place.statement.iterators.length));
    if (!isPlain) return [];
    const statements = inside.map(({ statement }) => statement);
    const loop = { band: tree, depth, iterator: statements[0]!.iterators[depth]!, statements };
    return [loop, ...visit(tree.child, depth + 1)];
  };
  return visit(scop.schedule, 0);
}

/** Tries `change` on each loop once, from the outside in. It gives undefined for a loop that it is not for. */
export function forEachLoop(
  source: Scop,
  change: (scop: Scop, loop: Loop, loops: readonly Loop[]) => Scop | undefined,
): Scop {
  const start = reindexingsOf(source).length > 0 ? source : withWritten(source);
  let [scop, loops] = [start, loopsOf(start)];
  for (let at = 0; at < loops.length; at++) {
    const result = change(scop, loops[at]!, loops);
    if (!result) continue;
    const count = loops.length;
    [scop, loops] = [result, loopsOf(result)];
    at = Math.max(-1, at - (count - loops.length));
  }
  return scop === start ? source : scop;
}

/** The function of the iterator that grows as the loop runs. */
export function timeOf({ band, statements }: Loop): Affine {
  return band.members[0]!.schedule.get(statements[0]!.id)!;
}

export function loopOver(name: string, time: Affine, child: ScheduleTree): Band {
  const schedule = new Map(statementsOf(child).map((id) => [id, time]));
  return { kind: "band", members: [{ counter: `@${name}`, schedule }], permutable: false, child };
}

export function replaced(tree: ScheduleTree, old: ScheduleTree, by: ScheduleTree): ScheduleTree {
  if (tree === old) return by;
  const node = mapChildren(tree, (child) => replaced(child, old, by));
  return node.kind === "sequence" ? sequenceOf(node.children) : node;
}

/** A name for a new iterator, which nothing in the Scop has. */
export function freshIterator({ arrays, parameters, statements, schedule }: Scop, stem: string): string {
  const named = [...arrays, ...parameters, ...statements.flatMap(({ iterators }) => iterators)];
  const members = membersOf(schedule);
  return freshName(stem, [...named.map(({ name }) => name), ...members.map(({ counter }) => counter.slice(1))]);
}

/** The affine subscripts of all writes. */
function writtenSubscripts(statements: readonly Statement[]): Affine[] {
  return statements
    .flatMap(({ accesses }) => accesses.filter(({ kind }) => kind !== "read"))
    .flatMap(({ subscripts }) => subscripts.filter((subscript) => subscript !== undefined));
}

export function isWrittenAlong(statements: readonly Statement[], iterator: string): boolean {
  return writtenSubscripts(statements).some((subscript) => mentions(subscript, iterator));
}

/** The most dimensions of one access that move with the iterator: two for a diagonal. */
export function mostDimensions(statements: readonly Statement[], iterator: string): number {
  const counts = statements.flatMap(({ accesses }) =>
    accesses.map(({ subscripts }) => subscripts.filter((each) => each && mentions(each, iterator)).length),
  );
  return Math.max(1, ...counts);
}

/** The statement with `value` in place of a variable, but for its list of iterators. */
export function substituted(statement: ReindexedStatement, name: string, value: Affine): ReindexedStatement {
  const replacement = (variable: string): Affine | undefined => (variable === name ? value : undefined);
  const change = (old: Affine): Affine => substitute(old, replacement);
  const inNode = (node: Expression): Expression | undefined =>
    node.kind === "index" ? { ...node, value: change(node.value) } : undefined;
  return {
    ...statement,
    domain: substituteSet(statement.domain, replacement),
    body: statement.body.map((action) => mapAction(action, (expression) => rewrite(expression, inNode))),
    accesses: statement.accesses.map((access) => ({
      ...access,
      cells: substituteSet(access.cells, replacement),
      subscripts: access.subscripts.map((subscript) => subscript && change(subscript)),
    })),
    iterators: statement.iterators.map((iterator) =>
      iterator.source
        ? { ...iterator, source: { ...iterator.source, value: change(iterator.source.value) } }
        : iterator,
    ),
    written: statement.written && writtenWith(statement.written, name, value),
  };
}

export function writtenWith({ counters, time }: Written, name: string, value: Affine): Written {
  const change = (old: Affine): Affine => substitute(old, (variable) => (variable === name ? value : undefined));
  return { counters: counters.map((each) => ({ ...each, value: change(each.value) })), time: time.map(change) };
}

/** Each statement remembers its loops and its place, before any of them change. */
function withWritten(scop: Scop): Scop {
  const places = new Map(placesOf(scop).map((place) => [place.statement.id, place]));
  const firstRank = (loop: number): number => [...places.values()].find(({ loops }) => loops.includes(loop))!.rank;
  const statements = scop.statements.map((statement): ReindexedStatement => {
    const { loops, times, rank } = places.get(statement.id)!;
    const time = [...loops.flatMap((loop, depth) => [affine(firstRank(loop)), times[depth]!]), affine(rank)];
    return { ...statement, written: { counters: writtenCounters(statement), time } };
  });
  return { ...scop, statements };
}

/** The Scop with these statements in place of those of their ids, and a sentence for the report. */
export function changed(
  scop: ReindexedScop,
  statements: readonly Statement[],
  schedule: ScheduleTree,
  note: string,
): ReindexedScop {
  const byId = new Map(statements.map((statement) => [statement.id, statement]));
  return {
    ...scop,
    statements: scop.statements.map((statement) => byId.get(statement.id) ?? statement),
    schedule,
    reindexed: [...new Set([...(scop.reindexed ?? []), note])],
  };
}
