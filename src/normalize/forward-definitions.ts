/**
 * Forward substitution: a temporary gives way to its definition, so that the loops around its use nest perfectly.
 *
 *     part = alpha * a[i][k];
 *     for (j …) c[i][j] += part * b[k][j];           for (j …) c[i][j] += alpha * a[i][k] * b[k][j];
 *
 * Invariant: the same operations see the same operands, so the bits stay.
 */
import { nodesOf, rewrite, mapOperands, type Expression } from "../ir/expression.js";
import type { Access, Scop, ScopArray, Statement } from "../ir/scop.js";
import { accompanies, iterationScalar, mayFollow, mayTouch } from "./temporaries/iteration-scalars.js";
import { referencesTo } from "../analysis/references.js";
import { forEachArray, freshName, mapElements, plainAssignment, withoutStatements } from "./scop-edits.js";
import type { Place } from "../analysis/source-order.js";

/** The most operators in a value that is worth computing again in an inner loop. */
const MOST_REPEATED_OPERATORS = 2;
/** Keeps a chain of substitutions from growing one body without bound. */
const MOST_NODES = 64;

export function forwardDefinitions(scop: Scop): Scop {
  return forEachArray(scop, forwardDefinition);
}

/** The Scop without `array`, where one statement defines it and its operands stay unchanged up to each use. */
function forwardDefinition(scop: Scop, array: ScopArray): Scop | undefined {
  const scalar = iterationScalar(scop, array);
  if (!scalar) return undefined;
  const [definition, ...uses] = scalar.references;
  const { place } = definition!;
  const value = plainAssignment(place.statement)?.value;
  if (!value || !definition!.kills || definition!.reads || uses.length === 0) return undefined;
  if (place.loops.length !== scalar.depth || place.statement.iterators.length !== scalar.depth) return undefined;
  if (uses.some((use) => use.writes || use.place === place)) return undefined;

  const isRepeated = uses.some((use) => use.place.loops.length > scalar.depth);
  const isMoved = !isRepeated && uses.length === 1 && (uses[0]!.accesses.length === 1 || isCheap(value));
  if (nodesOf(value).length > MOST_NODES || !(isMoved || (isRepeated && isCheap(value)))) return undefined;
  if (!accompanies(scop, place, uses)) return undefined;

  const operands = place.statement.accesses.filter((access) => access.kind === "read");
  const comesBetween = (other: Place): boolean =>
    mayFollow(other, place, place) &&
    uses.some(
      (use) => mayFollow(use.place, other, place) || (use.place === other && !plainAssignment(other.statement)),
    );
  const between = scalar.places.filter(comesBetween);
  const isChanged = (operand: Access): boolean =>
    referencesTo(operand.array, between).some(
      (other) => other.writes && mayTouch(scop, other, place, operand.subscripts),
    );
  if (operands.some(isChanged)) return undefined;

  const taken = new Set(scop.statements.flatMap((statement) => statement.accesses.map((access) => access.id)));
  const statements = scop.statements.map((statement) =>
    uses.some((use) => use.place.statement === statement)
      ? withValuesOf(statement, array, () => ({ value, operands }), taken)
      : statement,
  );
  return withoutStatements({ ...scop, statements }, new Set([place.statement.id]));
}

function isCheap(value: Expression): boolean {
  const nodes = nodesOf(value);
  const isSlow = (node: Expression): boolean =>
    node.kind === "call" ||
    node.kind === "conditional" ||
    (node.kind === "binary" && (node.operator === "/" || node.operator === "%")) ||
    (node.kind === "element" && node.subscripts.some((subscript) => subscript.kind !== "index"));
  return !nodes.some(isSlow) && nodes.filter((node) => node.kind === "binary").length <= MOST_REPEATED_OPERATORS;
}

/** Each read of `array` gives way to its definition, with copies of the accesses of its operands. */
export function withValuesOf(
  statement: Statement,
  array: ScopArray,
  definitionFor: (read: Access) => { readonly value: Expression; readonly operands: readonly Access[] },
  taken: Set<string>,
): Statement {
  const values = new Map<string | undefined, Expression>();
  const accesses = statement.accesses.flatMap((access) => {
    if (access.array !== array.name) return [access];
    const { value, operands } = definitionFor(access);
    const ids = new Map<string | undefined, string>();
    const copies = operands.map((operand) => {
      const id = freshName(operand.id, taken);
      taken.add(id);
      ids.set(operand.id, id);
      return { ...operand, id, conditional: operand.conditional || access.conditional };
    });
    const renumber = (node: Expression): Expression | undefined =>
      node.kind === "element"
        ? mapOperands({ ...node, access: ids.get(node.access) }, (subscript) => rewrite(subscript, renumber))
        : undefined;
    // The assignment that made an outer conversion is gone.
    values.set(access.id, rewrite(value.kind === "convert" ? { ...value, implicit: false } : value, renumber));
    return copies;
  });
  const body = mapElements(statement, (element) =>
    element.array === array.name ? values.get(element.access)! : element,
  );
  return { ...statement, body, accesses };
}
