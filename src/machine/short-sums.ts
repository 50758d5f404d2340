/**
 * gcc writes out a loop of up to 16 fixed iterations before it looks for vectors. Of
 *
 *     for (k …) for (j = 0; j < 16; j++) sum[j] += a[k] * b[k][j];
 *
 * it then sees 16 sums along `k`, which must keep their order, and adds their terms one by one.
 */
import { arrayNamed } from "../ir/scop.js";
import { mentions, variablesOf } from "../polyhedral/affine.js";
import type { CostModel } from "./model.js";

export function isWrittenOutAsSums(
  { scop, target, statements, extents }: CostModel,
  id: string,
  counter: string,
): boolean {
  const { iterators, accesses } = statements.get(id)!;
  const [outer, inner] = iterators.slice(-2);
  if (inner?.name !== counter || target.compiler.reassociates) return false;
  const { span, typical } = extents.get(id)!.at(-1)!;
  const isMacro = (name: string): boolean =>
    scop.parameters.some((own) => own.name === name && own.typical !== undefined);
  if (!span || typical > target.compiler.scalarSums || ![...variablesOf(span)].every(isMacro)) return false;
  return accesses.some(
    ({ kind, array, subscripts }) =>
      kind !== "read" &&
      arrayNamed(scop, array).type.kind === "float" &&
      accesses.some((other) => other.kind === "read" && other.array === array) &&
      subscripts.every((value) => value && !mentions(value, outer!.name)) &&
      subscripts.some((value) => mentions(value!, counter)),
  );
}
