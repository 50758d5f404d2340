/**
 * Interchange for sums of products: the loop that adds along the rows of the factors goes innermost, and the loop that
 * slides one factor along the other, as a filter does, right around it. Paired instructions need that order.
 *
 *     for k, i  y[i] += x[i + k] * h[k]     →     for i, k  y[i] += x[i + k] * h[k]
 */
import type { Member } from "../ir/schedule-tree.js";
import { iteratorNames, type Access, type Statement } from "../ir/scop.js";
import { mentions } from "../polyhedral/affine.js";
import { iteratorOf } from "./accumulation.js";
import { hasBand, type Nest, type Site } from "./site.js";

function movesWith({ subscripts }: Access, iterator: string): number {
  return subscripts.findIndex((value) => !value || mentions(value, iterator));
}

function movesAlongRow(access: Access, iterator: string): boolean {
  return movesWith(access, iterator) === Math.max(0, access.subscripts.length - 1);
}

function sumsOver({ accesses }: Statement, iterator: string): boolean {
  const moving = accesses.filter((access) => movesWith(access, iterator) >= 0);
  return moving.length > 1 && moving.every((access) => access.kind === "read" && movesAlongRow(access, iterator));
}

/** The loop of a sum leaves the result in place, and walks along the rows of the factors. */
export function isSumLoop(member: Member, statement: Statement): boolean {
  const iterator = iteratorOf(member, statement);
  return iterator !== undefined && sumsOver(statement, iterator);
}

/** The loop of a filter moves a factor along the same row as the loop of its sum does. */
export function isFilterLoop(member: Member, statement: Statement): boolean {
  const iterator = iteratorOf(member, statement);
  const sums = iteratorNames(statement).filter((name) => sumsOver(statement, name));
  return (
    iterator !== undefined &&
    !sums.includes(iterator) &&
    statement.accesses.some(
      (access) => movesAlongRow(access, iterator) && sums.some((sum) => movesAlongRow(access, sum)),
    )
  );
}

/** The nest's loops in that order for its heaviest statement, or as they are where they cannot be interchanged. */
export function sumsInnermost({ members, body, heavy }: Nest, { setting, open }: Site): readonly Member[] {
  const statement = setting.statements.get(heavy[0]!)!;
  const filter = members.findLast((member) => isFilterLoop(member, statement));
  const sum = hasBand(body) ? undefined : members.findLast((member) => isSumLoop(member, statement));
  if (!(sum || hasBand(body)) || !members.every((member) => setting.order.allows(open, member))) return members;
  const inner = [filter, sum].filter((member) => member !== undefined);
  return [...members.filter((member) => !inner.includes(member)), ...inner];
}
