/** Printed C expressions, which know how tightly they bind and which type the compiler gives them. */
import type { BinaryOperator } from "../../ir/expression.js";
import { INDEX, INT, type ValueType } from "../../ir/types.js";

export interface Code {
  readonly text: string;
  readonly precedence: number;
  readonly type: ValueType;
  /** Of a binary operation, from which `a = a + b` gets its `+=` back. */
  readonly parts?: { readonly operator: BinaryOperator; readonly left: Code; readonly right: Code };
}

export const CONDITIONAL = 1;
export const UNARY = 12;
export const POSTFIX = 13;

const PRECEDENCE: Readonly<Record<BinaryOperator, number>> = {
  "||": 2,
  "&&": 3,
  "|": 4,
  "^": 5,
  "&": 6,
  "==": 7,
  "!=": 7,
  "<": 8,
  "<=": 8,
  ">": 8,
  ">=": 8,
  "<<": 9,
  ">>": 9,
  "+": 10,
  "-": 10,
  "*": 11,
  "/": 11,
  "%": 11,
};

export function postfix(text: string, type: ValueType): Code {
  return { text, precedence: POSTFIX, type };
}

/** The text, in parentheses if it binds less tightly than `precedence`. */
export function within(precedence: number, code: Code): string {
  return code.precedence < precedence ? `(${code.text})` : code.text;
}

/** Text from the user's file, of which we know only that it is an expression. */
export function verbatim(text: string, type: ValueType): Code {
  if (/^(?!sizeof|_Alignof|__alignof__)\w+$/.test(text)) return postfix(text, type);
  let outside = text;
  for (let before = ""; before !== outside;) {
    before = outside;
    outside = outside.replace(/\([^()[\]]*\)|\[[^()[\]]*\]/g, (group) => (group.startsWith("(") ? "\0" : "\x01"));
  }
  // A group at the start is a cast unless the rest continues a postfix expression.
  const [group, subscript] = ["\0", "\x01"];
  const isPostfix = new RegExp(`^(\\w+${group}?|${group})(${subscript}|(\\.|->)\\w+)*$`).test(outside);
  const isNumber = /^\.?\d([\w.]|(?<=[eEpP])[+-])*$/.test(text);
  const isPrimary = (isPostfix || isNumber) && !/^(sizeof|_Alignof|__alignof__)\b/.test(text);
  return { text, precedence: isPrimary || /^'(\\.|[^'\\])+'$/.test(text) ? POSTFIX : 0, type };
}

export function prefixed(operator: string, operand: Code, type: ValueType): Code {
  const text = within(UNARY, operand);
  return { text: operator + (operator === "-" && text.startsWith("-") ? `(${text})` : text), precedence: UNARY, type };
}

export function cast(type: ValueType, operand: Code): Code {
  return prefixed(`(${type.name})`, operand, type);
}

/** Operands get the parentheses that the grammar needs, and those that `-Wparentheses` asks for. */
export function infix(operator: BinaryOperator, left: Code, right: Code, type: ValueType): Code {
  const own = PRECEDENCE[operator];
  const operand = (code: Code, isLeft: boolean): string => {
    const inner = code.parts?.operator;
    const chained = isLeft && inner === operator && (own < PRECEDENCE["=="] || own >= PRECEDENCE["+"]);
    const least = own >= PRECEDENCE["+"] ? own + (isLeft ? 0 : 1) : leastUnsurprising(own);
    const negated = isLeft && code.text.startsWith("!") && own >= PRECEDENCE["|"] && own < PRECEDENCE["<<"];
    return negated || (!chained && code.precedence < least) ? `(${code.text})` : code.text;
  };
  const text = `${operand(left, true)} ${operator} ${operand(right, false)}`;
  return { text, precedence: own, type, parts: { operator, left, right } };
}

function leastUnsurprising(precedence: number): number {
  if (precedence <= PRECEDENCE["&&"]) return PRECEDENCE["=="];
  return precedence === PRECEDENCE["=="] || precedence === PRECEDENCE["<"] ? PRECEDENCE["+"] : UNARY;
}

export function ternary(condition: Code, whenTrue: Code, whenFalse: Code, type: ValueType): Code {
  const text = `${within(CONDITIONAL + 1, condition)} ? ${within(CONDITIONAL + 1, whenTrue)} : ${within(CONDITIONAL, whenFalse)}`;
  return { text, precedence: CONDITIONAL, type };
}

export function call(callee: string, operands: readonly (Code | string)[], type: ValueType): Code {
  const texts = operands.map((operand) => (typeof operand === "string" ? operand : within(CONDITIONAL, operand)));
  return postfix(`${callee}(${texts.join(", ")})`, type);
}

export function printCountingHead(counter: string, first: Code, last: Code): string {
  const test = infix("<=", postfix(counter, INDEX), last, INT);
  return `for (${INDEX.name} ${counter} = ${first.text}; ${test.text}; ${counter}++) `;
}

export function promoted(type: ValueType): ValueType {
  return type.kind !== "float" && type.bits < INT.bits ? INT : type;
}

const RANKS = ["int", "long", "long long", "float", "double", "long double"];

/** The type of C's usual arithmetic conversions, or undefined where it is neither operand's. */
export function commonType(first: ValueType, second: ValueType): ValueType | undefined {
  const [a, b] = [promoted(first), promoted(second)];
  if (a.name === b.name) return a;
  const [rankA, rankB] = [a, b].map((type) => RANKS.indexOf(type.name.replace("unsigned ", ""))) as [number, number];
  if (rankA < 0 || rankB < 0) return undefined;
  if (rankA === rankB) return a.signed ? b : a;
  const [higher, lower] = rankA > rankB ? [a, b] : [b, a];
  return higher.kind === "float" || !higher.signed || lower.signed || higher.bits > lower.bits ? higher : undefined;
}
