/**
 * If-conversion (Allen, Kennedy, Porterfield and Warren, "Conversion of control dependence to data dependence").
 * A branch on data becomes choices between values, which have a vector form. A statement is converted whole or not at all.
 *
 *     if (c > best) { best = c; arg = i; }           arg = c > best ? i : arg;
 *                                                    best = c > best ? c : best;
 *
 * Invariant: all values stay, and no added load, store or operation can trap or be seen by another thread. For
 * floating-point operations that is up to the guard, which finds their exceptions masked.
 */
import { expressionsOf, mapAction, type Action } from "../ir/action.js";
import { affineCellOf, alwaysEvaluated, expressionKey, mapOperands, nodesOf, readsData } from "../ir/expression.js";
import type { Element, Expression } from "../ir/expression.js";
import { maySpeculate } from "../ir/floating-point.js";
import type { Access, Scop, ScopArray, Statement } from "../ir/scop.js";
import { hasVectorForm, scalarOf } from "../ir/types.js";
import { MOST_NODES, type NewTemporary, type Store } from "./if-conversion/body-values.js";
import { storesFor, type Setting } from "./if-conversion/branch-free.js";
import { updateOf, type ReductionOptions } from "../analysis/reductions.js";
import { SafeCells } from "./if-conversion/safe-cells.js";
import { accessAt, freshName, withParts } from "./scop-edits.js";
import {
  addedWork,
  choosesByData,
  MOST_ADDED_WORK,
  onEveryPath,
  withoutBranches,
} from "./if-conversion/speculation.js";

const MOST_PARTS = 16;

/** A body without `if`, whose `?:`, `&&` and `||` no longer branch. */
function withEagerChoices(statement: Statement, { cells }: Setting): Statement {
  const freed = new Map<string | undefined, Element>();
  const change = (root: Expression): Expression => {
    if (!nodesOf(root).some(choosesByData)) return root;
    const mayRead = (element: Element): boolean => cells.mayRead(statement, element);
    const how = { evaluated: new Set(onEveryPath(root)), mayRead, keepsBorders: true, added: new Map() };
    const value = withoutBranches(root, how, true);
    const elements = value ? alwaysEvaluated(value).filter((node) => node.kind === "element") : [];
    const skipped = elements.filter(({ access }) => statement.accesses.find(({ id }) => id === access)!.conditional);
    if (!value || addedWork(how) > MOST_ADDED_WORK || !skipped.every(affineCellOf)) return root;
    for (const element of skipped) freed.set(element.access, element);
    return value;
  };
  const body = statement.body.map((action) => mapAction(action, change));
  const accesses = statement.accesses.map((access) =>
    freed.has(access.id)
      ? accessAt({ ...access, conditional: false }, access.array, affineCellOf(freed.get(access.id)!)!)
      : access,
  );
  return { ...statement, body, accesses };
}

function statementOf({ target, value }: Store, id: string, source: Statement): Statement {
  const accesses: Access[] = [];
  const certain = new Set([target, ...alwaysEvaluated(value)].map(expressionKey));
  const modelled = (element: Element, kind: Access["kind"]): Element => {
    const old = source.accesses.find((access) => access.id === element.access);
    const conditional = !certain.has(expressionKey(element));
    const own = { id: `${id}_${accesses.length}`, kind, conditional, span: old?.span ?? source.span };
    accesses.push(accessAt(own, element.array, affineCellOf(element)!));
    return { ...element, access: own.id };
  };
  const visit = (node: Expression): Expression =>
    node.kind === "element" ? modelled(node, "read") : mapOperands(node, visit);
  const body: Action[] = [{ kind: "assign", value: visit(value), target: modelled(target, "must-write") }];
  return { ...source, id, body, accesses };
}

/** The statements for a body with `if`, and the temporaries that they need. The first keeps the id. */
function split(statement: Statement, setting: Setting, taken: Set<string>): [Statement[], ScopArray[]] | undefined {
  const temporaries: ScopArray[] = [];
  const claimed = (name: string): string => (taken.add(name), name);
  const newTemporary: NewTemporary = (hint, { type }) => {
    const expands = /[A-Za-z_]\w*/.exec(hint)![0];
    const name = claimed(freshName(expands, taken));
    temporaries.push({
      name,
      expands,
      type: scalarOf(type),
      extents: [],
      layout: { kind: "temporary" },
      liveOut: false,
    });
    return { kind: "element", type, array: name, subscripts: [] };
  };
  const newId = (): string => {
    let number = setting.scop.statements.length;
    while (taken.has(`S${number}`)) number++;
    return claimed(`S${number}`);
  };
  const isAffine = ({ subscripts }: Access): boolean => !subscripts.includes(undefined);
  const stores = statement.accesses.every(isAffine) ? storesFor(statement, setting, newTemporary) : undefined;
  if (!stores || stores.length > MOST_PARTS) return undefined;
  if (stores.flatMap(({ value }) => nodesOf(value)).length > MOST_NODES) return undefined;
  const parts = stores.map((store, at) => statementOf(store, at === 0 ? statement.id : newId(), statement));
  const losesReduction = updateOf(statement, setting) && !updateOf(parts.at(-1)!, setting);
  return losesReduction ? undefined : [parts, temporaries];
}

function testsData(action: Action): boolean {
  return (
    action.kind === "if" && (readsData(action.condition) || [...action.whenTrue, ...action.whenFalse].some(testsData))
  );
}

export function convertBranches(scop: Scop, { reassociate }: ReductionOptions = { reassociate: false }): Scop {
  const setting: Setting = { scop, reassociate, cells: new SafeCells(scop) };
  const iterators = scop.statements.flatMap((statement) => statement.iterators);
  const taken = new Set([
    ...[...scop.arrays, ...scop.parameters, ...iterators].map(({ name }) => name),
    ...scop.statements.map(({ id }) => id),
  ]);
  const parts = new Map<string, Statement[]>();
  const arrays = [...scop.arrays];
  for (const statement of scop.statements) {
    const { id, body } = statement;
    const nodes = expressionsOf(body).flatMap((root) => nodesOf(root));
    if (statement.iterators.length === 0 || nodes.length > MOST_NODES) continue;
    if (!nodes.every(({ type }) => hasVectorForm(type)) || !maySpeculate(body, scop)) continue;
    if (body.some(testsData)) {
      const [statements, temporaries = []] = split(statement, setting, taken) ?? [];
      if (statements) parts.set(id, statements);
      arrays.push(...temporaries);
    } else if (body.every(({ kind }) => kind === "assign" || kind === "declare") && nodes.some(choosesByData)) {
      parts.set(id, [withEagerChoices(statement, setting)]);
    }
  }
  return parts.size === 0 ? scop : withParts({ ...scop, arrays }, parts);
}
