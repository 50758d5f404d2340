/**
 * Expressions in C, with the tree's own order of evaluation and types.
 *
 * An operand is first printed loosely: without an outermost conversion that C might make by itself. The operator then
 * works out which type the compiler would use, and puts casts back until that is the tree's. So no flag on the tree is
 * trusted for the result, and passes may move subtrees freely.
 */
import { userFunctionOf } from "../../ir/callees.js";
import { isTruthValued, isVectorValued, type Expression } from "../../ir/expression.js";
import { isPaired } from "../../ir/paired.js";
import { INDEX, INT, type ValueType } from "../../ir/types.js";
import { isConstant, minus } from "../../polyhedral/affine.js";
import { hintFor } from "../outline.js";
import { printAffine } from "./affine.js";
import { fromCaller } from "./arguments.js";
import { printCell } from "./cell.js";
import {
  call,
  cast,
  commonType,
  CONDITIONAL,
  infix,
  postfix,
  POSTFIX,
  prefixed,
  promoted,
  ternary,
  verbatim,
  within,
  type Code,
} from "./code.js";
import { printPaired } from "./dsp.js";
import { operation } from "./embedded.js";
import { laterAliasOf, localAliasOf } from "./support.js";
import { withBarriers } from "./floating-point.js";
import { pickOf } from "./vector-operations.js";
import { printVector } from "./vector.js";
import type { Setting } from "./writer.js";

type Of<Kind> = Extract<Expression, { kind: Kind }>;

const WRAPPING: Readonly<Record<string, string>> = { "+": "wrapping_add", "-": "wrapping_sub", "*": "wrapping_mul" };

/** Code of exactly the expression's type. */
export function printExpression(expression: Expression, setting: Setting): Code {
  return exactly(expression.type, printLoosely(expression, setting));
}

/** For a place where C converts to the expression's type: the right of an assignment, or an argument. */
export function printAssigned(expression: Expression, setting: Setting): Code {
  const code = printLoosely(expression, setting);
  // Compilers warn where an implicit conversion changes a constant.
  const mayChange = expression.type.kind !== "float" && !keepsValue(code, expression.type);
  const isVariable = /(?<![\w.])[A-Za-z_]/.test(
    code.text.replace(/\((\w+ )*(char|short|int|long|float|double)\)/g, ""),
  );
  return mayChange && (!isVariable || expression.type.kind === "bool") ? exactly(expression.type, code) : code;
}

/** For a place that takes any integer type, such as a subscript. */
export function printSubscript(expression: Expression, setting: Setting): Code {
  const code = printLoosely(expression, setting);
  const fits = keepsValue(code, expression.type) ? code : exactly(expression.type, code);
  return fits.type.name === "char" ? cast(INT, fits) : fits;
}

/** For a place that tests against zero. */
export function printTest(expression: Expression, setting: Setting): Code {
  const loose = printLoosely(expression, setting);
  const code = keepsValue(loose, expression.type) ? loose : exactly(expression.type, loose);
  const isArithmetic = code.parts
    ? !isTruthValued(code.parts.operator)
    : / \? /.test(code.text) || code.text.startsWith("~");
  const isOddConstant = /^-?\.?\d/.test(code.text) && !code.parts && !/^[01]$/.test(code.text);
  return isArithmetic || isOddConstant ? infix("!=", code, postfix("0", INT), INT) : code;
}

function exactly(type: ValueType, code: Code): Code {
  return code.type.name === type.name || type.lanes ? code : cast(type, code);
}

function keepsValue({ type: from, text }: Code, to: ValueType): boolean {
  if (from.name === to.name) return true;
  if (from.kind === "float" || to.kind !== "integer") return false;
  if (/^\d+$/.test(text)) return Number(text) < 2 ** (to.bits - 1);
  return from.signed === to.signed ? from.bits <= to.bits : to.signed && from.bits < to.bits;
}

/** Code whose conversion to the expression's type is the expression. */
function printLoosely(expression: Expression, setting: Setting): Code {
  if (isPaired(expression)) return printPaired(expression, setting);
  if (isVectorValued(expression)) return printVector(expression, setting);
  const { names, support } = setting;
  const { type } = expression;
  switch (expression.kind) {
    case "literal":
      return verbatim(expression.text, type);
    case "captured":
      if (setting.passing) {
        const print = (own: Setting): string => within(CONDITIONAL, printLoosely(expression, own));
        return postfix(fromCaller(setting, type.name, hintFor(expression.text), print), type);
      }
      if (expression.text.includes("LOOPWRIGHT_TEXT(")) support.use(operation("LOOPWRIGHT_TEXT"));
      for (const [, name] of expression.text.matchAll(/\bLOOPWRIGHT_OWN_(\w+)/g)) support.use(localAliasOf(name!));
      for (const [, name] of expression.text.matchAll(/\bLOOPWRIGHT_LATER_(\w+)/g)) support.use(laterAliasOf(name!));
      return names.find("copy", expression.text)
        ? postfix(names.use("copy", expression.text), type)
        : verbatim(expression.text, type);
    case "local":
      return postfix(names.use("local", expression.name), type);
    case "element":
      return printCell(expression, setting);
    case "index": {
      const code = printAffine(expression.value, setting);
      return type.name === INDEX.name || keepsValue(code, type) ? code : exactly(type, code);
    }
    case "convert": {
      const { operand } = expression;
      const loose = printLoosely(operand, setting);
      const code = keepsValue(loose, operand.type) ? loose : exactly(operand.type, loose);
      const isSilent = expression.implicit || (type.name === INDEX.name && keepsValue(code, type));
      return isSilent ? code : exactly(type, code);
    }
    case "unary":
      if (expression.operator === "!") return prefixed("!", printTest(expression.operand, setting), INT);
      return prefixed(expression.operator, printPromoted(expression.operand, setting), promoted(type));
    case "binary":
      return printBinary(expression, setting);
    case "conditional": {
      if (expression.eager) {
        const arms = [expression.whenTrue, expression.whenFalse].map((arm) => printExpression(arm, setting));
        return call(support.use(pickOf(type)), [printTest(expression.condition, setting), ...arms], type);
      }
      const [whenTrue, whenFalse] = balanced(expression.whenTrue, expression.whenFalse, true, setting);
      return ternary(printTest(expression.condition, setting), whenTrue, whenFalse, promoted(type));
    }
    case "call": {
      const operands = expression.operands.map((operand) => printArgument(operand, setting));
      return call(calleeOf(expression, setting), operands, type);
    }
    case "extremum": {
      const callee = support.use(operation(expression.operator));
      const operands = expression.operands.map((operand) => printAssigned(operand, setting));
      return operands.reduce((left, right) => call(callee, [left, right], INDEX));
    }
    case "lane":
      return postfix(`${within(POSTFIX, printVector(expression.operand, setting))}[${expression.lane}]`, type);
    case "splat":
    case "vector":
      throw new Error(`a ${expression.kind} node needs a vector type`);
  }
}

export function calleeOf({ callee }: Of<"call">, { hasLibrary }: Setting): string {
  return hasLibrary || userFunctionOf(callee) || callee.startsWith("__builtin_") ? callee : `__builtin_${callee}`;
}

/** A narrowing stays visible, since compilers suspect `abs(0.5)` and `fabs(1)`. */
function printArgument(operand: Expression, setting: Setting): Code {
  const code = printLoosely(operand, setting);
  const widens = code.type.kind === operand.type.kind && code.type.signed && code.type.bits <= operand.type.bits;
  return widens ? code : exactly(operand.type, code);
}

function printPromoted(operand: Expression, setting: Setting): Code {
  const code = printLoosely(operand, setting);
  return promoted(code.type).name === operand.type.name ? code : exactly(operand.type, code);
}

function printBinary(node: Of<"binary">, setting: Setting): Code {
  const { operator, left, right, type } = node;
  if (operator === "&&" || operator === "||") {
    return infix(operator, printTest(left, setting), printTest(right, setting), INT);
  }
  if (operator === "<<" || operator === ">>") {
    return infix(operator, printPromoted(left, setting), printSubscript(right, setting), promoted(type));
  }
  const wrapping = [type, left.type, right.type].some(({ wraps }) => wraps) && WRAPPING[operator];
  if (wrapping && type.bits >= INT.bits) {
    const operands = [left, right].map((operand) => printExpression(operand, setting));
    return call(setting.support.use(operation(wrapping)), [type.name, ...operands], type);
  }
  const compares = isTruthValued(operator);
  // Unrolling can make both sides the same, and compilers warn of a self-comparison.
  if (compares && left.kind === "index" && right.kind === "index") {
    const difference = minus(left.value, right.value);
    if (isConstant(difference) && difference.constant === 0) return postfix(/^[<>=]=$/.test(operator) ? "1" : "0", INT);
  }
  const [first, second] = balanced(left, right, compares, setting);
  const operands = [withBarriers(node, "left", first, setting), withBarriers(node, "right", second, setting)] as const;
  return infix(operator, ...operands, compares ? INT : promoted(type));
}

/** Two operands of one type, with only those casts that C would not make or, if `warnsOfSign`, would warn of. */
function balanced(left: Expression, right: Expression, warnsOfSign: boolean, setting: Setting): [Code, Code] {
  const { type } = left;
  const [first, second] = [left, right].map((operand) => {
    const code = printLoosely(operand, setting);
    const changesSign = warnsOfSign && type.kind === "integer" && !keepsValue(code, type);
    return changesSign || promoted(type) !== type ? exactly(operand.type, code) : code;
  }) as [Code, Code];
  const agree = (a: Code, b: Code): boolean => commonType(a.type, b.type)?.name === promoted(type).name;
  if (agree(first, second)) return [first, second];
  if (agree(exactly(type, first), second)) return [exactly(type, first), second];
  if (agree(first, exactly(type, second))) return [first, exactly(type, second)];
  return [exactly(type, first), exactly(type, second)];
}
