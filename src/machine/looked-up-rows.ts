/**
 * A single loop along a row that an index array picks is entered once for each entry of that array:
 *
 *     for (j = 0; j < m; j++) sum[group[i]][j] += x[i][j];
 *
 * Such rows are far too short for threads, and a guard that waits for a long one costs time in each entry.
 */
import { nodesOf, type Expression } from "../ir/expression.js";
import type { Scop } from "../ir/scop.js";
import { variablesOf } from "../polyhedral/affine.js";

const WITH_VARIABLE_SUBSCRIPT = /\[[^\]]*[A-Za-z_]/;

export function walksLookedUpRow({ parameters, statements }: Scop): boolean {
  const isLookedUp = (name: string): boolean => {
    const value = parameters.find((parameter) => parameter.name === name)?.value;
    return value !== undefined && nodesOf(value).some(looksUp);
  };
  const looksUp = (node: Expression): boolean =>
    node.kind === "index"
      ? [...variablesOf(node.value)].some(isLookedUp)
      : node.kind === "captured" && WITH_VARIABLE_SUBSCRIPT.test(node.text);
  const subscripts = statements.flatMap(({ accesses }) => accesses).flatMap((access) => access.subscripts);
  return (
    statements.every(({ iterators }) => iterators.length <= 1) &&
    subscripts.some((subscript) => subscript && [...variablesOf(subscript)].some(isLookedUp))
  );
}
