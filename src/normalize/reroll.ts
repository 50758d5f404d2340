/**
 * Loop rerolling. Where the body of a loop is `k` copies of some statements, each one `k`th of a step further than the one
 * before, the loop runs over the copies too, and keeps the first. The order stays as it is.
 *
 *     for (i = 0; i < n; i++) {                 for (i = 0; i < 2 * n; i++)
 *       s += a[2 * i] * b[2 * i];        =>       s += a[i] * b[i];
 *       s += a[2 * i + 1] * b[2 * i + 1];
 *     }
 */
import { expressionsOf, mapAction } from "../ir/action.js";
import { expressionKey, nodesOf, type Expression } from "../ir/expression.js";
import { withIndices } from "../ir/nodes.js";
import type { ReindexedStatement } from "../ir/reindexed.js";
import { sequenceOf } from "../ir/schedule-tree.js";
import { loopNameOf, type Scop, type Statement } from "../ir/scop.js";
import {
  addScaled,
  affine,
  coefficientOf,
  floorDiv,
  mentionsInFloor,
  plus,
  times,
  type Affine,
} from "../polyhedral/affine.js";
import { countsUp, isRecursive, withoutBlock } from "./join-blocks.js";
import {
  changed,
  forEachLoop,
  freshIterator,
  loopOver,
  replaced,
  substituted,
  writtenWith,
  type Loop,
} from "./reindex/change.js";
import { accessAt, withoutStatements } from "./scop-edits.js";

function keyOf({ body, domain }: Statement): string {
  const spelled = (root: Expression): Expression => ({ kind: "captured", type: root.type, text: expressionKey(root) });
  return JSON.stringify([body.map((action) => mapAction(action, spelled)), domain]);
}

/** The statement over `point`, which takes `count` steps for one of the loop. Its domain is still the loop's. */
function overPoint(statement: Statement, name: string, point: string, count: number): Statement | undefined {
  const { body, accesses } = statement;
  if (accesses.some(({ exact, conditional, subscripts }) => !exact || conditional || subscripts.includes(undefined)))
    return undefined;
  const values = [
    ...expressionsOf(body).flatMap((root) =>
      nodesOf(root).flatMap((node) => (node.kind === "index" ? [node.value] : [])),
    ),
    ...accesses.flatMap(({ subscripts }) => subscripts as Affine[]),
  ];
  const steps = values.map((value) => (mentionsInFloor(value, [name]) ? NaN : coefficientOf(value, name)));
  if (!steps.every((step) => step % count === 0) || steps.every((step) => step === 0)) return undefined;
  const scaled = (value: Affine): Affine => {
    const step = coefficientOf(value, name);
    return addScaled(addScaled(value, affine(name), -step), affine(point), step / count);
  };
  return {
    ...statement,
    body: body.map((action) => mapAction(action, (root) => withIndices(root, scaled))),
    accesses: accesses.map((access) => accessAt(access, access.array, (access.subscripts as Affine[]).map(scaled))),
  };
}

function rerolled(scop: Scop, loop: Loop, count: number): Scop | undefined {
  const { iterator, statements, depth } = loop;
  const { name } = iterator;
  const period = statements.length / count;
  const point = freshIterator(scop, loopNameOf(iterator).replace(/\W/g, ""));
  const firsts = statements.slice(0, period).map((statement) => overPoint(statement, name, point, count));
  const isCopy = (statement: Statement, at: number): boolean => {
    const first = firsts[at % period];
    const value = plus(times(name, count), Math.floor(at / period));
    return !!first && keyOf(substituted(first, point, value)) === keyOf(statement);
  };
  if (!statements.every(isCopy)) return undefined;
  const kept: ReindexedStatement[] = [];
  for (const first of firsts as ReindexedStatement[]) {
    const domain = withoutBlock(first.domain, name, affine(point), count);
    if (!domain) return undefined;
    const trip = floorDiv(affine(point), count);
    const { iterators, written } = substituted(first, name, trip);
    kept.push({
      ...first,
      domain,
      iterators: iterators.with(depth, { ...iterators[depth]!, name: point }),
      written: written && { ...written, time: writtenWith(first.written!, name, affine(point)).time },
    });
  }
  if (isRecursive(kept)) return undefined;
  const body = sequenceOf(kept.map(({ id }) => ({ kind: "leaf", statement: id })));
  const schedule = replaced(scop.schedule, loop.band, loopOver(point, affine(point), body));
  const note = `the ${count} copies of the body of loop ${loopNameOf(iterator)} run as one`;
  return withoutStatements(changed(scop, kept, schedule, note), new Set(statements.slice(period).map(({ id }) => id)));
}

export function reroll(source: Scop): Scop {
  return forEachLoop(source, (scop, loop) => {
    const { statements, depth } = loop;
    if (!countsUp(loop) || statements.some(({ iterators }) => iterators.length > depth + 1)) return undefined;
    for (let count = statements.length; count > 1; count--) {
      const result = statements.length % count === 0 ? rerolled(scop, loop, count) : undefined;
      if (result) return result;
    }
    return undefined;
  });
}
