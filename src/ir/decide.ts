/** Conditions inside statements that depend on counters alone, such as `i == 0 ? n - 1 : i - 1` at a border. */
import { atLeast, atMost, equal, lessThan, minus, plus, type Affine, type Constraint } from "../polyhedral/affine.js";
import { implies, isFeasible } from "../polyhedral/convex.js";
import { rewrite, type Expression } from "./expression.js";
import { INDEX } from "./types.js";

/**
 * The value of an operand, if its type holds it. Narrow and unsigned types may have wrapped it; for `int` and wider
 * signed types the source would have overflowed.
 */
function exactValue(operand: Expression): Affine | undefined {
  if (operand.kind === "literal" && /^(0|[1-9]\d{0,8})$/.test(operand.text)) return minus(Number(operand.text), 0);
  const { kind, signed, bits } = operand.type;
  if (kind !== "integer" || !signed || bits < 32 || bits > INDEX.bits) return undefined;
  if (operand.kind === "index") return operand.value;
  if (operand.kind !== "binary" || (operand.operator !== "+" && operand.operator !== "-")) return undefined;
  const [left, right] = [exactValue(operand.left), exactValue(operand.right)];
  return left && right && (operand.operator === "+" ? plus : minus)(left, right);
}

/** A constraint that is equivalent to the comparison, or with `negated` to its opposite. */
export function constraintOf(
  node: Expression,
): { readonly constraint: Constraint; readonly negated: boolean } | undefined {
  if (node.kind !== "binary" || node.left.type.kind !== "integer") return undefined;
  const [left, right] = [exactValue(node.left), exactValue(node.right)];
  if (!left || !right) return undefined;
  const relations = { "<": lessThan, "<=": atMost, ">": atMost, ">=": atLeast, "==": equal, "!=": equal };
  if (!(node.operator in relations)) return undefined;
  const operator = node.operator as keyof typeof relations;
  return { constraint: relations[operator](left, right), negated: operator === ">" || operator === "!=" };
}

function truthOf(node: Expression, context: readonly Constraint[]): boolean | undefined {
  if (node.kind === "binary" && (node.operator === "&&" || node.operator === "||")) {
    const decisive = node.operator === "||";
    const sides = [truthOf(node.left, context), truthOf(node.right, context)];
    return sides.includes(decisive) ? decisive : sides.includes(undefined) ? undefined : !decisive;
  }
  const test = constraintOf(node);
  if (!test) return undefined;
  if (implies(context, test.constraint)) return !test.negated;
  return isFeasible([...context, test.constraint]) ? undefined : test.negated;
}

/** Replaces each conditional that the context decides by its arm. */
export function decide(expression: Expression, context: readonly Constraint[]): Expression {
  return rewrite(expression, (node) => {
    if (node.kind !== "conditional") return undefined;
    const truth = truthOf(decide(node.condition, context), context);
    return truth === undefined ? undefined : decide(truth ? node.whenTrue : node.whenFalse, context);
  });
}
