/**
 * Recognizes statements that only fold a value into a cell, `cell = cell ⊕ x`, for an associative and commutative ⊕.
 *
 * Invariant: the cell's old value reaches nothing but its new value. A read that is spelled differently and may
 * still be that cell is no part of the update, so it keeps its ordinary dependences.
 */
import { expressionsOf, type Action, type Assign } from "../ir/action.js";
import { nodesOf, type Element, type Expression } from "../ir/expression.js";
import { accumulatorAt, foldOf } from "../ir/folds.js";
import type { ReductionOperator } from "../ir/schedule-tree.js";
import type { Access, Statement } from "../ir/scop.js";

export interface ReductionOptions {
  /** Whether floating-point operations count as associative. */
  readonly reassociate: boolean;
}

export interface Update {
  readonly operator: ReductionOperator;
  readonly write: Access;
  /** The first of `reads`. */
  readonly read: Access;
  /** All reads of the cell: a minimum spelled with `?:` has two. */
  readonly reads: readonly Access[];
  /** False where another order could overflow a signed type, unless the arithmetic is made unsigned. */
  readonly reorderable: boolean;
}

export function updateOf(statement: Statement, { reassociate }: ReductionOptions): Update | undefined {
  const found = soleAssignment(statement.body);
  if (found?.assign.target.kind !== "element") return undefined;
  const target = found.assign.target;
  if (target.type.kind === "bool" || (target.type.kind === "float" && !reassociate)) return undefined;

  const cell = accumulatorAt(target);
  const { value } = found.assign;
  const { conditions, declared } = found;
  const isGuard = conditions.length > 0 && cell.occursIn(conditions.at(-1)!);
  if ([...declared, ...(isGuard ? conditions.slice(0, -1) : conditions)].some(cell.occursIn)) return undefined;
  const fold = isGuard
    ? foldOf(
        { kind: "conditional", type: target.type, condition: conditions.at(-1)!, whenTrue: value, whenFalse: target },
        cell,
      )
    : foldOf(value, cell);
  if (!fold) return undefined;

  const nodes = expressionsOf(statement.body).flatMap((expression) => nodesOf(expression));
  const ids = new Set(nodes.filter(cell.is).map((node) => (node as Element).access));
  const reads = statement.accesses.filter((access) => access.kind === "read" && ids.has(access.id));
  const write = statement.accesses.find((access) => access.kind !== "read" && access.id === target.access);
  return write && reads.length > 0 ? { ...fold, write, read: reads[0]!, reads } : undefined;
}

export function isPartOf(update: Update | undefined, access: string): update is Update {
  return update !== undefined && (update.write.id === access || update.reads.some((read) => read.id === access));
}

/** The one assignment of a body, with the conditions around it and the values of the locals declared on the way. */
function soleAssignment(
  body: readonly Action[],
): { assign: Assign; conditions: Expression[]; declared: Expression[] } | undefined {
  const [last, leading] = [body.at(-1), body.slice(0, -1)];
  if (!last || leading.some((action) => action.kind !== "declare")) return undefined;
  const declared = expressionsOf(leading);
  if (last.kind === "assign") return { assign: last, conditions: [], declared };
  const inner = last.kind === "if" && last.whenFalse.length === 0 ? soleAssignment(last.whenTrue) : undefined;
  if (!inner || last.kind !== "if") return undefined;
  return { ...inner, conditions: [last.condition, ...inner.conditions], declared: [...declared, ...inner.declared] };
}
