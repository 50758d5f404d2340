/**
 * Recognizes loops whose result one iteration decides: the first or last with the least or greatest key, or the last that
 * passes a test. Whatever the others store, that one overwrites.
 *
 *     if (ok[i] && a[i] > best) best = a[i], at = i;      the first i with ok[i] and the greatest a[i]
 *     if (a[i] <= a[at]) at = i;                          the last i with the least a[i]
 *     if (a[i] != b[i]) at = i;                           the last i with a[i] != b[i]
 */
import { coefficientOf, hasFloor } from "../polyhedral/affine.js";
import { binary, convert, dependsOn, expressionKey, isTest, mapOperands, nodesOf, rewrite } from "./expression.js";
import type { Element, Expression } from "./expression.js";
import { mayRaise } from "./floating-point.js";
import type { Node } from "./loop-ast.js";
import { netEffectOf, not, type Update } from "./net-effect.js";
import { isContiguous, type Scop } from "./scop.js";
import { FLOAT, hasVectorForm, INT, type ScalarType } from "./types.js";

export interface Ranking {
  /** In the narrowest type that holds it. */
  readonly key: Expression;
  readonly beats: "<" | ">";
  /** The source's comparison with the best so far. */
  readonly test: Expression;
  /** A NaN among the keys passes that test, and so the search starts anew. */
  readonly takesNaN: boolean;
}

export interface Search {
  /** Each is evaluated only where those before it hold, and the key only where all do. None reads what the loop stores. */
  readonly filters: readonly Expression[];
  readonly ranking?: Ranking;
  readonly winner: "first" | "last";
  /** What the winner stores. No value reads what the loop stores. */
  readonly stores: readonly Update[];
}

interface Conjunct {
  readonly test: Expression;
  /** It is evaluated only where those before it hold. */
  readonly isGuarded: boolean;
}

function holdsAll(type: ScalarType, of: ScalarType): boolean {
  if (type.kind !== of.kind) return false;
  return type.signed === of.signed ? type.bits >= of.bits : type.signed && type.bits > of.bits;
}

/** The same value, without the conversions around it that cannot change it. */
function narrowed(node: Expression): Expression {
  if (node.kind === "call" && /^(__builtin_)?fabsf?$/.test(node.callee)) {
    const operand = narrowed(node.operands[0]!);
    return operand.type.name === FLOAT.name
      ? { ...node, type: FLOAT, callee: "__builtin_fabsf", operands: [operand] }
      : node;
  }
  if (node.kind !== "convert") return node;
  const operand = narrowed(node.operand);
  return holdsAll(node.type, operand.type) ? operand : { ...node, operand };
}

function valueKey(root: Expression): string {
  const subscript = (node: Expression): Expression =>
    node.kind === "convert" && node.operand.kind === "index" && node.type.bits >= node.operand.type.bits
      ? node.operand
      : narrowed(node);
  const plain = (node: Expression): Expression =>
    mapOperands(node, (operand) => plain(node.kind === "element" ? subscript(operand) : operand));
  return expressionKey(plain(narrowed(root)));
}

function conjunctsOf(test: Expression, isGuarded: boolean): Conjunct[] {
  if (test.kind !== "binary" || !test.operator.startsWith("&") || !isTest(test)) return [{ test, isGuarded }];
  return [...conjunctsOf(test.left, isGuarded), ...conjunctsOf(test.right, isGuarded || test.operator === "&&")];
}

/** The tests under which the place changes, and its value then. */
function guardedStore(update: Update, tests: readonly Conjunct[] = [], isLazy = false): [Conjunct[], Update] {
  const { place, value } = update;
  const isOld = (node: Expression): boolean => valueKey(convert(node, place.type)) === expressionKey(place);
  const node = value.kind === "convert" ? value.operand : value;
  const under = (test: Expression, taken: Expression, guards: boolean): [Conjunct[], Update] =>
    guardedStore({ ...update, value: convert(taken, place.type) }, [...tests, ...conjunctsOf(test, isLazy)], guards);
  if (node.kind === "conditional") {
    const guards = isLazy || !node.eager;
    if (isOld(node.whenFalse)) return under(node.condition, node.whenTrue, guards);
    if (isOld(node.whenTrue)) return under(not(node.condition), node.whenFalse, guards);
  }
  const extremum = node.kind === "call" ? /^(?:__builtin_)?f(min|max)f?$/.exec(node.callee)?.[1] : undefined;
  const operands = node.kind === "call" && extremum ? node.operands : [];
  const old = operands.find((operand) => valueKey(operand) === expressionKey(place));
  const other = operands.find((operand) => operand !== old);
  // C leaves open which of two zeros `fmax` gives.
  if (old && other) return under(not(binary(extremum === "max" ? "<=" : ">=", other, old)), other, isLazy);
  return [[...tests], update];
}

function searchOf(
  tests: readonly Conjunct[],
  stores: readonly Update[],
  counter: string,
  readsState: (root: Expression) => boolean,
): Search | undefined {
  if (stores.some(({ value }) => readsState(value))) return undefined;
  const at = tests.findIndex(({ test }) => readsState(test));
  const filters = tests.filter((_, place) => place !== at).map(({ test }) => test);
  if (at < 0) return { filters, winner: "last", stores };
  if (filters.some(readsState) || tests.slice(at + 1).some(({ isGuarded }) => isGuarded)) return undefined;
  const { test } = tests[at]!;
  const isNegated = test.kind === "unary" && test.operator === "!";
  const comparison = isNegated ? test.operand : test;
  if (comparison.kind !== "binary" || !/^[<>]=?$/.test(comparison.operator)) return undefined;
  const { operator, left, right } = comparison;
  const [key, best] = readsState(left) ? [right, left] : [left, right];
  const stored = new Map(stores.map(({ place, value }) => [expressionKey(place), value]));
  const next = rewrite(best, (node) => stored.get(expressionKey(node)));
  if (readsState(key) || dependsOn(best, counter) || valueKey(next) !== valueKey(key)) return undefined;
  const beats = (operator.startsWith(">") === (key === left)) === isNegated ? "<" : ">";
  const ranking: Ranking = { key: narrowed(key), beats, test, takesNaN: isNegated && left.type.kind === "float" };
  return { filters, ranking, winner: operator.endsWith("=") === isNegated ? "first" : "last", stores };
}

/** All that each iteration must compute. */
export function probesOf({ filters, ranking }: Search): Expression[] {
  return [...filters, ...(ranking ? [ranking.key] : [])];
}

/** Whether the cells of neighbouring iterations are one vector in memory. */
export function isUnitStrideIn(scop: Scop, counter: string, { array, subscripts }: Element): boolean {
  const [last, known] = [subscripts.at(-1), scop.arrays.find(({ name }) => name === array)];
  if (last?.kind !== "index" || hasFloor(last.value) || coefficientOf(last.value, counter) !== 1) return false;
  return (!known || isContiguous(known)) && !subscripts.slice(0, -1).some((other) => dependsOn(other, counter));
}

function hasVectors(search: Search, counter: string, scop: Scop): boolean {
  const isFit = (node: Expression, isGuarded: boolean): boolean => {
    if (!hasVectorForm(node.type)) return false;
    if (node.kind === "call") return /^(__builtin_)?(fabsf?|l{0,2}abs)$/.test(node.callee);
    // Narrow cells have no masked loads.
    return (
      node.kind !== "element" || (isUnitStrideIn(scop, counter, node) && !(isGuarded && node.type.bits < INT.bits))
    );
  };
  const probes = probesOf(search);
  const first = new Set(probes[0] && nodesOf(probes[0]).map(expressionKey));
  return probes.every(
    (probe) =>
      !(scop.readsFlags && mayRaise(binary("==", probe, probe))) &&
      nodesOf(probe).every((node) => !dependsOn(node, counter) || isFit(node, !first.has(expressionKey(node)))),
  );
}

/** The searches that the body of a loop consists of, where they can run in vectors and compilers don't see that. */
export function searchesIn(body: readonly Node[], counter: string, scop: Scop): Search[] | undefined {
  const updates = netEffectOf(body)?.filter(({ isNew }) => !isNew) ?? [];
  if (updates.some(({ place }) => dependsOn(place, counter))) return undefined;
  const state = new Set(updates.map(({ place }) => expressionKey(place)));
  const readsState = (root: Expression): boolean => nodesOf(root).some((node) => state.has(expressionKey(node)));
  const groups = new Map<string, { tests: Conjunct[]; stores: Update[] }>();
  for (const [tests, store] of updates.map((update) => guardedStore(update))) {
    const key = tests.map(({ test, isGuarded }) => expressionKey(test) + isGuarded).join();
    groups.set(key, { tests, stores: [...(groups.get(key)?.stores ?? []), store] });
  }
  const searches = [...groups.values()].map(({ tests, stores }) => searchOf(tests, stores, counter, readsState));
  if (!searches.every((search): search is Search => !!search && hasVectors(search, counter, scop))) return undefined;
  const isNews = ({ filters, ranking, stores }: Search): boolean =>
    filters.some((filter) => dependsOn(filter, counter) && nodesOf(filter).some(({ kind }) => kind === "element")) ||
    (ranking !== undefined &&
      (ranking.key.type.kind === "float" || stores.some(({ value }) => valueKey(value) !== valueKey(ranking.key))));
  return searches.some(isNews) ? searches : undefined;
}

/** Narrow lanes take no more than 32 bytes, since not every processor with wider vectors has such lanes in them. */
export function lanesFor(searches: readonly Search[], counter: string, vectorBytes: number): number {
  const nodes = searches.flatMap(probesOf).flatMap((probe) => nodesOf(probe));
  const bits = Math.max(
    8,
    ...nodes.map((node) => (node.kind !== "index" && dependsOn(node, counter) ? node.type.bits : 0)),
  );
  return (8 * (bits < INT.bits ? Math.min(32, vectorBytes) : vectorBytes)) / bits;
}

/** Shorter loops don't repay the work after the vectors. */
export function leastTripsFor(lanes: number): number {
  return Math.max(48, 2 * lanes);
}
