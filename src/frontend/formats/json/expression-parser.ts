/** C expressions without side effects, by precedence climbing. */
import { userCallee } from "../../../ir/callees.js";
import { index, type BinaryOperator, type Expression, type Local } from "../../../ir/expression.js";
import { counted } from "../../../ir/remark.js";
import type { ScopArray } from "../../../ir/scop.js";
import type { Span } from "../../../ir/source.js";
import { INDEX, INT, type DataModel, type ScalarType } from "../../../ir/types.js";
import { floorDiv, isConstant } from "../../../polyhedral/affine.js";
import type { IntegerSet } from "../../../polyhedral/set.js";
import { commonScalar, promoted } from "../../model/scalars.js";
import { affineOf, applied, converted, literalOf, negated } from "./operations.js";
import { quoted } from "./place.js";
import type { Token, Tokens } from "./tokens.js";
import { CLASSIFICATIONS, signatureOf, TYPE_WORD, typeNamed } from "./types.js";

/** What the names in a piece of C text can mean. */
export interface Vocabulary {
  /** The iterators and parameters. */
  readonly integers: ReadonlySet<string>;
  readonly domain: IntegerSet;
  readonly arrays: ReadonlyMap<string, Pick<ScopArray, "type" | "extents">>;
  /** The user's, each with the type of its result and then those of its operands. */
  readonly functions?: ReadonlyMap<string, readonly ScalarType[]>;
  readonly model: DataModel;
}

/** From the loosest to the tightest. */
export const LEVELS: readonly (readonly string[])[] = [
  ["||"],
  ["&&"],
  ["|"],
  ["^"],
  ["&"],
  ["==", "!="],
  ["<", "<=", ">", ">="],
  ["<<", ">>"],
  ["+", "-"],
  ["*", "/", "%"],
];

export class ExpressionParser {
  /** Innermost last. */
  readonly locals: Map<string, Local>[] = [];
  /** The position of each element. */
  readonly spans: Map<Expression, Span> = new Map();

  constructor(
    readonly tokens: Tokens,
    readonly vocabulary: Vocabulary,
  ) {}

  expression(): Expression {
    return this.tokens.nested(() => {
      const condition = this.binary(0);
      if (!this.tokens.accept("?")) return condition;
      const whenTrue = this.expression();
      this.tokens.expect(":");
      const whenFalse = this.expression();
      const type = commonScalar(whenTrue.type, whenFalse.type);
      return {
        kind: "conditional",
        type,
        condition,
        whenTrue: converted(whenTrue, type),
        whenFalse: converted(whenFalse, type),
      };
    });
  }

  apply(operator: string, left: Expression, right: Expression, token: Token): Expression {
    const result = applied(operator as BinaryOperator, left, right, this.vocabulary.domain);
    return result ?? this.tokens.fail(`${quoted(token.text)} needs integer operands`, token);
  }

  type(): ScalarType {
    const first = this.tokens.peek();
    const words: string[] = [];
    while (TYPE_WORD.test(this.tokens.peek().text)) words.push(this.tokens.next().text);
    return (
      typeNamed(words.join(" "), this.vocabulary.model) ??
      this.tokens.fail(`${quoted(words.join(" "))} is no type`, first)
    );
  }

  private binary(loosest: number): Expression {
    let left = this.unary();
    for (;;) {
      const token = this.tokens.peek();
      const level = LEVELS.findIndex((operators) => operators.includes(token.text));
      if (level < loosest) return left;
      left = this.apply(this.tokens.next().text, left, this.binary(level + 1), token);
    }
  }

  unary(): Expression {
    const { tokens } = this;
    const token = tokens.peek();
    const operand = (): Expression => tokens.nested(() => this.unary());
    if (tokens.accept("-")) return negated(operand());
    if (tokens.accept("!")) return { kind: "unary", type: INT, operator: "!", operand: operand() };
    if (tokens.accept("+") || tokens.accept("~")) {
      const value = operand();
      const widened = converted(value, promoted(value.type));
      if (token.text === "+") return widened;
      if (value.type.kind === "float") tokens.fail("'~' needs an integer operand", token);
      return { kind: "unary", type: widened.type, operator: "~", operand: widened };
    }
    if (tokens.accept("(")) {
      if (
        this.vocabulary.functions?.has(tokens.peek().text) &&
        tokens.peek(1).text === ")" &&
        tokens.peek(2).text === "("
      ) {
        const [name] = [tokens.next(), tokens.next(), tokens.next()];
        return this.call(name, true);
      }
      const type = TYPE_WORD.test(tokens.peek().text) ? this.type() : undefined;
      const inner = type ? undefined : this.expression();
      tokens.expect(")");
      return inner ?? converted(operand(), type!, false);
    }
    if (/^[A-Za-z_]/.test(token.text)) return this.named(tokens.next());
    if (!/^[\d.']/.test(token.text)) tokens.expected("an expression");
    return (
      literalOf(tokens.next().text, this.vocabulary.model) ??
      tokens.fail(`${quoted(token.text)} is no valid constant`, token)
    );
  }

  private named(token: Token): Expression {
    const { tokens, vocabulary } = this;
    const name = token.text;
    if (tokens.accept("(")) return this.call(token);
    const local = this.locals.findLast((scope) => scope.has(name))?.get(name);
    if (local) return local;
    if (vocabulary.integers.has(name)) return index(name);
    const array = vocabulary.arrays.get(name) ?? tokens.fail(`${quoted(name)} is not declared`, token);
    const subscripts: Expression[] = [];
    while (tokens.accept("[")) {
      subscripts.push(this.integer("a subscript"));
      tokens.expect("]");
    }
    this.checkCount(token, "subscript", array.extents.length, subscripts.length);
    const element: Expression = { kind: "element", type: array.type, array: name, subscripts };
    this.spans.set(element, tokens.place.spanOf(token.start, tokens.end));
    return element;
  }

  private checkCount(name: Token, noun: string, expected: number, given: number): void {
    if (given !== expected) this.tokens.fail(`${name.text} takes ${counted(expected, noun)}, not ${given}`, name);
  }

  /** An expression of integer type, converted to `INDEX`. */
  integer(role: string): Expression {
    const first = this.tokens.peek();
    const value = this.expression();
    return value.type.kind === "float"
      ? this.tokens.fail(`${role} must be an integer`, first)
      : converted(value, INDEX);
  }

  /** In parentheses, a name is the user's also where we or the library have such a function. */
  private call(token: Token, isInParentheses: boolean = false): Expression {
    const { tokens, vocabulary } = this;
    const declared = vocabulary.functions?.get(token.text);
    const isKnown = /^(min|max|floord)$/.test(token.text) || signatureOf(token.text, vocabulary.model) !== undefined;
    const isUsers = declared !== undefined && (isInParentheses || !isKnown);
    const callee = isUsers ? userCallee(token.text) : token.text;
    const isOwn = callee === "min" || callee === "max" || callee === "floord";
    const signature = isOwn ? [INDEX, INDEX, INDEX] : isUsers ? declared : signatureOf(callee, vocabulary.model);
    if (!signature) return tokens.fail(`${quoted(callee)} is not one of the functions that a body may call`, token);
    const [type, ...expected] = signature as [ScalarType, ...ScalarType[]];
    const given: Expression[] = [];
    do given.push(isOwn ? this.integer(`an operand of ${callee}`) : this.expression());
    while (tokens.accept(","));
    tokens.expect(")");
    this.checkCount(token, "operand", expected.length, given.length);
    const keepsType = CLASSIFICATIONS.includes(callee) && given[0]!.type.kind === "float";
    const operands = keepsType ? given : given.map((operand, at) => converted(operand, expected[at]!));
    if (callee === "min" || callee === "max") return { kind: "extremum", type, operator: callee, operands };
    if (callee !== "floord") return { kind: "call", type, callee, operands };
    const [dividend, divisor] = operands.map(affineOf);
    if (dividend && divisor && isConstant(divisor) && divisor.constant > 0)
      return index(floorDiv(dividend, divisor.constant));
    return tokens.fail("floord takes an affine expression and a positive constant", token);
  }
}
