/** What a statement does. The loop AST is built from the same nodes. */
import type { Element, Expression, Local } from "./expression.js";

/** `value` has the target's type. `a += b` is `a = a + b`, with a read and a write access. */
export interface Assign {
  readonly kind: "assign";
  readonly target: Element | Local;
  readonly value: Expression;
}

/** In scope for the rest of the enclosing list. */
export interface Declare {
  readonly kind: "declare";
  readonly local: Local;
  readonly value?: Expression;
}

export interface If<Node> {
  readonly kind: "if";
  readonly condition: Expression;
  readonly whenTrue: readonly Node[];
  readonly whenFalse: readonly Node[];
}

/** A loop whose trip count depends on data. */
export interface While<Node> {
  readonly kind: "while";
  readonly condition: Expression;
  readonly body: readonly Node[];
}

export type Action = Assign | Declare | If<Action> | While<Action>;

/** The same action over changed expressions. Targets and declared locals go through `change` too. */
export function mapAction(action: Action, change: (expression: Expression) => Expression): Action {
  const all = (actions: readonly Action[]): Action[] => actions.map((inner) => mapAction(inner, change));
  switch (action.kind) {
    case "assign":
      return { kind: "assign", value: change(action.value), target: change(action.target) as Element | Local };
    case "declare":
      return { kind: "declare", value: action.value && change(action.value), local: change(action.local) as Local };
    case "if":
      return {
        kind: "if",
        condition: change(action.condition),
        whenTrue: all(action.whenTrue),
        whenFalse: all(action.whenFalse),
      };
    case "while":
      return { kind: "while", condition: change(action.condition), body: all(action.body) };
  }
}

/** The outermost expressions of the actions, targets included. */
export function expressionsOf(actions: readonly Action[]): Expression[] {
  const found: Expression[] = [];
  for (const action of actions) mapAction(action, (expression) => (found.push(expression), expression));
  return found;
}
