/** Reads off a nest what a register tile needs: which loops accumulate into one cell, and which operands are reused. */
import { expressionsOf } from "../ir/action.js";
import { roundedOperandsOf } from "../ir/contraction.js";
import { dependsOn, expressionKey, isLazy, operandsOf, type Element, type Expression } from "../ir/expression.js";
import type { Member } from "../ir/schedule-tree.js";
import { arrayNamed, iteratorNames, type Statement } from "../ir/scop.js";
import { hasVectorForm } from "../ir/types.js";
import { coefficientOf, mentions } from "../polyhedral/affine.js";
import { hasBand, sourceLoopOf, type Nest, type Site } from "./site.js";

/** Members by their place in the nest. */
interface Roles {
  /** The written cell doesn't move with these. */
  readonly reductions: readonly number[];
  /** It moves along its row with this one. */
  readonly lanes: number;
  readonly others: readonly number[];
}

export interface Accumulation extends Roles {
  /** The statements that share a tile with the heaviest, and how many of them accumulate. */
  readonly together: readonly Statement[];
  readonly accumulators: number;
  /** The widest type in the arithmetic. */
  readonly bytes: number;
}

/** The one iterator of the statement that the member follows. */
export function iteratorOf(member: Member, statement: Statement): string | undefined {
  const used = iteratorNames(statement).filter((name) => mentions(member.schedule.get(statement.id)!, name));
  return used.length === 1 ? used[0] : undefined;
}

export function assignmentOf({ body: [action, other] }: Statement): { target: Element; value: Expression } | undefined {
  return action?.kind === "assign" && action.target.kind === "element" && !other
    ? { target: action.target, value: action.value }
    : undefined;
}

/** Cells a few steps apart, as in complex numbers or pixels, are gathered once for a whole accumulation. */
function isNear(step: number): boolean {
  return step >= 1 && step <= 4;
}

function rolesIn(statement: Statement, nest: Nest): Roles | undefined {
  const target = assignmentOf(statement)?.target;
  const iterators = nest.members.map((member) => iteratorOf(member, statement));
  if (!target || iterators.includes(undefined) || new Set(iterators).size < iterators.length) return undefined;
  const last = target.subscripts.at(-1);
  if (last?.kind !== "index" || target.subscripts.some(({ kind }) => kind !== "index")) return undefined;
  const lanes = nest.members.findLastIndex(
    (member, at) =>
      isNear(
        coefficientOf(last.value, iterators[at]!) * coefficientOf(member.schedule.get(statement.id)!, iterators[at]!),
      ) && !target.subscripts.slice(0, -1).some((subscript) => dependsOn(subscript, iterators[at])),
  );
  const places = [...nest.members.keys()];
  const reductions = places.filter((at) => !dependsOn(target, iterators[at]));
  if (lanes < 0) return undefined;
  return { reductions, lanes, others: places.filter((at) => at !== lanes && !reductions.includes(at)) };
}

/** The roles of the members, where the heavy statements agree on them or only compute temporaries for the others. */
export function accumulationOf(nest: Nest, site: Site): Accumulation | undefined {
  if (hasBand(nest.body)) return undefined;
  const { scop, statements: byId } = site.setting;
  const statements = nest.heavy.map((id) => byId.get(id)!);
  const roles = statements.map((statement) => rolesIn(statement, nest));
  const isIntermediate = (at: number): boolean =>
    roles[at]?.reductions.length === 0 &&
    arrayNamed(scop, assignmentOf(statements[at]!)!.target.array).layout.kind === "temporary";
  const [first, ...others] = roles.filter((_, at) => !isIntermediate(at));
  if (
    !first ||
    first.reductions.length === 0 ||
    others.some((other) => JSON.stringify(other) !== JSON.stringify(first))
  )
    return undefined;
  const bytes = widestBytes(statements);
  if (!bytes) return undefined;
  // Statements of one source loop run in one tile, and share its registers.
  const together = statements.filter((statement) => sourceLoopOf(statement) === sourceLoopOf(statements[0]!));
  const accumulators = together.filter((statement) => !isIntermediate(statements.indexOf(statement))).length;
  return {
    ...first,
    together,
    accumulators: Math.max(1, accumulators),
    bytes,
  };
}

/** The size of the widest type that the statements compute with, if they are assignments that have a vector form. */
export function widestBytes(statements: readonly Statement[]): number | undefined {
  const types = statements
    .flatMap(({ body }) => expressionsOf(body))
    .flatMap((root) => valueNodesOf(root).map(({ type }) => type));
  return statements.every(assignmentOf) && types.every(hasVectorForm)
    ? Math.max(...types.map(({ bits }) => bits)) / 8
    : undefined;
}

/** The nodes of an expression but those of subscripts. */
function valueNodesOf(node: Expression): Expression[] {
  return [node, ...(node.kind === "element" ? [] : operandsOf(node).flatMap(valueNodesOf))];
}

/** Whether computing the node early, and for points that don't need it, is harmless. */
function isPackable(node: Expression): boolean {
  if (node.kind === "element") return node.subscripts.every(({ kind }) => kind === "index");
  if (node.kind === "literal" || node.kind === "captured") return true;
  const isWidening = node.kind === "convert" && node.operand.type.kind === "integer";
  const isFloat =
    (node.kind === "binary" || node.kind === "unary" || node.kind === "convert") && node.type.kind === "float";
  return (isFloat || isWidening) && operandsOf(node).every(isPackable);
}

/** The largest parts of the value that move with one member and the reductions, but that all iterations of another share. */
export function reusedOperands(
  statement: Statement,
  moving: Member,
  sharing: Member | undefined,
  reducing: readonly Member[],
): Expression[] {
  const [along, across] = [iteratorOf(moving, statement), sharing && iteratorOf(sharing, statement)];
  const reductions = reducing.map((member) => iteratorOf(member, statement));
  const found = new Map<string, Expression>();
  const visit = (node: Expression): void => {
    const isOperand =
      dependsOn(node, along) && !dependsOn(node, across) && reductions.some((iterator) => dependsOn(node, iterator));
    if (isOperand && isPackable(node)) found.set(expressionKey(node), found.get(expressionKey(node)) ?? node);
    else if (node.kind !== "element")
      roundedOperandsOf(node)
        .slice(0, isLazy(node) ? 1 : undefined)
        .forEach(visit);
  };
  visit(assignmentOf(statement)!.value);
  return [...found.values()];
}

/** Whether the statement may run for points that don't exist: it does float arithmetic on its cell and these operands. */
export function mayPad(statement: Statement, packed: readonly Expression[]): boolean {
  const { target, value } = assignmentOf(statement)!;
  const safe = new Set([target, ...packed].map(expressionKey));
  const isSafe = (node: Expression): boolean => {
    if (safe.has(expressionKey(node)) || node.kind === "literal" || node.kind === "captured") return true;
    const isOperation =
      node.kind === "binary" || node.kind === "unary" || node.kind === "convert" || node.kind === "conditional";
    const isFloat = node.type.kind === "float" || (node.kind === "binary" && node.left.type.kind === "float");
    return isOperation && isFloat && operandsOf(node).every(isSafe);
  };
  return target.type.kind === "float" && isSafe(value);
}
