/**
 * Runs a body with branches symbolically, as in gated single assignment: each cell that it may write gets one value,
 * a choice among those of the paths. A value that the body reads back is named by a temporary.
 *
 * Invariant: each element in the result means the cell's contents before the body.
 */
import type { Action } from "../../ir/action.js";
import { affineCellOf, binary, constant, convert, expressionKey, mapOperands, nodesOf } from "../../ir/expression.js";
import type { Element, Expression, Local } from "../../ir/expression.js";
import { INT } from "../../ir/types.js";
import { isConstant, minus } from "../../polyhedral/affine.js";
import { onEveryPath } from "./speculation.js";

/** In a statement or a value. Each branch can double a value, so this also bounds the work. */
export const MOST_NODES = 400;

export interface Store {
  readonly target: Element;
  readonly value: Expression;
}

export interface BodyValues {
  /** Of the temporaries, each before its uses. `guarded` is the value where the source computes it, and else 0. */
  readonly definitions: readonly (Store & { readonly guarded: Expression })[];
  /** `isCertain` where every path stores. */
  readonly stores: readonly (Store & { readonly isCertain: boolean })[];
  /** The keys of what every path evaluates, or stores to. */
  readonly evaluated: ReadonlySet<string>;
}

export type NewTemporary = (hint: string, value: Expression) => Element;

interface Held {
  readonly place: Element | Local;
  /** Gives way to a temporary at the first read. */
  value: Expression;
  readonly isCertain: boolean;
  readonly path: State["path"];
}

interface State {
  /** The condition under which the source comes here. */
  readonly path: Expression | undefined;
  readonly held: Map<string, Held>;
  readonly evaluated: Set<string>;
}

export function mayBeSameCell(a: Element, b: Element): boolean {
  if (a.array !== b.array) return false;
  const [first, second] = [affineCellOf(a), affineCellOf(b)];
  const gaps = first && second ? first.map((subscript, at) => minus(subscript, second[at]!)) : [];
  return !gaps.some((gap) => isConstant(gap) && gap.constant !== 0);
}

/** The value as an operand. A choice among narrow values is not narrowed and widened again. */
function promoted(value: Expression): Expression {
  if (value.type.bits >= INT.bits) return value;
  const isNarrow = (node: Expression): boolean =>
    node.kind === "conditional"
      ? isNarrow(node.whenTrue) && isNarrow(node.whenFalse)
      : node.kind === "convert" && node.type.name === INT.name && node.operand.type.name === value.type.name;
  return value.kind === "convert" && isNarrow(value.operand) ? value.operand : convert(value, INT, true);
}

function choice(condition: Expression, whenTrue: Expression, whenFalse: Expression): Expression {
  const [trueKey, falseKey] = [expressionKey(whenTrue), expressionKey(whenFalse)];
  if (trueKey === falseKey) return whenTrue;
  if (whenTrue.kind === "conditional" && expressionKey(whenTrue.whenFalse) === falseKey)
    return choice(binary("&&", condition, whenTrue.condition), whenTrue.whenTrue, whenFalse);
  const arms = { whenTrue: promoted(whenTrue), whenFalse: promoted(whenFalse) };
  return convert({ kind: "conditional", type: arms.whenTrue.type, condition, ...arms }, whenTrue.type, true);
}

/** Undefined where the body loops or grows too large, or where it is open whether two of its elements are one cell. */
export function valuesOf(body: readonly Action[], newTemporary: NewTemporary): BodyValues | undefined {
  const definitions: BodyValues["definitions"][number][] = [];
  let isKnown = true;
  const isAmbiguous = (element: Element, { held }: State): boolean =>
    [...held].some(
      ([key, { place }]) => place.kind === "element" && key !== expressionKey(element) && mayBeSameCell(place, element),
    );
  const resolved = (node: Expression, state: State): Expression => {
    if (node.kind !== "element" && node.kind !== "local")
      return mapOperands(node, (operand) => resolved(operand, state));
    const held = state.held.get(expressionKey(node));
    if (node.kind === "local" ? !held : isAmbiguous(node, state)) isKnown = false;
    if (!held) return mapOperands(node, (operand) => resolved(operand, state));
    if (nodesOf(held.value).some(({ kind }) => !["element", "index", "literal", "captured"].includes(kind))) {
      const target = newTemporary(node.kind === "local" ? node.name : node.array, held.value);
      const { value, path } = held;
      definitions.push({ target, value, guarded: path ? choice(path, value, constant(0, value.type)) : value });
      held.value = target;
    }
    return held.value;
  };
  const evaluate = (expression: Expression, state: State): Expression => {
    const value = resolved(expression, state);
    for (const key of onEveryPath(value)) state.evaluated.add(key);
    return value;
  };
  const run = (actions: readonly Action[], state: State): State => {
    for (const action of actions) {
      if (action.kind === "while") isKnown = false;
      else if (action.kind === "if") branch(evaluate(action.condition, state), action, state);
      else if (action.value) {
        const place = action.kind === "assign" ? action.target : action.local;
        const value = evaluate(action.value, state);
        if (place.kind === "element" && (!affineCellOf(place) || isAmbiguous(place, state))) isKnown = false;
        state.held.set(expressionKey(place), { place, value, isCertain: true, path: state.path });
        state.evaluated.add(expressionKey(place));
      }
    }
    return state;
  };
  const branch = (condition: Expression, action: Extract<Action, { kind: "if" }>, state: State): void => {
    const enter = (arm: readonly Action[], test: Expression): State => {
      const path = state.path ? binary("&&", state.path, test) : test;
      return run(arm, { path, held: new Map(state.held), evaluated: new Set(state.evaluated) });
    };
    const one = enter(action.whenTrue, condition);
    const other = enter(action.whenFalse, { kind: "unary", type: INT, operator: "!", operand: condition });
    for (const key of one.evaluated) if (other.evaluated.has(key)) state.evaluated.add(key);
    for (const [key, { place }] of new Map([...one.held, ...other.held])) {
      const sides = [one.held.get(key), other.held.get(key)];
      if (sides[0] === sides[1]) continue;
      if (place.kind === "element" && isAmbiguous(place, state)) isKnown = false;
      // A local has no value on a path that sets none, so any will do.
      const missing = place.kind === "local" ? constant(0, place.type) : place;
      const value = choice(condition, sides[0]?.value ?? missing, sides[1]?.value ?? missing);
      if (nodesOf(value).length > MOST_NODES) isKnown = false;
      if (!isKnown) return;
      state.held.set(key, { place, value, isCertain: sides.every((side) => side?.isCertain), path: state.path });
    }
  };
  const { held, evaluated } = run(body, { path: undefined, held: new Map(), evaluated: new Set() });
  const stores = [...held.values()].flatMap(({ place, value, isCertain }) =>
    place.kind === "element" ? [{ target: place, value, isCertain }] : [],
  );
  return isKnown ? { definitions, stores, evaluated } : undefined;
}
