/**
 * Recursive descent over conditions and expressions. A parenthesis may open either, so both share one grammar, and an
 * operator checks the kind of its operands. Nothing is read twice.
 */
import { affine } from "../affine.js";
import { complement, EMPTY, type IntegerSet, intersect, projectOut, unite, UNIVERSE } from "../set.js";
import {
  add,
  ceiling,
  compare,
  extreme,
  floor,
  fraction,
  integerOf,
  multiple,
  multiply,
  type Quantity,
  RELATIONS,
  remainder,
  whole,
} from "./quantity.js";
import { quote, RESERVED, type Token, type Tokens } from "./tokens.js";

type Value = Quantity | IntegerSet;

const FUNCTIONS: ReadonlySet<string> = new Set(["min", "max", "floor", "ceil", "floord", "ceild"]);

export class FormulaParser {
  /** The variables of the open `exists`, innermost last. */
  private readonly bound: { readonly written: string; readonly variable: string }[] = [];

  constructor(
    private readonly tokens: Tokens,
    /** The variable that a name stands for outside any `exists`. */
    private readonly variableOf: (name: string) => string | undefined,
  ) {}

  condition(): IntegerSet {
    return this.asCondition(this.implication());
  }

  expression(): Quantity {
    const start = this.tokens.current;
    return this.asQuantity(this.sum(), start);
  }

  private expressions(): Quantity[] {
    return this.tokens.list(() => this.expression());
  }

  private asCondition(value: Value): IntegerSet {
    return "pieces" in value ? value : this.tokens.expected("a comparison");
  }

  private asQuantity(value: Value, start: Token): Quantity {
    return "pieces" in value ? this.tokens.fail("expected an expression, found a condition", start) : value;
  }

  private implication(): Value {
    const premise = this.chain("or", unite, () => this.chain("and", intersect, () => this.negation()));
    if (!this.tokens.at("implies")) return premise;
    const unless = complement(this.asCondition(premise));
    this.tokens.next();
    const consequence = this.tokens.nested(() => this.condition());
    return unite(unless, consequence);
  }

  private chain(word: string, join: (a: IntegerSet, b: IntegerSet) => IntegerSet, operand: () => Value): Value {
    let value = operand();
    while (this.tokens.at(word)) {
      const left = this.asCondition(value);
      this.tokens.next();
      value = join(left, this.asCondition(operand()));
    }
    return value;
  }

  private negation(): Value {
    if (this.acceptPrefix("not")) return complement(this.asCondition(this.tokens.nested(() => this.negation())));
    if (this.acceptPrefix("exists")) return this.tokens.nested(() => this.exists());
    return this.comparisons();
  }

  /** Takes a keyword, unless it is a declared name in front of an operator. */
  private acceptPrefix(word: string): boolean {
    if (!this.tokens.at(word)) return false;
    const following = this.tokens.peek();
    const isOperand = following.kind === "symbol" && following.word !== "(" && following.word !== "not";
    const isName =
      isOperand && this.tokens.current.kind === "name" && this.lookUp(this.tokens.current.text) !== undefined;
    return !isName && this.tokens.accept(word);
  }

  private exists(): IntegerSet {
    const parenthesized = this.tokens.accept("(");
    const outer = this.bound.length;
    const definitions = this.tokens.list(() => {
      const written = this.tokens.name().text;
      const variable = `#exists${this.bound.length}`;
      const definition = this.tokens.accept("=") ? compare(whole(affine(variable)), "=", this.expression()) : UNIVERSE;
      this.bound.push({ written, variable });
      return definition;
    });
    this.tokens.expect(":");
    const body = definitions.reduce((set, definition) => intersect(set, definition), this.condition());
    if (parenthesized) this.tokens.expect(")");
    const variables = this.bound.splice(outer).map(({ variable }) => variable);
    return projectOut(body, variables);
  }

  /** Such as `0 <= i, j < n`. */
  private comparisons(): Value {
    const start = this.tokens.current;
    const first = this.sum();
    if (!this.tokens.at(",") && !RELATIONS.has(this.tokens.current.word)) return first;
    let lefts = [this.asQuantity(first, start)];
    while (this.tokens.accept(",")) lefts.push(this.expression());
    let set = UNIVERSE;
    do {
      if (!RELATIONS.has(this.tokens.current.word)) this.tokens.expected("a comparison");
      const relation = this.tokens.next().word;
      const rights = this.expressions();
      for (const left of lefts) for (const right of rights) set = intersect(set, compare(left, relation, right));
      lefts = rights;
    } while (RELATIONS.has(this.tokens.current.word));
    return set;
  }

  private sum(): Value {
    const start = this.tokens.current;
    let value = this.signed();
    while (this.tokens.at("+") || this.tokens.at("-")) {
      const sign = this.tokens.next().word === "+" ? 1 : -1;
      const operand = this.tokens.current;
      value = add(this.asQuantity(value, start), multiple(this.asQuantity(this.signed(), operand), sign));
    }
    return value;
  }

  private signed(): Value {
    if (!this.tokens.accept("-")) return this.product();
    const start = this.tokens.current;
    const operand = this.tokens.nested(() => this.signed());
    return multiple(this.asQuantity(operand, start), -1);
  }

  private product(): Value {
    const start = this.tokens.current;
    let value = this.remainders();
    for (;;) {
      const operator = this.tokens.current;
      if (this.tokens.accept("/")) value = fraction(this.asQuantity(value, start), this.divisor());
      else if (!this.tokens.accept("*")) return value;
      else {
        value =
          multiply(this.asQuantity(value, start), this.factor()) ??
          this.tokens.fail("a product needs a constant factor", operator);
      }
    }
  }

  private factor(): Quantity {
    const start = this.tokens.current;
    const sign = this.tokens.accept("-") ? -1 : 1;
    return multiple(this.asQuantity(this.remainders(), start), sign);
  }

  /** As in isl, `mod` binds tightest: `-2i mod 3` is `-2 * (i mod 3)`. */
  private remainders(): Value {
    const start = this.tokens.current;
    let value = this.primary();
    while (this.tokens.accept("mod")) value = remainder(this.asQuantity(value, start), this.divisor());
    return value;
  }

  private divisor(): number {
    const start = this.tokens.current;
    const divisor = integerOf(this.asQuantity(this.primary(), start)) ?? 0;
    return divisor > 0 ? divisor : this.tokens.fail("a divisor must be a positive integer constant", start);
  }

  private primary(): Value {
    const { tokens } = this;
    const token = tokens.current;
    if (tokens.accept("(")) return this.enclosed(() => this.implication(), ")");
    if (tokens.accept("[")) return floor(this.enclosed(() => this.expression(), "]"));
    if (token.kind === "number") return this.numberWithFactor();
    if (token.kind !== "name") tokens.expected("an expression");
    tokens.next();
    if (FUNCTIONS.has(token.word) && tokens.accept("(")) return this.enclosed(() => this.call(token.word), ")");
    if (token.word === "true" || token.word === "false") return token.word === "true" ? UNIVERSE : EMPTY;
    return whole(affine(this.lookUp(token.text) ?? tokens.fail(`${quote(token.text)} is not declared`, token)));
  }

  /** Such as `2`, `2i` or `2floor(i/2)`. */
  private numberWithFactor(): Quantity {
    const number = Number(this.tokens.current.text);
    if (!Number.isSafeInteger(number)) this.tokens.giveUp("a number must be below 2^53");
    this.tokens.next();
    const { kind, word } = this.tokens.current;
    const hasFactor = kind === "name" && (FUNCTIONS.has(word) || !RESERVED.has(word));
    const factor = hasFactor ? this.tokens.nested(() => this.factor()) : undefined;
    return factor ? multiple(factor, number) : whole(affine(number));
  }

  private enclosed<T>(parse: () => T, closing: string): T {
    const value = this.tokens.nested(parse);
    this.tokens.expect(closing);
    return value;
  }

  private call(name: string): Quantity {
    if (name === "min" || name === "max") return extreme(name, this.expressions());
    let value = this.expression();
    if (name.endsWith("d")) {
      this.tokens.expect(",");
      value = fraction(value, this.divisor());
    }
    return name.startsWith("floor") ? floor(value) : ceiling(value);
  }

  private lookUp(name: string): string | undefined {
    return this.bound.findLast(({ written }) => written === name)?.variable ?? this.variableOf(name);
  }
}
