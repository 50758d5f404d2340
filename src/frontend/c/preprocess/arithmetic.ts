/** C's binary operators on exact integers. The caller wraps the result to its type. */

/** Undefined where C gives no value. */
export function applyOperator(operator: string, left: bigint, right: bigint): bigint | undefined {
  switch (operator) {
    case "+":
      return left + right;
    case "-":
      return left - right;
    case "*":
      return left * right;
    case "/":
      return right === 0n ? undefined : left / right;
    case "%":
      return right === 0n ? undefined : left % right;
    case "&":
      return left & right;
    case "|":
      return left | right;
    case "^":
      return left ^ right;
    case "<<":
      return right < 0n || right > 63n ? undefined : left << right;
    case ">>":
      return right < 0n || right > 63n ? undefined : left >> right;
    case "<":
      return BigInt(left < right);
    case "<=":
      return BigInt(left <= right);
    case ">":
      return BigInt(left > right);
    case ">=":
      return BigInt(left >= right);
    case "==":
      return BigInt(left === right);
    case "!=":
      return BigInt(left !== right);
    case "&&":
      return BigInt(left !== 0n && right !== 0n);
    case "||":
      return BigInt(left !== 0n || right !== 0n);
    default:
      return undefined;
  }
}
