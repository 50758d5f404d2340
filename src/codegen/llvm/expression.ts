/**
 * Expressions as instructions, with the tree's own order of evaluation and types. The user's integer arithmetic wraps,
 * which is right with and without `-fwrapv`, and no floating-point instruction has a fast-math flag.
 */
import { fusedProductOf, multiplyAddOf } from "../../ir/contraction.js";
import { isTruth, isVectorValued, type Expression } from "../../ir/expression.js";
import { isPaired } from "../../ir/paired.js";
import { INDEX, type ValueType } from "../../ir/types.js";
import { emitAffine } from "./affine.js";
import { emitCall, emitIntrinsic } from "./calls.js";
import { constantOf } from "./constants.js";
import { emitConversion, emitIsNonzero, emitLane, emitSplat, emitVector } from "./conversion.js";
import { emitPaired } from "./dsp.js";
import { typeOf } from "./machine.js";
import { emitRead } from "./memory.js";
import type { Setting } from "./setting.js";
import { emitSkipping } from "./skipping.js";
import { integer, lanesOf, typed, vectorOf, zeroOf, type Value } from "./value.js";

type Of<Kind> = Extract<Expression, { kind: Kind }>;

/** For floating-point, signed and unsigned operands. */
const INSTRUCTIONS: Readonly<Record<string, readonly [string | undefined, string, string]>> = {
  "+": ["fadd", "add", "add"],
  "-": ["fsub", "sub", "sub"],
  "*": ["fmul", "mul", "mul"],
  "/": ["fdiv", "sdiv", "udiv"],
  "%": [undefined, "srem", "urem"],
  "&": [undefined, "and", "and"],
  "|": [undefined, "or", "or"],
  "^": [undefined, "xor", "xor"],
  "<<": [undefined, "shl", "shl"],
  ">>": [undefined, "ashr", "lshr"],
  "<": ["fcmp olt", "icmp slt", "icmp ult"],
  "<=": ["fcmp ole", "icmp sle", "icmp ule"],
  ">": ["fcmp ogt", "icmp sgt", "icmp ugt"],
  ">=": ["fcmp oge", "icmp sge", "icmp uge"],
  "==": ["fcmp oeq", "icmp eq", "icmp eq"],
  "!=": ["fcmp une", "icmp ne", "icmp ne"],
};

function instructionFor(operator: string, { kind, signed }: ValueType): string {
  const instruction = INSTRUCTIONS[operator]?.[kind === "float" ? 0 : signed ? 1 : 2];
  if (!instruction) throw new Error(`there is no ${operator} for the kind ${kind}`);
  return instruction;
}

export function emitExpression(expression: Expression, setting: Setting): Value {
  const { builder, machine } = setting;
  const { type } = expression;
  const emit = (operand: Expression): Value => emitExpression(operand, setting);
  if (isTruth(expression)) {
    const test = emitTest(expression, setting);
    return builder.cast("zext", test, typeOf({ ...type, lanes: lanesOf(test) }, machine));
  }
  switch (expression.kind) {
    case "literal":
      return constantOf(expression.text, typeOf(type, machine))!;
    case "captured":
      throw new Error(`${expression.text} was not outlined`);
    case "local":
    case "element":
      return emitRead(expression, setting);
    case "index":
      return emitConversion(emitAffine(expression.value, setting), INDEX, type, setting);
    case "convert":
      return emitConversion(emit(expression.operand), expression.operand.type, type, setting);
    case "unary":
      return emitUnary(expression.operator, emit(expression.operand), type, setting);
    case "binary":
      return emitArithmetic(expression, setting);
    case "conditional": {
      const test = emitTest(expression.condition, setting);
      if (expression.skips) return emitSkipping(expression, test, setting);
      const [whenTrue, whenFalse] = [() => emit(expression.whenTrue), () => emit(expression.whenFalse)];
      return lanesOf(test) || expression.eager
        ? builder.select(test, whenTrue(), whenFalse())
        : builder.either(test, whenTrue, whenFalse);
    }
    case "call":
      if (isPaired(expression)) return emitPaired(expression, setting);
      return emitCall(expression, expression.operands.map(emit), setting);
    case "extremum":
      return expression.operands.map(emit).reduce((a, b) => emitIntrinsic(`s${expression.operator}`, [a, b], builder));
    case "splat":
      return emitSplat(emit(expression.operand), type.lanes!, builder);
    case "vector":
      return emitVector(expression.operands.map(emit), builder);
    case "lane":
      return emitLane(emit(expression.operand), expression.lane, builder);
  }
}

/** Whether the expression is not zero: an `i1`, or a vector of them. */
export function emitTest(expression: Expression, setting: Setting): Value {
  const { builder } = setting;
  if (expression.kind === "unary" && expression.operator === "!") {
    const test = emitTest(expression.operand, setting);
    return builder.compare("icmp eq", test, zeroOf(test.type));
  }
  if (expression.kind !== "binary" || !isTruth(expression))
    return emitIsNonzero(emitExpression(expression, setting), expression.type, builder);
  const { operator, left, right } = expression;
  if (operator !== "&&" && operator !== "||") {
    const predicate = instructionFor(operator, left.type);
    return builder.compare(predicate, emitExpression(left, setting), emitExpression(right, setting));
  }
  const first = emitTest(left, setting);
  const second = (): Value => emitTest(right, setting);
  if (!isVectorValued(expression)) {
    const shortCircuit = (): Value => ({ type: "i1", text: String(operator === "||") });
    return operator === "&&"
      ? builder.either(first, second, shortCircuit)
      : builder.either(first, shortCircuit, second);
  }
  const tests = [first, second()];
  const lanes = tests.map(lanesOf).find(Boolean)!;
  const [a, b] = tests.map((test) => (lanesOf(test) ? test : emitSplat(test, lanes, builder))) as [Value, Value];
  // Unlike `and` and `or`, a selection ignores poison in the operand that C would not have evaluated.
  return operator === "&&" ? builder.select(a, b, zeroOf(vectorOf("i1", lanes))) : builder.select(a, a, b);
}

function emitUnary(operator: string, operand: Value, type: ValueType, { builder }: Setting): Value {
  if (type.kind === "float") return builder.compute("fneg", operand.type, `fneg ${typed(operand)}`);
  if (operator === "-") return builder.binary("sub", zeroOf(operand.type), operand, "negated");
  const ones = integer(type.bits, -1);
  return builder.binary("xor", operand, type.lanes ? emitSplat(ones, type.lanes, builder) : ones, "not");
}

/** A sum that C lets a compiler compute with one rounding. */
export function isContractible(expression: Expression): boolean {
  return fusedProductOf(expression) !== undefined && expression.type.bits <= 64;
}

function emitArithmetic(expression: Of<"binary">, setting: Setting): Value {
  const { operator, left, right, type } = expression;
  if (setting.contracts && isContractible(expression)) {
    const operands = multiplyAddOf(expression)!.map((operand) => emitExpression(operand, setting));
    return emitIntrinsic("fmuladd", operands, setting.builder);
  }
  const first = emitExpression(left, setting);
  // Only the count of a shift has a type of its own.
  const second = emitConversion(emitExpression(right, setting), right.type, type, setting);
  return setting.builder.binary(instructionFor(operator, type), first, second);
}
