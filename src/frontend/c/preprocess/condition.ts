/** The value of an expanded `#if` expression (C17 6.10.1), by precedence climbing in 64-bit arithmetic. */
import { applyOperator } from "./arithmetic.js";
import type { Lexeme } from "./lexer.js";
import { LIMITS } from "./limits.js";
import { readCharacter, readInteger } from "../../model/literals.js";

export interface Oracle {
  readonly isDefined: (name: string) => boolean;
  /** Told of each identifier that stands for 0. */
  readonly unknownName: (name: string) => void;
  /** The value of `name(operands)` where the name is no macro, as with `__has_include`. */
  readonly query: (name: string, operands: readonly Lexeme[]) => boolean;
  readonly charIsSigned: boolean;
  readonly fail: (message: string) => never;
}

interface Value {
  readonly value: bigint;
  readonly unsigned: boolean;
}

const LEVELS = ["||", "&&", "|", "^", "&", "== !=", "< <= > >=", "<< >>", "+ -", "* / %"];
const PRECEDENCE: ReadonlyMap<string, number> = new Map(
  LEVELS.flatMap((level, index) => level.split(" ").map((operator) => [operator, index] as const)),
);

function typed(value: bigint, unsigned: boolean): Value {
  return { value: unsigned ? BigInt.asUintN(64, value) : BigInt.asIntN(64, value), unsigned };
}

function truth(holds: boolean): Value {
  return { value: BigInt(holds), unsigned: false };
}

export function evaluateCondition(tokens: readonly Lexeme[], oracle: Oracle): boolean {
  return evaluateInteger(tokens, oracle) !== 0n;
}

export function evaluateInteger(tokens: readonly Lexeme[], oracle: Oracle): bigint {
  let next = 0;
  let depth = 0;
  const unexpected = (): never =>
    oracle.fail(
      next < tokens.length ? `unexpected ${tokens[next]!.text} in this condition` : "this condition is incomplete",
    );
  const accept = (text: string): boolean => tokens[next]?.text === text && ++next > 0;
  const expect = (text: string): boolean => accept(text) || unexpected();

  function nested(read: () => Value): Value {
    if (++depth > LIMITS.nesting) oracle.fail(`this condition nests more than ${LIMITS.nesting} deep`);
    const value = read();
    depth--;
    return value;
  }

  function named(name: string): Value {
    if (name === "defined") {
      const parenthesized = accept("(");
      const operand = tokens[next]?.kind === "name" ? tokens[next++]!.text : unexpected();
      if (parenthesized) expect(")");
      return truth(oracle.isDefined(operand));
    }
    if (!accept("(")) {
      oracle.unknownName(name);
      return truth(false);
    }
    const start = next;
    for (let open = 1; open > 0; next++) {
      const { text } = tokens[next] ?? unexpected();
      open += text === "(" ? 1 : text === ")" ? -1 : 0;
    }
    return truth(oracle.query(name, tokens.slice(start, next - 1)));
  }

  function unary(live: boolean): Value {
    const token = tokens[next] ?? unexpected();
    if (accept("(")) {
      const inner = nested(() => conditional(live));
      expect(")");
      return inner;
    }
    if (accept("-") || accept("+") || accept("~") || accept("!")) {
      const { value, unsigned } = nested(() => unary(live));
      if (token.text === "!") return truth(value === 0n);
      return typed(token.text === "-" ? -value : token.text === "~" ? ~value : value, unsigned);
    }
    if (token.kind === "name") return named(tokens[next++]!.text);
    if (token.kind === "character") {
      next++;
      return typed(readCharacter(token.text.slice(token.text.indexOf("'")), oracle.charIsSigned) ?? 0n, false);
    }
    const literal = readInteger(token.text) ?? unexpected();
    next++;
    return typed(literal.value, literal.unsigned || literal.value >> 63n !== 0n);
  }

  function combine(operator: string, left: Value, right: Value, live: boolean): Value {
    const shift = operator === "<<" || operator === ">>";
    const unsigned = left.unsigned || (right.unsigned && !shift);
    const value = applyOperator(operator, typed(left.value, unsigned).value, typed(right.value, unsigned).value);
    if (value === undefined && live && !shift) oracle.fail("this condition divides by zero");
    return typed(value ?? 0n, unsigned && !/^(?:[<>]=?|[=!]=|&&|\|\|)$/.test(operator));
  }

  function binary(lowest: number, live: boolean): Value {
    let left = unary(live);
    for (;;) {
      const operator = tokens[next]?.text ?? "";
      const precedence = PRECEDENCE.get(operator) ?? -1;
      if (precedence < lowest) return left;
      next++;
      const decided = operator === (left.value === 0n ? "&&" : "||");
      left = combine(operator, left, binary(precedence + 1, live && !decided), live);
    }
  }

  function conditional(live: boolean): Value {
    const condition = binary(0, live);
    if (!accept("?")) return condition;
    const holds = condition.value !== 0n;
    const whenTrue = nested(() => conditional(live && holds));
    expect(":");
    const whenFalse = nested(() => conditional(live && !holds));
    return typed((holds ? whenTrue : whenFalse).value, whenTrue.unsigned || whenFalse.unsigned);
  }

  const { value } = conditional(true);
  return next < tokens.length ? unexpected() : value;
}
