/**
 * A compiler that knows `p` to be 2 turns `pow(x, p)` into `x * x`, whose last bit may differ from the library's. The new
 * loops get `p` as a mere argument. So the guard asks the compiler, and leaves such a call to the original loops.
 */
import { expressionsOf } from "../../ir/action.js";
import { binary, convert, expressionKey, nodesOf, type Expression } from "../../ir/expression.js";
import { arrayNamed, type Scop } from "../../ir/scop.js";
import { DOUBLE, INT } from "../../ir/types.js";
import { variablesOf } from "../../polyhedral/affine.js";
import { allOf, anyOf } from "../../ir/condition.js";

/** The bases and the exponents for which gcc or clang has another formula. */
const REWRITTEN = [
  ["2.0", "10.0"],
  ["2.0", "0.5", "-1.0"],
] as const;

/** Whether the value comes from variables that the region does not change, and can be computed without a trap. */
function isFixedVariable(value: Expression, scop: Scop): boolean {
  const isSafe = (node: Expression): boolean => {
    if (node.kind === "index")
      return [...variablesOf(node.value)].every((name) => scop.parameters.some((one) => one.name === name));
    if (node.kind !== "element") return node.kind !== "local" && (node.type.kind === "float" || isLeaf(node));
    const { layout } = arrayNamed(scop, node.array);
    const isWritten = scop.statements.some(({ accesses }) =>
      accesses.some(({ array, kind }) => array === node.array && kind !== "read"),
    );
    return layout.kind === "scalar" && /^\w+$/.test(layout.place) && !isWritten;
  };
  const nodes = nodesOf(value);
  return nodes.every(isSafe) && nodes.some(isVariable);
}

function isLeaf({ kind }: Expression): boolean {
  return kind === "literal" || kind === "captured";
}

function isVariable(node: Expression): boolean {
  return node.kind === "captured" || node.kind === "element" || (node.kind === "index" && node.value.terms.length > 0);
}

/** Conditions for the guard. The compiler settles them. */
export function withoutKnownPowers(scop: Scop): Expression[] {
  const calls = scop.statements
    .flatMap(({ body }) => expressionsOf(body))
    .flatMap((root) => nodesOf(root))
    .filter((node) => node.kind === "call")
    .filter(({ callee }) => /^(?:__builtin_)?pow[fl]?$/.test(callee));
  const conditions = calls.flatMap(({ operands }) =>
    operands.flatMap((operand, at): Expression[] => {
      if (!isFixedVariable(operand, scop)) return [];
      const isKnown: Expression = { kind: "call", type: INT, callee: "__builtin_constant_p", operands: [operand] };
      const equals = (text: string): Expression =>
        binary("==", convert(operand, DOUBLE), { kind: "literal", type: DOUBLE, text });
      return [
        { kind: "unary", type: INT, operator: "!", operand: allOf([isKnown, anyOf(REWRITTEN[at]!.map(equals))]) },
      ];
    }),
  );
  return [...new Map(conditions.map((condition) => [expressionKey(condition), condition])).values()];
}
