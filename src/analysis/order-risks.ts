/**
 * What another order could change in a floating-point minimum or maximum. Of two values that compare equal, only 0 and -0
 * differ. A NaN fails each comparison, so it is chosen only where a failed comparison picks the candidate.
 */
import { expressionsOf } from "../ir/action.js";
import { expressionKey, nodesOf, operandsOf, type Expression } from "../ir/expression.js";
import { descendantsOf } from "../ir/loop-ast.js";
import type { Scop, Statement } from "../ir/scop.js";

/** What the region stores in a local or a scalar, if nothing else can be there. */
function definitionsOf(node: Expression, { statements, arrays }: Scop): Expression[] {
  const name = node.kind === "local" ? node.name : node.kind === "element" ? node.array : undefined;
  const isOwn = node.kind === "local" || arrays.find((one) => one.name === name)?.layout.kind === "temporary";
  return descendantsOf(isOwn ? statements.flatMap(({ body }) => body) : []).flatMap((action) => {
    const place = action.kind === "assign" ? action.target : action.kind === "declare" ? action.local : undefined;
    const isIt = place?.kind === node.kind && (place.kind === "local" ? place.name : place.array) === name;
    return isIt && "value" in action ? (action.value ?? []) : [];
  });
}

function isNeverMinusZero(node: Expression, scop: Scop, seen: ReadonlySet<Expression> = new Set()): boolean {
  if (node.type.kind !== "float" || node.kind === "literal" || seen.has(node)) return true;
  const holds = (part: Expression): boolean => isNeverMinusZero(part, scop, new Set(seen).add(node));
  if (node.kind === "convert")
    return (
      holds(node.operand) &&
      (node.operand.type.kind !== "float" || node.operand.type.bits <= node.type.bits || isMagnitude(node.operand))
    );
  if (isMagnitude(node)) return true;
  if (node.kind === "call") return /sqrt[fl]?$/.test(node.callee) && node.operands.every(holds);
  if (node.kind === "binary") return node.operator === "+" && [node.left, node.right].some(holds);
  const definitions = definitionsOf(node, scop);
  return definitions.length > 0 && definitions.every(holds);
}

function isMagnitude(node: Expression): boolean {
  if (node.kind === "call") return /(?:fabs|hypot|exp)[fl]?$/.test(node.callee);
  return node.kind === "binary" && node.operator === "*" && expressionKey(node.left) === expressionKey(node.right);
}

/** Of `zero` and `NaN`, those of which the order decides. `array` holds the accumulator. */
export function risksInSelection({ body }: Statement, array: string, scop: Scop): string[] {
  const holdsCell = (root: Expression): boolean =>
    nodesOf(root).some((node) => node.kind === "element" && node.array === array);
  const nodes = expressionsOf(body).flatMap((root) => nodesOf(root));
  const candidates = nodes
    .filter((node) => (node.kind === "binary" || node.kind === "call") && holdsCell(node))
    .flatMap((node) => operandsOf(node).filter((operand) => !holdsCell(operand)));
  const takesNaN = nodes.some(
    (node) => node.kind === "conditional" && holdsCell(node.whenTrue) && !holdsCell(node.whenFalse),
  );
  return [...(candidates.every((one) => isNeverMinusZero(one, scop)) ? [] : ["zero"]), ...(takesNaN ? ["NaN"] : [])];
}
