/** The children of C statements and expressions. */
import type { CExpression, CStatement } from "../syntax/ast.js";

export type CLoop = Extract<CStatement, { kind: "for" | "while" | "do" }>;
export type CCall = Extract<CExpression, { kind: "call" }>;

export function isLoop(statement: CStatement): statement is CLoop {
  return statement.kind === "for" || statement.kind === "while" || statement.kind === "do";
}

function present<T>(...items: readonly (T | undefined)[]): T[] {
  return items.filter((item) => item !== undefined);
}

export function subexpressionsOf(expression: CExpression): readonly CExpression[] {
  switch (expression.kind) {
    case "subscript":
      return [expression.base, expression.index];
    case "member":
      return [expression.base];
    case "dereference":
    case "address":
    case "decay":
    case "convert":
    case "unary":
      return [expression.operand];
    case "binary":
    case "comma":
      return [expression.left, expression.right];
    case "conditional":
      return [expression.condition, expression.whenTrue, expression.whenFalse];
    case "assign":
    case "update":
      return [expression.target, expression.value];
    case "call":
      return present(expression.pointer, ...expression.operands);
    case "aggregate":
      return expression.values;
    default:
      return [];
  }
}

export function substatementsOf(statement: CStatement): readonly CStatement[] {
  switch (statement.kind) {
    case "block":
      return statement.body;
    case "if":
      return present(statement.whenTrue, statement.whenFalse);
    case "for":
      return present(statement.initial, statement.body);
    case "while":
    case "do":
    case "switch":
      return [statement.body];
    default:
      return [];
  }
}

/** Those of the statement itself, with the lengths of the array types that it declares. */
export function ownExpressionsOf(statement: CStatement): readonly CExpression[] {
  switch (statement.kind) {
    case "expression":
      return [statement.expression];
    case "declaration":
      return statement.declarators.flatMap(({ symbol, initializer }) => {
        const lengths: (CExpression | undefined)[] = [];
        for (let type = symbol.type; type.kind === "array" || type.kind === "pointer";) {
          if (type.kind === "array") lengths.push(type.length);
          type = type.kind === "array" ? type.element : type.target;
        }
        return present(...lengths, initializer);
      });
    case "for":
      return present(statement.condition, statement.step);
    case "if":
    case "while":
    case "do":
    case "switch":
      return [statement.condition];
    case "return":
      return present(statement.value);
    default:
      return [];
  }
}

/** The node and all below it, parents first. */
export function expressionsWithin(expression: CExpression, into: CExpression[] = []): CExpression[] {
  into.push(expression);
  for (const child of subexpressionsOf(expression)) expressionsWithin(child, into);
  return into;
}

/** The node and all below it, parents first. */
export function statementsWithin(statement: CStatement, into: CStatement[] = []): CStatement[] {
  into.push(statement);
  for (const child of substatementsOf(statement)) statementsWithin(child, into);
  return into;
}

export function allExpressionsOf(statement: CStatement): CExpression[] {
  return statementsWithin(statement).flatMap((inner) =>
    ownExpressionsOf(inner).flatMap((own) => expressionsWithin(own)),
  );
}

export function hasEffects(expression: CExpression): boolean {
  return expressionsWithin(expression).some(({ kind }) => kind === "assign" || kind === "update");
}

/** The `memset` or `memcpy` call that the statement consists of. */
export function rowCallOf(statement: CStatement): CCall | undefined {
  if (statement.kind !== "expression") return undefined;
  const call = statement.expression.kind === "convert" ? statement.expression.operand : statement.expression;
  return call.kind === "call" && call.library && /^mem(set|cpy)$/.test(call.callee?.name ?? "") ? call : undefined;
}

/** How deeply loops nest in the statement, itself included. `memset` and `memcpy` count as loops. */
export function loopDepthOf(statement: CStatement): number {
  const inner = substatementsOf(statement).reduce((deepest, child) => Math.max(deepest, loopDepthOf(child)), 0);
  return inner + (isLoop(statement) || rowCallOf(statement) ? 1 : 0);
}

/** The first `break` or `continue` in the statement that belongs to a loop around it. */
export function findJump(statement: CStatement, kind: "break" | "continue"): CStatement | undefined {
  if (statement.kind === kind) return statement;
  if (isLoop(statement) || (statement.kind === "switch" && kind === "break")) return undefined;
  for (const child of substatementsOf(statement)) {
    const jump = findJump(child, kind);
    if (jump) return jump;
  }
  return undefined;
}

/** The loop's keyword, or the macro that stands for it. */
export function keywordOf(loop: CLoop): CLoop["span"] {
  return { ...loop.span, end: Math.min(loop.span.end, loop.span.start + loop.kind.length) };
}

/** The same node over changed operands. */
export function mapSubexpressions(node: CExpression, change: (operand: CExpression) => CExpression): CExpression {
  switch (node.kind) {
    case "subscript":
      return { ...node, base: change(node.base), index: change(node.index) };
    case "member":
      return { ...node, base: change(node.base) };
    case "dereference":
    case "address":
    case "decay":
    case "convert":
    case "unary":
      return { ...node, operand: change(node.operand) };
    case "binary":
    case "comma":
      return { ...node, left: change(node.left), right: change(node.right) };
    case "conditional": {
      const { condition, whenTrue, whenFalse } = node;
      return { ...node, condition: change(condition), whenTrue: change(whenTrue), whenFalse: change(whenFalse) };
    }
    case "assign":
    case "update":
      return { ...node, target: change(node.target), value: change(node.value) };
    case "call":
      return {
        ...node,
        pointer: node.pointer && change(node.pointer),
        operands: node.operands.map((one) => change(one)),
      };
    case "aggregate":
      return { ...node, values: node.values.map((one) => change(one)) };
    default:
      return node;
  }
}

/** The same node over changed children. Only a child of a block may become several statements. */
export function mapSubstatements(statement: CStatement, change: (child: CStatement) => CStatement[]): CStatement {
  const one = (child: CStatement): CStatement => change(child)[0]!;
  switch (statement.kind) {
    case "block":
      return { ...statement, body: statement.body.flatMap((child) => change(child)) };
    case "if":
      return {
        ...statement,
        whenTrue: one(statement.whenTrue),
        whenFalse: statement.whenFalse && one(statement.whenFalse),
      };
    case "for":
      return { ...statement, initial: statement.initial && one(statement.initial), body: one(statement.body) };
    case "while":
    case "do":
    case "switch":
      return { ...statement, body: one(statement.body) };
    default:
      return statement;
  }
}
