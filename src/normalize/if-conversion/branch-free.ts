/** The plain assignments that do what a body with branches does. */
import {
  affineCellOf,
  binary,
  constant,
  expressionKey,
  nodesOf,
  type Element,
  type Expression,
} from "../../ir/expression.js";
import { arrayNamed, type Access, type Scop, type Statement } from "../../ir/scop.js";
import { mentions } from "../../polyhedral/affine.js";
import { bodyFlowOf } from "../../analysis/body-flow.js";
import { mayBeSameCell, valuesOf, type BodyValues, type NewTemporary, type Store } from "./body-values.js";
import type { ReductionOptions } from "../../analysis/reductions.js";
import type { SafeCells } from "./safe-cells.js";
import { addedWork, MOST_ADDED_WORK, withoutBranches, type Speculation } from "./speculation.js";

/** Past this much work in vain, a sum does better to ask whether any lane of a vector needs it. */
const MOST_ADDED_TO_SUMS = 30;

export interface Setting extends ReductionOptions {
  readonly scop: Scop;
  readonly cells: SafeCells;
}

/** `c ? n + x : n` as `n + (c ? x : 0)`, which is a reduction and overflows only where the source does. */
function asSum({ target, value }: Store): { operator: "+" | "-"; term: Expression } | undefined {
  const isOld = (node: Expression): boolean => expressionKey(node) === expressionKey(target);
  const termOf = (node: Expression, operator: "+" | "-"): Expression | undefined => {
    if (isOld(node)) return constant(0, node.type);
    if (node.kind === "binary" && node.operator === operator && isOld(node.left)) return node.right;
    if (node.kind !== "conditional") return undefined;
    const [whenTrue, whenFalse] = [termOf(node.whenTrue, operator), termOf(node.whenFalse, operator)];
    return whenTrue && whenFalse && { ...node, whenTrue, whenFalse };
  };
  const [added, taken] = [termOf(value, "+"), termOf(value, "-")];
  return added ? { operator: "+", term: added } : taken && { operator: "-", term: taken };
}

/** Each store follows those that read its cell. Where they read each other's, a value waits in a temporary. */
function inOrder(stores: readonly Store[], newTemporary: NewTemporary): Store[] {
  const isRead = (store: Store): boolean =>
    stores.some(
      (other) =>
        other !== store &&
        nodesOf(other.value).some((node) => node.kind === "element" && mayBeSameCell(node, store.target)),
    );
  const [first] = stores;
  if (!first) return [];
  const free = stores.find((store) => !isRead(store));
  const rest = inOrder(
    stores.filter((store) => store !== (free ?? first)),
    newTemporary,
  );
  if (free) return [free, ...rest];
  const waiting = newTemporary(first.target.array, first.value);
  return [{ target: waiting, value: first.value }, ...rest, { target: first.target, value: waiting }];
}

/** The reads of the array that may see what an earlier instance wrote. */
function exposedReads({ body, accesses }: Statement, name: string): Access[] {
  const reads = accesses.filter(({ array, kind }) => array === name && kind === "read");
  const served = reads.length > 0 ? bodyFlowOf(body).served : undefined;
  return reads.filter(({ id }) => !served?.has(id));
}

function updatesFloat(stores: readonly Store[]): boolean {
  return stores.some(({ target }) => target.type.kind === "float");
}

/** The stores that matter after the body, if each may happen in every instance. */
function lastingStores({ stores }: BodyValues, statement: Statement, setting: Setting): Store[] | undefined {
  const { scop, cells, reassociate } = setting;
  const isScratch = ({ array: name }: Element): boolean =>
    exposedReads(statement, name).length === 0 &&
    statement.accesses.some(({ array, kind }) => array === name && kind === "read");
  const isDead = ({ array }: Element): boolean =>
    !arrayNamed(scop, array).liveOut && scop.statements.every((other) => exposedReads(other, array).length === 0);
  const lasting = stores.filter(({ target }) => !isScratch(target) || !isDead(target));
  // A choice lengthens the chain of a sum, which pays only where that may be split.
  const mayWrite = (target: Element): boolean =>
    (reassociate && arrayNamed(scop, target.array).isUnshared === true && updatesFloat(lasting)) ||
    cells.mayWrite(statement, target);
  // Keeping the old value of a scratch variable would tie the iterations together.
  const isAllowed = lasting.every(({ target, isCertain }) => isCertain || (!isScratch(target) && mayWrite(target)));
  return isAllowed && lasting.length > 0 ? lasting : undefined;
}

/** Whether the innermost loop only gathers into cells, and has lanes: from an outer loop, or by reordering floats. */
function accumulates(stores: readonly Store[], { iterators }: Statement, reassociate: boolean): boolean {
  const subscripts = stores.flatMap(({ target }) => affineCellOf(target)!);
  const isReordered = reassociate && updatesFloat(stores);
  return (
    iterators.length > (isReordered ? 0 : 1) &&
    !subscripts.some((subscript) => mentions(subscript, iterators.at(-1)!.name))
  );
}

function isComplete(stores: readonly { target: Element; value: Expression | undefined }[]): stores is Store[] {
  return stores.every(({ value }) => value !== undefined);
}

export function storesFor(statement: Statement, setting: Setting, newTemporary: NewTemporary): Store[] | undefined {
  const { cells, reassociate } = setting;
  const values = valuesOf(statement.body, newTemporary);
  const lasting = values && lastingStores(values, statement, setting);
  if (!lasting) return undefined;
  const mayRead = (element: Element): boolean => element.access === undefined || cells.mayRead(statement, element);
  const attempt = (maySkip: boolean, mostWork: number): Store[] | undefined => {
    const how: Speculation = { evaluated: values.evaluated, mayRead, keepsBorders: false, maySkip, added: new Map() };
    const definitions = values.definitions.map(({ target, value, guarded }) => ({
      target,
      value: withoutBranches(maySkip ? guarded : value, how, false),
    }));
    const stores = lasting.map((store) => {
      const { target } = store;
      const sum = target.type.kind === "integer" || reassociate ? asSum(store) : undefined;
      const value = withoutBranches(sum?.term ?? store.value, how, true);
      return { target, value: sum && value ? binary(sum.operator, target, value) : value };
    });
    return isComplete(definitions) && isComplete(stores) && addedWork(how) <= mostWork
      ? [...definitions, ...inOrder(stores, newTemporary)]
      : undefined;
  };
  const isWhole = (node: Expression): boolean =>
    node.kind !== "element" || node.access === undefined || cells.isModelledWhole(statement, node);
  const maySkip = (): boolean =>
    [...values.definitions, ...lasting].every(({ value }) => nodesOf(value).every(isWhole));
  if (!accumulates(lasting, statement, reassociate)) return attempt(false, MOST_ADDED_WORK);
  return (
    attempt(false, MOST_ADDED_TO_SUMS) ??
    (maySkip() ? attempt(true, Infinity) : undefined) ??
    attempt(false, MOST_ADDED_WORK)
  );
}
