/** Bodies as text that `parseBody` reads back to the same operations. Every conversion that it would not make is a cast. */
import { bitFunctionOf } from "../../../ir/callees.js";
import type { Action } from "../../../ir/action.js";
import { isTruthValued, type Expression } from "../../../ir/expression.js";
import { INDEX, INT, type ScalarType } from "../../../ir/types.js";
import { isConstant, type Affine } from "../../../polyhedral/affine.js";
import { printSum } from "../../../polyhedral/notation.js";
import { commonScalar, promoted } from "../../model/scalars.js";
import { LEVELS } from "./expression-parser.js";

/** Gives the name in the document of an iterator or parameter, an array, a local, or the user's captured text. */
export type Spelling = (kind: "integer" | "array" | "local" | "captured", name: string, type: ScalarType) => string;

const UNARY = LEVELS.length;

interface Text {
  readonly text: string;
  /** A position in `LEVELS`, `UNARY`, or -1 for a conditional. */
  readonly level: number;
}

function within(least: number, { text, level }: Text): string {
  return level < least ? `(${text})` : text;
}

function writeAffine(value: Affine, spell: Spelling): Text {
  const text = printSum(value, ({ atom, coefficient }) => {
    const factor =
      typeof atom === "string"
        ? spell("integer", atom, INDEX)
        : `floord(${writeAffine(atom.numerator, spell).text}, ${atom.denominator})`;
    return Math.abs(coefficient) === 1 ? factor : `${Math.abs(coefficient)} * ${factor}`;
  });
  return { text, level: /^\w+$/.test(text) ? UNARY : LEVELS.findIndex((operators) => operators.includes("+")) };
}

/** Without a conversion on top that the reader makes by itself in an assignment or a call. */
export function writeConverted(value: Expression, spell: Spelling): string {
  if (value.kind === "index" && value.type.name === INDEX.name) return writeAffine(value.value, spell).text;
  return write(value.kind === "convert" && value.implicit ? value.operand : value, spell).text;
}

function writeSubscript(value: Expression, spell: Spelling): string {
  const widens = value.kind === "convert" && value.type.name === INDEX.name && value.operand.type.kind !== "float";
  return widens ? write(value.operand, spell).text : writeConverted(value, spell);
}

function write(value: Expression, spell: Spelling): Text {
  const { type } = value;
  const unary = (text: string): Text => ({ text, level: UNARY });
  const cast = (operand: Text): Text => unary(`(${type.name})${within(UNARY, operand)}`);
  const call = (callee: string, operands: readonly string[]): string => `${callee}(${operands.join(", ")})`;
  const all = (operands: readonly Expression[]): string[] => operands.map((each) => writeConverted(each, spell));
  switch (value.kind) {
    case "literal":
      return { text: value.text, level: /^[\w.']/.test(value.text) ? UNARY : -1 };
    case "local":
      return unary(spell("local", value.name, type));
    case "captured":
      return unary(spell("captured", value.text, type));
    case "element": {
      const array = spell("array", value.array, type);
      return unary(array + value.subscripts.map((subscript) => `[${writeSubscript(subscript, spell)}]`).join(""));
    }
    case "index": {
      const own = !isConstant(value.value) ? INDEX : Math.abs(value.value.constant) < 2 ** 31 ? INT : undefined;
      return own?.name === type.name ? writeAffine(value.value, spell) : cast(writeAffine(value.value, spell));
    }
    case "convert":
      return cast(write(value.operand, spell));
    case "unary": {
      const operand = within(UNARY, write(value.operand, spell));
      return unary(value.operator + (operand.startsWith("-") ? `(${operand})` : operand));
    }
    case "binary": {
      const level = LEVELS.findIndex((operators) => operators.includes(value.operator));
      const balances = !/^(&&|\|\||<<|>>)$/.test(value.operator);
      const [left, right] = balances ? balanced(value.left, value.right) : [value.left, value.right];
      return {
        text: `${within(level, write(left, spell))} ${value.operator} ${within(level + 1, write(right, spell))}`,
        level,
      };
    }
    case "conditional": {
      const [condition, whenTrue, whenFalse] = [value.condition, ...balanced(value.whenTrue, value.whenFalse)].map(
        (part) => within(0, write(part, spell)),
      );
      const choice = { text: `${condition} ? ${whenTrue} : ${whenFalse}`, level: -1 };
      return promoted(type) === type ? choice : cast(choice);
    }
    case "call":
      return unary(
        call(bitFunctionOf(value.callee) ? value.callee : value.callee.replace(/^__builtin_/, ""), all(value.operands)),
      );
    case "extremum":
      return unary(all(value.operands).reduce((a, b) => call(value.operator, [a, b])));
    default:
      throw new Error(`a ${value.kind} node in a statement`);
  }
}

/** The operands without those conversions that the usual ones restore. */
function balanced(left: Expression, right: Expression): [Expression, Expression] {
  const bare = (operand: Expression): Expression => {
    if (operand.kind === "convert" && operand.implicit) return operand.operand;
    const isSmall = operand.kind === "index" && isConstant(operand.value) && Math.abs(operand.value.constant) < 2 ** 31;
    return isSmall && operand.type.name === INDEX.name ? { ...operand, type: INT } : operand;
  };
  const [a, b] = [bare(left), bare(right)];
  return commonScalar(a.type, b.type).name === left.type.name ? [a, b] : [left, right];
}

export function writeExpression(value: Expression, spell: Spelling): string {
  return write(value, spell).text;
}

export function writeBody(actions: readonly Action[], spell: Spelling): string {
  const block = (inner: readonly Action[]): string => `{ ${writeBody(inner, spell)} }`;
  const writeAction = (action: Action): string => {
    switch (action.kind) {
      case "assign": {
        const target = writeExpression(action.target, spell);
        const value = action.value.kind === "convert" && action.value.implicit ? action.value.operand : action.value;
        if (value.kind === "binary" && !isTruthValued(value.operator) && value.operator.length === 1) {
          const [left, right] = balanced(value.left, value.right).map((operand) => writeExpression(operand, spell));
          if (left === target) return `${target} ${value.operator}= ${right};`;
        }
        return `${target} = ${writeConverted(action.value, spell)};`;
      }
      case "declare":
        return `${action.local.type.name} ${writeExpression(action.local, spell)}${action.value ? ` = ${writeConverted(action.value, spell)}` : ""};`;
      case "while":
        return `while (${writeExpression(action.condition, spell)}) ${block(action.body)}`;
      case "if": {
        const otherwise = action.whenFalse.length > 0 ? ` else ${block(action.whenFalse)}` : "";
        return `if (${writeExpression(action.condition, spell)}) ${block(action.whenTrue)}${otherwise}`;
      }
    }
  };
  return actions.map(writeAction).join(" ");
}
