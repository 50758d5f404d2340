/**
 * Turns control flow that depends on data into choices under a flag, so that it does no harm to go on with a `while` whose
 * condition has failed. Several runs of the code can then share each trip, until the last is done.
 *
 *     while (x > 1) {                  active = x > 1;
 *       if (x & 1) odd++;       =>     while (active) {
 *       x >>= 1;                         odd, x, active = active && x & 1 ? odd + 1 : odd, active ? x >> 1 : x, active && x >> 1 > 1;
 *     }                                }
 *
 * Invariant: where a flag is 0, the code under it changes nothing, and evaluates nothing that could trap.
 */
import { conjunctsOf } from "./condition.js";
import { changesOf, storageOf, usesOf } from "./effects.js";
import { affineCellOf, alwaysEvaluated, binary, constant, convert, expressionKey, isTest } from "./expression.js";
import { mapOperands, nodesOf, operandsOf, rewrite } from "./expression.js";
import type { Expression, Local } from "./expression.js";
import { descendantsOf, type Node } from "./loop-ast.js";
import { assuming, netEffectOf, not, type Update } from "./net-effect.js";
import { flatten, localNameFor, mapExpressions } from "./nodes.js";
import { mayTrap } from "./traps.js";
import { INDEX, INT, wrappingOf, type ScalarType } from "./types.js";
import { expressionsOfNode, expressionsOfProgram } from "./uses.js";

interface Setting {
  /** As wide as the widest value, so that its masks need no conversion. */
  readonly flagType: ScalarType;
  readonly fresh: (hint: string) => string;
}

function smallLiteralIn(node: Expression): number | undefined {
  if (node.kind === "convert" && node.type.bits >= node.operand.type.bits) return smallLiteralIn(node.operand);
  return node.kind === "literal" && /^[1-9]\d{0,8}[ul]*$/i.test(node.text) ? parseInt(node.text) : undefined;
}

/** Whether it divides or shifts by a constant, which has a vector form and is defined for all values. */
function isByConstant(node: Expression): boolean {
  if (node.kind !== "binary" || node.type.kind !== "integer") return false;
  const amount = smallLiteralIn(node.right);
  if (amount === undefined) return false;
  if (node.operator === ">>" || node.operator === "<<")
    return amount < node.type.bits && (node.operator === ">>" || !node.type.signed);
  return "/%".includes(node.operator) && (node.type.bits <= INT.bits || Number.isInteger(Math.log2(amount)));
}

function isHarmless(node: Expression): boolean {
  const operands = operandsOf(node);
  const mayItself = mayTrap(node, new Set(operands.map(expressionKey))) && !isByConstant(node);
  return !mayItself && operands.every(isHarmless);
}

function testOf(node: Expression): Expression {
  return isTest(node) ? node : binary("!=", node, constant(0, node.type));
}

/** With signed arithmetic that wraps, and without branches around what is then harmless. */
export function branchFree(given: Expression): Expression {
  if (given.kind === "element") return given;
  const node = mapOperands(given, branchFree);
  if (node.kind === "conditional")
    return { ...node, eager: node.eager || (isHarmless(node.whenTrue) && isHarmless(node.whenFalse)) };
  if (node.kind !== "binary") return node;
  const { operator, left, right, type } = node;
  if ((operator === "&&" || operator === "||") && isHarmless(right))
    return binary(operator === "&&" ? "&" : "|", testOf(left), testOf(right));
  if ("/%".includes(operator) && isByConstant(node)) {
    const suffix = (type.signed ? "" : "u") + "l".repeat(type.name.split("long").length - 1);
    return { ...node, right: { kind: "literal", type, text: smallLiteralIn(right) + suffix } };
  }
  if (type.kind !== "integer" || !type.signed || !["+", "-", "*", "<<"].includes(operator)) return node;
  const wrapping = wrappingOf(type);
  return convert(binary(operator, convert(left, wrapping), operator === "<<" ? right : convert(right, wrapping)), type);
}

/** `test ? value : old`, where one choice serves for nested ones that keep the old value too. */
function under(test: Expression, value: Expression, old: Expression): Expression {
  if (value.kind === "conditional" && isHarmless(branchFree(value.condition))) {
    const { condition, whenTrue, whenFalse } = value;
    if (expressionKey(whenFalse) === expressionKey(old)) return under(binary("&&", test, condition), whenTrue, old);
    if (expressionKey(whenTrue) === expressionKey(old))
      return under(binary("&&", test, not(condition)), whenFalse, old);
  }
  return { kind: "conditional", type: value.type, condition: test, whenTrue: value, whenFalse: old };
}

function flagOf(condition: Expression, { flagType }: Setting): Expression {
  const [whenTrue, whenFalse] = [constant(1, flagType), constant(0, flagType)];
  return { kind: "conditional", type: flagType, condition, whenTrue, whenFalse };
}

interface Predicate {
  readonly flag: Local;
  /** It holds where the code starts, if the flag is set. */
  readonly known?: Expression;
}

/** Code without `while`. All its new values are computed before the first is stored. */
function straight(
  nodes: readonly Node[],
  later: readonly Node[],
  predicate: Predicate | undefined,
  { fresh }: Setting,
): Node[] | undefined {
  if (!predicate && nodes.every(({ kind }) => kind === "assign" || kind === "declare")) return [...nodes];
  const used = usesOf(later);
  const updates = netEffectOf(nodes)?.filter(({ place, isNew }) => !isNew || used.has(storageOf(place)));
  const maySkipStore = ({ place, value }: Update): boolean =>
    place.kind === "element" &&
    (!!predicate || nodesOf(value).some((node) => expressionKey(node) === expressionKey(place)));
  if (!updates || updates.some(maySkipStore)) return undefined;
  const [values, stores]: [Node[], Node[]] = [[], []];
  for (const { place, value: given, isNew } of updates) {
    const own = predicate?.known ? assuming(predicate.known, true, given) : given;
    const old =
      isNew || (place.kind === "local" && place.name === predicate?.flag.name) ? constant(0, place.type) : place;
    const value = branchFree(predicate ? under(testOf(predicate.flag), own, old) : own);
    const local = isNew ? (place as Local) : { kind: "local" as const, type: place.type, name: fresh("next") };
    values.push({ kind: "declare", local, value });
    if (!isNew) stores.push({ kind: "assign", target: place, value: local });
  }
  return [...values, ...stores];
}

export function hasWhile(nodes: readonly Node[]): boolean {
  return descendantsOf(nodes).some(({ kind }) => kind === "while");
}

type While = Extract<Node, { kind: "while" }>;

/** The cells that each trip reads and none changes are loaded once, where the flag says that there is a first trip. */
function withLoadsAhead(loop: While, flag: Local, { fresh }: Setting): [ahead: Node[], loop: While] {
  const changes = changesOf(loop.body);
  const cells = [...conjunctsOf(loop.condition), ...flatten(loop.body).flatMap(expressionsOfNode)]
    .flatMap(alwaysEvaluated)
    .filter((node) => node.kind === "element")
    .filter((cell) => cell.type.bits >= INT.bits && affineCellOf(cell) && !changes.has(storageOf(cell)));
  const locals = new Map<string, Local>();
  const ahead = [...new Map(cells.map((cell) => [expressionKey(cell), cell]))].map(([key, cell]): Node => {
    const local: Local = { kind: "local", type: cell.type, name: localNameFor(cell, "in", fresh) };
    locals.set(key, local);
    return { kind: "declare", local, value: under(testOf(flag), cell, constant(0, cell.type)) };
  });
  const [changed] = mapExpressions([loop], (root) => rewrite(root, (node) => locals.get(expressionKey(node))));
  return [ahead, changed as While];
}

/** The lists that replace a node with a `while` in it. */
function controlled(node: Node, outer: Local | undefined, setting: Setting): (Node[] | undefined)[] {
  const open = (condition: Expression): [Local, Node[]] => {
    const local: Local = { kind: "local", type: setting.flagType, name: setting.fresh("active") };
    const value = flagOf(condition, setting);
    return [
      local,
      [
        {
          kind: "declare",
          local,
          value: branchFree(outer ? under(testOf(outer), value, constant(0, local.type)) : value),
        },
      ],
    ];
  };
  if (node.kind === "if") {
    const [[taken, before], [other, beside]] = [open(node.condition), open(not(node.condition))];
    const whenTrue = predicatedList(node.whenTrue, { flag: taken }, setting);
    if (node.whenFalse.length === 0) return [before, whenTrue];
    return [before, beside, whenTrue, predicatedList(node.whenFalse, { flag: other }, setting)];
  }
  if (node.kind !== "while") return [undefined];
  const [flag, before] = open(node.condition);
  const [ahead, { condition, body: trip }] = withLoadsAhead(node, flag, setting);
  const again: Node = { kind: "assign", target: flag, value: flagOf(condition, setting) };
  // Over the old values the test is ready sooner, but it would repeat the loads that are left, and lane by lane.
  const hasLoads = expressionsOfProgram(trip).some((root) => nodesOf(root).some(({ kind }) => kind === "element"));
  const parts = hasLoads
    ? [predicatedList(trip, { flag, known: condition }, setting), predicatedList([again], { flag }, setting)]
    : [predicatedList([...trip, again], { flag, known: condition }, setting)];
  const body = parts.every((part) => part !== undefined) && parts.flat();
  return [before, ahead, body ? [{ kind: "while", condition: testOf(flag), body }] : undefined];
}

function predicatedList(
  given: readonly Node[],
  predicate: Predicate | undefined,
  setting: Setting,
): Node[] | undefined {
  const nodes = flatten(given);
  const at = nodes.findIndex((node) => hasWhile([node]));
  if (at < 0) return straight(nodes, [], predicate, setting);
  const parts = [
    straight(nodes.slice(0, at), nodes.slice(at), predicate, setting),
    ...controlled(nodes[at]!, predicate?.flag, setting),
    predicatedList(nodes.slice(at + 1), predicate && { flag: predicate.flag }, setting),
  ];
  return parts.every((part) => part !== undefined) ? parts.flat() : undefined;
}

/** What the `while` loops among the nodes evaluate. */
export function repeatedIn(nodes: readonly Node[]): Expression[] {
  return expressionsOfProgram(descendantsOf(nodes).filter(({ kind }) => kind === "while"));
}

/** The bits of the widest value in the `while` loops. */
export function widestIn(nodes: readonly Node[]): number {
  return widestOf(repeatedIn(nodes));
}

function widestOf(roots: readonly Expression[]): number {
  const values = roots.flatMap((root) => nodesOf(root));
  return Math.max(INT.bits, ...values.map(({ kind, type }) => (kind === "index" ? 0 : type.bits)));
}

/** Undefined where the code stores to memory under a condition, or repeats what has no vector form. */
export function predicated(nodes: readonly Node[], fresh: (hint: string) => string): Node[] | undefined {
  const result = predicatedList(nodes, undefined, { flagType: widestIn(nodes) > INT.bits ? INDEX : INT, fresh });
  const isFit = (node: Expression): boolean => {
    if (node.kind === "element") return node.subscripts.every(({ kind }) => kind === "index");
    if (node.kind === "call") return /^(__builtin_)?(fabs|sqrt)f?$/.test(node.callee);
    return isByConstant(node) || !mayTrap(node, new Set(operandsOf(node).map(expressionKey)));
  };
  return result && repeatedIn(result).every((root) => nodesOf(root).every(isFit)) ? result : undefined;
}

/** The lanes for code with plain inner loops. More than eight seldom pay: cells are gathered, and rows may be short. */
export function lanesAroundLoops(roots: readonly Expression[], vectorBytes: number): number {
  return Math.min(8, (8 * vectorBytes) / widestOf(roots));
}
