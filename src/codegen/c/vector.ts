/** Expressions on GNU vectors. A comparison gives a mask there: -1 or 0 in lanes as wide as its operands'. */
import {
  isTruth,
  isVectorValued,
  laneCountOf,
  nodesOf,
  type Element,
  type Expression,
  type Side,
} from "../../ir/expression.js";
import { isPaired } from "../../ir/paired.js";
import { DOUBLE, FLOAT, INT, scalarOf, SHORT, type ValueType } from "../../ir/types.js";
import { hypotIn, isRounding, roundedIn } from "../../machine/lanes.js";
import { printCell } from "./cell.js";
import { call, infix, POSTFIX, postfix, prefixed, ternary, UNARY, within, type Code } from "./code.js";
import { printPaired } from "./dsp.js";
import { operation } from "./embedded.js";
import { calleeOf, printExpression, printTest } from "./expression.js";
import { withBarriers } from "./floating-point.js";
import type { Definition } from "./support.js";
import {
  vectorDivision,
  vectorHypot,
  vectorResizing,
  vectorRounding,
  vectorRoundingTo,
  vectorWidening,
} from "./vector-arithmetic.js";
import {
  anyLane,
  maskedLoad,
  maskTypeOf,
  splat,
  vectorBitCount,
  vectorExtremum,
  vectorMagnitude,
  vectorNumberExtremum,
  vectorSquareRoot,
} from "./vector-operations.js";
import { vectorType } from "./vector-type.js";
import type { Setting } from "./writer.js";

type Of<Kind> = Extract<Expression, { kind: Kind }>;

export function typeName(type: ValueType, { support }: Setting): string {
  return type.lanes ? support.use(vectorType(type)) : type.name;
}

export function printVectorCell(element: Element, purpose: "read" | "store", setting: Setting): Code {
  const pointer = `(${purpose === "read" ? "const " : ""}${typeName(element.type, setting)} *)`;
  return { text: `*${pointer}&${printCell(element, setting).text}`, precedence: UNARY, type: element.type };
}

export function printVector(expression: Expression, setting: Setting): Code {
  if (isPaired(expression)) return printPaired(expression, setting);
  const type = { ...expression.type, lanes: laneCountOf(expression) };
  const print = (operand: Expression): Code => printVector(operand, setting);
  const name = (): string => typeName(type, setting);
  if (isTruth(expression))
    return prefixed("-", prefixed(`(${name()})`, printMask(expression, type, setting), type), type);
  switch (expression.kind) {
    case "local":
      return postfix(setting.names.use("local", expression.name), type);
    case "element":
      return printVectorCell(expression, "read", setting);
    case "splat":
      return call(setting.support.use(splat(type)), [printExpression(expression.operand, setting)], type);
    case "vector":
      return literalOf(
        type,
        expression.operands.map((operand) => printExpression(operand, setting).text),
        setting,
      );
    case "unary":
      return prefixed(expression.operator, print(expression.operand), type);
    case "binary":
      return (
        printDivision(expression, setting) ?? infix(expression.operator, ...printOperands(expression, setting), type)
      );
    case "convert":
      return (
        printRounding(expression.operand, type, setting) ??
        printHypot(expression, setting) ??
        printResizing(expression, setting) ??
        (type.name === DOUBLE.name && expression.operand.type.name === FLOAT.name
          ? call(setting.support.use(vectorWidening(type)), [print(expression.operand)], type)
          : call("__builtin_convertvector", [print(expression.operand), name()], type))
      );
    case "conditional":
      return printSelection(expression, setting);
    case "call":
      return printRounding(expression, type, setting) ?? printCall(expression, setting);
    default:
      throw new Error(`a ${expression.kind} node cannot have a vector type`);
  }
}

/** In parentheses, since its commas would otherwise split the arguments of a macro. */
function literalOf(type: ValueType, lanes: readonly string[], setting: Setting): Code {
  return postfix(`((${typeName(type, setting)}){${lanes.join(", ")}})`, type);
}

/** Beside a vector, a scalar of the lanes' type stands for itself in each lane. */
function printOperands(node: Of<"binary">, setting: Setting): [Code, Code] {
  const print = (side: Side, mayBeScalar: boolean): Code => {
    const operand = node[side];
    return operand.kind === "splat" && mayBeScalar && operand.type.bits >= INT.bits
      ? printExpression(operand.operand, setting)
      : withBarriers(node, side, printVector(operand, setting), setting);
  };
  return [print("left", node.right.kind !== "splat"), print("right", true)];
}

/** The mask of a condition, with lanes as wide as those of `type`. */
function printMask(condition: Expression, type: ValueType, setting: Setting): Code {
  const maskType = maskTypeOf(type);
  const name = typeName(maskType, setting);
  const typed = (operand: Expression): Code => prefixed(`(${name})`, printMask(operand, type, setting), maskType);
  const resized = (mask: Code, bits: number): Code =>
    bits === type.bits ? mask : call("__builtin_convertvector", [mask, name], maskType);
  if (!isVectorValued(condition)) {
    const all = ternary(printTest(condition, setting), postfix("-1", INT), postfix("0", INT), INT);
    return call(
      setting.support.use(splat(maskType)),
      [prefixed(`(${maskType.name})`, all, scalarOf(maskType))],
      maskType,
    );
  }
  if (condition.kind === "unary" && condition.operator === "!")
    return prefixed("~", typed(condition.operand), maskType);
  if (condition.kind !== "binary" || !isTruth(condition)) {
    const zero = literalOf(condition.type, ["0"], setting);
    return resized(infix("!=", printVector(condition, setting), zero, maskType), condition.type.bits);
  }
  const { operator, left, right } = condition;
  if (operator === "&&" || operator === "||")
    return infix(operator === "&&" ? "&" : "|", typed(left), typed(right), maskType);
  return resized(infix(operator, ...printOperands(condition, setting), maskType), left.type.bits);
}

/** Whether the condition holds in some lane. Its mask is as wide as the first thing that it compares. */
export function printAny(condition: Expression, setting: Setting): Code {
  const { type } = nodesOf(condition).find((node) => !isTruth(node))!;
  return call(setting.support.use(anyLane(type)), [printMask(condition, type, setting)], INT);
}

function printSelection(selection: Of<"conditional">, setting: Setting): Code {
  const { type, condition } = selection;
  const [whenTrue, whenFalse] = [printVector(selection.whenTrue, setting), printVector(selection.whenFalse, setting)];
  if (!isVectorValued(condition)) return ternary(printTest(condition, setting), whenTrue, whenFalse, type);
  if (selection.skips) return printSkipping(selection, setting);
  // With equal floating-point operands, which one is chosen shows in the sign of a zero.
  if (condition.kind === "binary" && (type.kind === "float" ? /^[<>]$/ : /^[<>]=?$/).test(condition.operator)) {
    const [left, right] = [printVector(condition.left, setting).text, printVector(condition.right, setting).text];
    const takesLeft = left === whenTrue.text && right === whenFalse.text;
    if (takesLeft || (right === whenTrue.text && left === whenFalse.text)) {
      const operator = condition.operator.startsWith("<") === takesLeft ? "min" : "max";
      return call(setting.support.use(vectorExtremum(operator, type)), [whenTrue, whenFalse], type);
    }
  }
  const types = [typeName(type, setting), typeName(maskTypeOf(type), setting)];
  return call(
    setting.support.use(operation("select")),
    [...types, printMask(condition, type, setting), whenTrue, whenFalse],
    type,
  );
}

function printSkipping(selection: Of<"conditional">, setting: Setting): Code {
  const { type, condition, whenTrue, whenFalse, skips } = selection;
  const [mask, plain] = [printMask(condition, type, setting), { ...selection, skips: undefined }];
  if (skips === "arm") {
    const any = call(setting.support.use(anyLane(type)), [mask], INT);
    // gcc wants both arms to have the same attributes, which arithmetic drops.
    const other = prefixed(`(${typeName(type, setting)})`, printVector(whenFalse, setting), type);
    return ternary(any, printSelection(plain, setting), other, type);
  }
  if (whenTrue.kind !== "element") return printSelection(plain, setting);
  const load = setting.support.use(maskedLoad(type));
  return call(load, [typeName(type, setting), type.name, mask, `&${printCell(whenTrue, setting).text}`], type);
}

/** Compilers divide lane by lane, unless the divisor is a constant. */
function printDivision({ operator, left, right, type }: Of<"binary">, setting: Setting): Code | undefined {
  if ((operator !== "/" && operator !== "%") || type.kind === "float" || type.bits !== INT.bits) return undefined;
  if (right.kind !== "splat" || right.operand.kind === "literal" || type.lanes! % 2 !== 0) return undefined;
  const operands = [printVector(left, setting), printExpression(right.operand, setting)];
  return call(setting.support.use(vectorDivision(operator, type)), operands, type);
}

/** The two steps between bytes and 32-bit lanes, which may be one instruction. */
function printResizing({ type, operand: between }: Of<"convert">, setting: Setting): Code | undefined {
  if (between.kind !== "convert" || between.type.name !== SHORT.name) return undefined;
  const { operand } = between;
  const ends = [type, operand.type].map(({ kind, bits }) => (kind === "integer" ? bits : 0));
  if (!ends.includes(8) || !ends.includes(INT.bits) || !operand.type.lanes) return undefined;
  const resized = call(setting.support.use(vectorResizing(operand.type)), [printVector(operand, setting)], type);
  return prefixed(`(${typeName(type, setting)})`, resized, type);
}

function printHypot(node: Of<"convert">, setting: Setting): Code | undefined {
  const hypot = hypotIn(node);
  if (!hypot || setting.scop.readsFlags) return undefined;
  const operands = [...hypot.operands.map((operand) => printVector(operand, setting)), calleeOf(hypot, setting)];
  return call(setting.support.use(vectorHypot(hypot.type, node.type)), operands, node.type);
}

/** It takes the conversion of its result along. */
function printRounding(node: Expression, result: ValueType, setting: Setting): Code | undefined {
  if (node.kind !== "call" || !isRounding(node)) return undefined;
  const operand = roundedIn(node);
  const apply = (definition: Definition, type: ValueType): Code =>
    call(setting.support.use(definition), [printVector(operand, setting)], type);
  if (node.type.kind !== "float") return apply(vectorRoundingTo(result, node.callee, operand.type), result);
  const rounded = apply(vectorRounding(node.callee, operand.type), operand.type);
  if (result.name === operand.type.name) return rounded;
  return call("__builtin_convertvector", [rounded, typeName(result, setting)], result);
}

function printCall(expression: Of<"call">, setting: Setting): Code {
  const { type, callee, operands } = expression;
  // For fewer lanes, the scalar instruction is faster.
  if (/popcount/.test(callee) && type.lanes! >= 8) {
    const count = call(
      setting.support.use(vectorBitCount(operands[0]!.type)),
      [printVector(operands[0]!, setting)],
      type,
    );
    return call("__builtin_convertvector", [count, typeName(type, setting)], type);
  }
  const extreme = /^(?:__builtin_)?f(min|max)f?$/.exec(callee)?.[1] as "min" | "max" | undefined;
  if (extreme) {
    const vectors = operands.map((operand) => printVector(operand, setting));
    const definition = vectorNumberExtremum(extreme, type);
    return call(setting.support.use(definition), [...vectors, calleeOf(expression, setting)], type);
  }
  const native = /^(?:__builtin_)?(sqrt|fabs)f?$/.exec(callee)?.[1];
  if (!native) return printLanewiseCall(expression, setting);
  const definition = native === "sqrt" ? vectorSquareRoot(type) : vectorMagnitude(type);
  return call(setting.support.use(definition), [printVector(operands[0]!, setting)], type);
}

function printLanewiseCall(expression: Of<"call">, setting: Setting): Code {
  const { type, operands } = expression;
  const { names } = setting;
  return names.scoped(() => {
    const held = operands.map((operand) => {
      const { identifier } = names.declare("own", "operand");
      return {
        identifier,
        declaration: `const ${typeName(operand.type, setting)} ${identifier} = ${printVector(operand, setting).text};`,
      };
    });
    const lanes = Array.from(
      { length: type.lanes! },
      (_, lane) =>
        call(
          calleeOf(expression, setting),
          held.map(({ identifier }) => `${identifier}[${lane}]`),
          type,
        ).text,
    );
    const result = within(POSTFIX, literalOf(type, lanes, setting));
    return {
      text: `__extension__({ ${held.map(({ declaration }) => declaration).join(" ")} ${result}; })`,
      precedence: UNARY,
      type,
    };
  });
}
