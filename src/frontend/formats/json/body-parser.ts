/** The body of a statement: assignments, declarations of scalars, `if` and `while`. */
import type { Action } from "../../../ir/action.js";
import { isKeywordOfC } from "../../../ir/c-names.js";
import { index, type Expression, type Local } from "../../../ir/expression.js";
import { INT } from "../../../ir/types.js";
import type { ExpressionParser } from "./expression-parser.js";
import { converted } from "./operations.js";
import { quoted } from "./place.js";
import { TYPE_WORD } from "./types.js";

const ASSIGNMENT = /^([-+*/%&|^]|<<|>>)?=$/;

export function parseBody(parser: ExpressionParser): Action[] {
  const { tokens, locals } = parser;
  let declared = 0;

  function scope(parse: () => Action[]): Action[] {
    locals.push(new Map());
    const actions = tokens.nested(parse);
    locals.pop();
    return actions;
  }

  function until(closing: string): Action[] {
    const actions: Action[] = [];
    while (!tokens.accept(closing)) {
      if (tokens.peek().text === "") tokens.expected(quoted(closing));
      actions.push(...statement());
    }
    return actions;
  }

  function condition(): Expression {
    tokens.expect("(");
    const value = parser.expression();
    tokens.expect(")");
    return value;
  }

  function statement(): Action[] {
    const first = tokens.peek();
    if (tokens.accept(";")) return [];
    if (tokens.accept("{")) return scope(() => until("}"));
    if (tokens.accept("while")) return [{ kind: "while", condition: condition(), body: scope(statement) }];
    if (tokens.accept("if")) {
      const [test, whenTrue] = [condition(), scope(statement)];
      return [{ kind: "if", condition: test, whenTrue, whenFalse: tokens.accept("else") ? scope(statement) : [] }];
    }
    const declares = tokens.accept("const") || TYPE_WORD.test(first.text);
    if (!declares && isKeywordOfC(first.text)) {
      tokens.fail(`a body cannot hold ${quoted(first.text)}, only assignments, declarations, if and while`, first);
    }
    const actions = declares ? declarations() : [assignment()];
    // The last semicolon may be left out.
    if (tokens.peek().text !== "") tokens.expect(";");
    return actions;
  }

  function declarations(): Action[] {
    const type = parser.type();
    const actions: Action[] = [];
    do {
      const { text } = tokens.peek();
      if (!/^[A-Za-z_]/.test(text) || isKeywordOfC(text)) tokens.expected("a name");
      const token = tokens.next();
      if (locals.at(-1)!.has(text)) tokens.fail(`${quoted(text)} is declared twice`, token);
      const value = tokens.accept("=") ? converted(parser.expression(), type) : undefined;
      const local: Local = { kind: "local", type, name: `${text}#${declared++}` };
      locals.at(-1)!.set(text, local);
      actions.push({ kind: "declare", local, value });
    } while (tokens.accept(","));
    return actions;
  }

  function assignment(): Action {
    const steps = (): boolean => /^(\+\+|--)$/.test(tokens.peek().text);
    const prefix = steps() ? tokens.next() : undefined;
    const first = tokens.peek();
    const target = parser.unary();
    if (target.kind !== "element" && target.kind !== "local") {
      return tokens.fail("only a cell of an array, a scalar or a variable of the body can be assigned", first);
    }
    const step = prefix ?? (steps() ? tokens.next() : undefined);
    if (!step && !ASSIGNMENT.test(tokens.peek().text)) tokens.expected("an assignment operator");
    const token = step ?? tokens.next();
    const operand = step ? index(1, INT) : parser.expression();
    const value = token.text === "=" ? operand : parser.apply(token.text.slice(0, -1), target, operand, token);
    return { kind: "assign", target, value: converted(value, target.type) };
  }

  return scope(() => until(""));
}
