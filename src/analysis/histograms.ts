/** Recognizes arrays of integers that a loop only folds into, at a few cells that data choose. */
import { binnedBy, binsByType, MOST_BINS } from "../ir/bins.js";
import type { Element } from "../ir/expression.js";
import { descendantsOf } from "../ir/loop-ast.js";
import type { Bins, Reduction } from "../ir/schedule-tree.js";
import { arrayNamed, cellVariable, type Scop, type Statement } from "../ir/scop.js";
import { affine, evaluate, ZERO } from "../polyhedral/affine.js";
import { intersect, maximum, minimum } from "../polyhedral/set.js";
import { isPartOf, updateOf } from "./reductions.js";

/** The range of one subscript and its typical size: by its type, by the loops around it, or else the array's extent. */
function binsAt(at: number, cells: readonly Element[], users: readonly Statement[], scop: Scop): [Bins, number] | [] {
  const byType = binsByType(cells.map(({ subscripts }) => subscripts[at]!));
  if (byType) return [byType, byType.size.constant];
  const { name, extents } = arrayNamed(scop, cells[0]!.array);
  const sets = users.flatMap(({ accesses, domain }) =>
    accesses.filter(({ array }) => array === name).map((access) => intersect(domain, access.cells)),
  );
  const cell = affine(cellVariable(at));
  const first = Math.min(...sets.map((set) => minimum(set, cell)));
  const count = Math.max(...sets.map((set) => maximum(set, cell))) - first + 1;
  if (count > 0 && count <= MOST_BINS) return [{ first: affine(first), size: affine(count) }, count];
  const size = extents[at];
  const isKept = users.every(({ accesses }) =>
    accesses.every(({ array, subscripts }) => array !== name || !subscripts[at]),
  );
  const typicalOf = (own: string): number => scop.parameters.find((one) => one.name === own)?.typical ?? Infinity;
  return size && isKept ? [{ first: ZERO, size }, evaluate(size, typicalOf)] : [];
}

/** The reduction under which threads can share a loop around these statements. */
export function histogramOn(array: string, statements: readonly Statement[], scop: Scop): Reduction | undefined {
  const users = statements.filter(({ accesses }) => accesses.some((access) => access.array === array));
  const updates = users.map(({ body }) => descendantsOf(body).find((node) => node.kind === "assign"));
  const [operator, ...others] = new Set(updates.map((update) => update && binnedBy(update)));
  const isOnlyUpdated = (statement: Statement): boolean => {
    const update = updateOf(statement, { reassociate: false });
    return statement.accesses.every((access) => access.array !== array || isPartOf(update, access.id));
  };
  if (!operator || others.length > 0 || !users.every(isOnlyUpdated)) return undefined;
  const cells = updates.map((update) => update!.target as Element);
  const box = cells[0]!.subscripts.map((_, at) => binsAt(at, cells, users, scop));
  const isSmall = box.reduce((product, [, typical = Infinity]) => product * typical, 1) <= MOST_BINS;
  return isSmall ? { array, operator, subscripts: [], bins: box.map(([bins]) => bins!) } : undefined;
}
