/** Integer constant expressions. */
import type { ScalarType } from "../../../ir/types.js";
import { applyOperator } from "../preprocess/arithmetic.js";
import type { CExpression } from "./ast.js";

export function wrap(value: bigint, { kind, bits, signed }: ScalarType): bigint {
  if (kind === "bool") return BigInt(value !== 0n);
  return signed ? BigInt.asIntN(bits, value) : BigInt.asUintN(bits, value);
}

function exactValue(expression: CExpression): bigint | undefined {
  switch (expression.kind) {
    case "integer":
    case "constant":
      return expression.value;
    case "convert":
      return constantValue(expression.operand);
    case "unary": {
      const operand = constantValue(expression.operand);
      if (operand === undefined) return undefined;
      return expression.operator === "-" ? -operand : expression.operator === "~" ? ~operand : BigInt(operand === 0n);
    }
    case "binary": {
      const [left, right] = [constantValue(expression.left), constantValue(expression.right)];
      return left === undefined || right === undefined ? undefined : applyOperator(expression.operator, left, right);
    }
    case "conditional": {
      const [condition, whenTrue, whenFalse] = [expression.condition, expression.whenTrue, expression.whenFalse].map(
        constantValue,
      );
      if (condition === undefined || whenTrue === undefined || whenFalse === undefined) return undefined;
      return condition === 0n ? whenFalse : whenTrue;
    }
    default:
      return undefined;
  }
}

/** The value under today's flags, or undefined if the expression is no integer constant. */
export function constantValue(expression: CExpression): bigint | undefined {
  const { type } = expression;
  if (type.kind !== "arithmetic" || type.scalar.kind === "float") return undefined;
  const value = exactValue(expression);
  return value === undefined ? undefined : wrap(value, type.scalar);
}
