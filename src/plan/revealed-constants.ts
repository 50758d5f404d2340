/**
 * Whether constant sizes could let a compiler work out a value that it gives other bits than the program would:
 *
 *     for (k < taps) { t = 0.1f * k;  y[i] += x[i + k] * tanhf(t); }     with taps = 7, no call of tanhf is left
 *
 * A compiler may know counters, sizes, variables from outside, the cells of a table that a written-out loop
 * picks, and whatever the nest computes from those.
 */
import { expressionsOf, type Action } from "../ir/action.js";
import { inexactlyFoldedOperandsOf } from "../ir/approximations.js";
import { nodesOf, type Element, type Expression, type Local } from "../ir/expression.js";
import { groupBy } from "../ir/groups.js";
import { descendantsOf } from "../ir/loop-ast.js";
import { arrayNamed, type Scop } from "../ir/scop.js";
import { variablesIn } from "../ir/uses.js";

type Variable = Element | Local;

interface Store {
  readonly target: Variable;
  readonly value: Expression;
}

function storesIn(actions: readonly Action[]): Store[] {
  return descendantsOf(actions).flatMap((action): Store[] => {
    if (action.kind === "assign") return [action];
    return action.kind === "declare" && action.value ? [{ target: action.local, value: action.value }] : [];
  });
}

function nameOf(variable: Variable): string {
  return variable.kind === "element" ? variable.array : `local ${variable.name}`;
}

function readsIn(value: Expression): Variable[] {
  return nodesOf(value).filter((node) => node.kind === "element" || node.kind === "local");
}

/** `longCounters` are those of the loops that no compiler writes out. */
export function mayRevealConstants(scop: Scop, longCounters: ReadonlySet<string>): boolean {
  const actions = scop.statements.flatMap(({ body }) => body);
  const stores = groupBy(storesIn(actions), ({ target }) => nameOf(target));
  const isSingle = (one: Variable): boolean => one.kind === "local" || one.subscripts.length === 0;
  const isInTable = (one: Variable): boolean =>
    one.kind === "element" &&
    !stores.has(one.array) &&
    (isSingle(one) || arrayNamed(scop, one.array).mayBeTable === true) &&
    ![...variablesIn(one.subscripts)].some((name) => longCounters.has(name));
  const computed = new Set(stores.keys());
  const mayBeKnown = (value: Expression): boolean =>
    readsIn(value).every((one) => computed.has(nameOf(one)) || isInTable(one));
  const varies = (value: Expression): boolean =>
    nodesOf(value).some(({ kind }) => ["index", "element", "local", "captured"].includes(kind));
  const storesKnown = ({ target, value }: Store): boolean =>
    mayBeKnown(value) && (isSingle(target) || readsIn(value).every((one) => nameOf(one) !== nameOf(target)));
  // The 0 from which a sum of data starts makes no constant of it.
  const staysKnown = (all: readonly Store[]): boolean =>
    all.every(storesKnown) || all.some((store) => storesKnown(store) && varies(store.value));
  for (let count = Infinity; computed.size < count;) {
    count = computed.size;
    for (const [name, all] of stores) if (!staysKnown(all)) computed.delete(name);
  }
  return expressionsOf(actions)
    .flatMap((root) => nodesOf(root))
    .flatMap(inexactlyFoldedOperandsOf)
    .some((operand) => mayBeKnown(operand) && varies(operand));
}
