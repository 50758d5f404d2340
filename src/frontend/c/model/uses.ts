/** Finds the elements in the statements of a draft, with the instances that touch them and their subscripts' forms. */
import type { Action } from "../../../ir/action.js";
import { index, mapOperands, nodesOf, operandsOf, type Element, type Expression } from "../../../ir/expression.js";
import type { Span } from "../../../ir/source.js";
import { complement, intersect, UNIVERSE, type IntegerSet } from "../../../polyhedral/set.js";
import type { Evaluation } from "./assumptions.js";
import { conditionOf, narrowed, tidy } from "./conditions.js";
import type { Draft, DraftStatement } from "./draft.js";
import type { FittingConversion } from "./expressions.js";
import { asAffine } from "./polynomial.js";
import type { Fact } from "./facts.js";
import { formOf, type Form } from "./forms.js";
import { isStatic, mentionsCounter } from "./parameters.js";
import { spanOfElement, type Memory } from "./places.js";

export interface Use {
  readonly id: string;
  readonly statement: DraftStatement;
  readonly memory: Memory;
  readonly element: Element;
  readonly isWrite: boolean;
  readonly conditional: boolean;
  /** False where data decides whether it happens. */
  readonly certain: boolean;
  /** For rows: every path through its statement reads the same row pointer. */
  readonly readsRow: boolean;
  /** The conditions around it that are not affine. */
  readonly facts: readonly Fact[];
  /** The affine part of the conditions around it. */
  readonly when: IntegerSet;
  /** The statement's domain inside `when`. */
  readonly domain: IntegerSet;
  /** For each subscript, its form if it has one. */
  readonly forms: readonly (Form | undefined)[];
  readonly span: Span;
}

interface Position extends Evaluation {
  readonly when: IntegerSet;
  readonly conditional: boolean;
  readonly facts: readonly Fact[];
}

/** The position under a condition that has the given truth. Affine conjuncts narrow it. */
function under(draft: Draft, at: Position, condition: Expression, truth: boolean): Position {
  if (condition.kind === "unary" && condition.operator === "!") return under(draft, at, condition.operand, !truth);
  if (condition.kind === "binary" && condition.operator === (truth ? "&&" : "||")) {
    return under(draft, under(draft, at, condition.left, truth), condition.right, truth);
  }
  const narrow = (): Position => {
    const holds = conditionOf(draft, condition, at);
    const set = truth ? holds : tidy(complement(holds), at.domain);
    return { ...at, domain: narrowed(at.domain, set), when: intersect(at.when, set), conditional: true };
  };
  const inside =
    mentionsCounter(draft, condition) && isStatic(draft, condition) ? draft.tentatively(narrow) : undefined;
  return inside ?? { ...at, certain: false, conditional: true, facts: [...at.facts, { condition, truth }] };
}

/** An `int` induction variable as one `index` node, where it is affine. */
function affineValueOf(draft: Draft, value: FittingConversion, at: Evaluation): Expression | undefined {
  if (!value.fits || value.type.bits > 32 || hasElements(value)) return undefined;
  return draft.tentatively(() => {
    const [piece, other] = formOf(draft, value, { ...at, certain: false });
    const linear = other ? undefined : asAffine(piece!.value);
    return linear && index(linear, value.type);
  });
}

function hasElements(value: Expression): boolean {
  return nodesOf(value).some(({ kind }) => kind === "element");
}

function rowKeyOf({ array, subscripts }: Element): string {
  return JSON.stringify([array, subscripts.slice(0, -1)], (key, value: unknown) =>
    key === "access" ? undefined : value,
  );
}

function onBothSides(a: ReadonlySet<string>, b: ReadonlySet<string>): string[] {
  return [...a].filter((key) => b.has(key));
}

function rowsIn(value: Expression): string[] {
  if (value.kind === "conditional")
    return [
      ...rowsIn(value.condition),
      ...onBothSides(new Set(rowsIn(value.whenTrue)), new Set(rowsIn(value.whenFalse))),
    ];
  if (value.kind === "binary" && (value.operator === "&&" || value.operator === "||")) return rowsIn(value.left);
  return [...(value.kind === "element" ? [rowKeyOf(value)] : []), ...operandsOf(value).flatMap(rowsIn)];
}

/** The arrays and rows that are used whatever the data, as `a[i]` is in `if (c) a[i][0] = 1; else a[i][1] = 2;`. */
function rowsOnAllPaths(body: readonly Action[]): Set<string> {
  const inAction = (action: Action): string[] => {
    if (action.kind === "assign") return [action.target, action.value].flatMap(rowsIn);
    if (action.kind === "declare") return action.value ? rowsIn(action.value) : [];
    const inArms =
      action.kind === "if" ? onBothSides(rowsOnAllPaths(action.whenTrue), rowsOnAllPaths(action.whenFalse)) : [];
    return [...rowsIn(action.condition), ...inArms];
  };
  return new Set(body.flatMap(inAction));
}

/** The statement's body with a unique `access` on each element, whose uses are added to `into`. */
export function collectUses(draft: Draft, statement: DraftStatement, into: Use[]): Action[] {
  let count = 0;
  let sureRows: ReadonlySet<string> | undefined;
  const element = (given: Element, at: Position, isWrite: boolean): Element => {
    const forms = given.subscripts.map((value) => draft.tentatively(() => formOf(draft, value, at)));
    const subscripts = given.subscripts.map((value, position) => (forms[position] ? value : expression(value, at)));
    const id = `${statement.id}_${count++}`;
    const copy = { ...given, subscripts, access: id };
    const [memory, span] = [draft.memories.get(given.array)!, spanOfElement(draft, given)];
    const readsRow =
      memory.root.kind === "rows" && !at.certain && (sureRows ??= rowsOnAllPaths(statement.body)).has(rowKeyOf(given));
    into.push({ ...at, id, statement, memory, element: copy, isWrite, forms, span, readsRow });
    return copy;
  };
  const guarded = (value: Expression, at: Position, condition: Expression, truth: boolean): Expression =>
    expression(value, hasElements(value) ? under(draft, at, condition, truth) : at);
  const expression = (value: Expression, at: Position): Expression => {
    if (value.kind === "element") return element(value, at, false);
    const counted = affineValueOf(draft, value, at);
    if (counted) return counted;
    if (value.kind === "convert")
      return { kind: "convert", type: value.type, operand: expression(value.operand, at), implicit: value.implicit };
    if (value.kind === "conditional") {
      const condition = expression(value.condition, at);
      const whenTrue = guarded(value.whenTrue, at, value.condition, true);
      return { ...value, condition, whenTrue, whenFalse: guarded(value.whenFalse, at, value.condition, false) };
    }
    if (value.kind === "binary" && (value.operator === "&&" || value.operator === "||")) {
      return {
        ...value,
        left: expression(value.left, at),
        right: guarded(value.right, at, value.left, value.operator === "&&"),
      };
    }
    return mapOperands(value, (operand) => expression(operand, at));
  };
  const actions = (body: readonly Action[], at: () => Position): Action[] => {
    const position = body.length > 0 ? at() : undefined;
    return body.map((inner) => action(inner, position!));
  };
  const action = (given: Action, at: Position): Action => {
    switch (given.kind) {
      case "assign": {
        const value = expression(given.value, at);
        return {
          kind: "assign",
          target: given.target.kind === "element" ? element(given.target, at, true) : given.target,
          value,
        };
      }
      case "declare":
        return given.value ? { ...given, value: expression(given.value, at) } : given;
      case "if": {
        const condition = expression(given.condition, at);
        const whenTrue = actions(given.whenTrue, () => under(draft, at, given.condition, true));
        return {
          kind: "if",
          condition,
          whenTrue,
          whenFalse: actions(given.whenFalse, () => under(draft, at, given.condition, false)),
        };
      }
      case "while": {
        const condition = expression(given.condition, at);
        return {
          kind: "while",
          condition,
          body: actions(given.body, () => ({ ...at, certain: false, conditional: true })),
        };
      }
    }
  };
  return actions(statement.body, () => ({
    domain: statement.domain,
    when: UNIVERSE,
    certain: true,
    conditional: false,
    facts: statement.facts,
  }));
}
