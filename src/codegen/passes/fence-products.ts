/**
 * gcc 12's vectorizer turns neighbouring `a * b - c` and `d * e + f`, as in a product of complex numbers, into one
 * `vfmaddsub`, even with contraction off. Our loops may show it such pairs where the source does not. The pattern needs
 * a product as the minuend, so that gets a fence:
 *
 *     re = x * u - y * v;          re = fence(x * u) - y * v;
 *     im = x * v + y * u;    =>    im = x * v + y * u;
 *
 * A fence also stops a scalar multiply-add where contraction is on. So it stands only in loops that have both kinds.
 */
import { storageOf } from "../../ir/effects.js";
import { mapOperands, nodesOf, operandsOf, productIn, type Binary, type Expression } from "../../ir/expression.js";
import { descendantsOf, mapBodies, type Node } from "../../ir/loop-ast.js";
import { expressionsOfProgram } from "../../ir/uses.js";
import { mapOwnExpressions } from "../../ir/nodes.js";
import type { PassContext } from "./pass.js";

/** Among the scalar sums of the nodes, those that may be the subtracting half of a pair. */
function differencesIn(nodes: readonly Node[]): Set<Expression> {
  const stored = new Map<string, Expression[]>();
  for (const node of descendantsOf(nodes)) {
    if ((node.kind !== "assign" && node.kind !== "declare") || !node.value) continue;
    const key = storageOf(node.kind === "assign" ? node.target : node.local);
    stored.set(key, [...(stored.get(key) ?? []), node.value]);
  }
  /** The compiler sees through variables. */
  const mayBe = (test: (value: Expression) => boolean, node: Expression, seen: string[] = []): boolean => {
    if (node.kind !== "local" && node.kind !== "element") return test(node);
    if (seen.includes(storageOf(node))) return false;
    seen.push(storageOf(node));
    return (stored.get(storageOf(node)) ?? []).some((value) => mayBe(test, value, seen));
  };
  const isProduct = (operand: Expression): boolean => mayBe((value) => productIn(value) !== undefined, operand);
  const negates = (operand: Expression, seen: string[] = []): boolean =>
    mayBe(
      (value) =>
        value.kind === "unary" ||
        ((value.kind === "convert" || !!productIn(value)) && operandsOf(value).some((part) => negates(part, seen))),
      operand,
      seen,
    );
  const sums = expressionsOfProgram(nodes)
    .flatMap((root) => nodesOf(root))
    .filter((node): node is Binary => node.kind === "binary" && node.type.kind === "float" && !node.type.lanes)
    .filter((node) => /^[+-]$/.test(node.operator) && operandsOf(node).some(isProduct));
  // It also moves a negation into the sum's operator.
  const maySwitch = (sum: Binary): boolean => operandsOf(sum).some((operand) => negates(operand));
  const additions = sums.filter((sum) => sum.operator === "+" || maySwitch(sum));
  // A sum and one of its own terms are never lanes of one vector.
  const mayPair = (a: Binary, b: Binary): boolean =>
    a.type.name === b.type.name && !nodesOf(a).includes(b) && !nodesOf(b).includes(a);
  return new Set(
    sums
      .filter((sum) => (sum.operator === "-" && isProduct(sum.left)) || maySwitch(sum))
      .filter((sum) => additions.some((other) => mayPair(sum, other))),
  );
}

/** A loop with constant bounds may be unrolled into the body around it. */
function withoutLongLoops(nodes: readonly Node[]): Node[] {
  const isFixed = (bound: Expression): boolean => bound.kind === "index" && bound.value.terms.length === 0;
  return nodes.flatMap((node) =>
    node.kind === "loop" && !(isFixed(node.lower) && isFixed(node.upper)) ? [] : [mapBodies(node, withoutLongLoops)],
  );
}

export function fenceProducts(nodes: readonly Node[], { isOnDevice }: PassContext): readonly Node[] {
  if (isOnDevice) return nodes;
  const visit = (list: readonly Node[], differences: ReadonlySet<Expression>): Node[] => {
    const fenced = (given: Expression): Expression => {
      const node = mapOperands(given, fenced);
      return node.kind === "binary" && differences.has(given) ? { ...node, isFenced: true } : node;
    };
    return list.map((node) =>
      mapBodies(differences.size > 0 ? mapOwnExpressions(node, fenced) : node, (body) =>
        visit(
          body,
          node.kind === "loop" ? new Set([...differences, ...differencesIn(withoutLongLoops(body))]) : differences,
        ),
      ),
    );
  };
  return visit(nodes, differencesIn(withoutLongLoops(nodes)));
}
