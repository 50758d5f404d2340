/** How many private copies the updates of a histogram take turns among. The cost model and the pass both ask here. */
import { expressionsOf } from "../ir/action.js";
import { binnedBy, binsByType, cellsInBins } from "../ir/bins.js";
import { nodesOf, type Element } from "../ir/expression.js";
import type { Statement } from "../ir/scop.js";
import { assignmentsOf } from "./idioms.js";

const MOST_COPIES = 4;
/** They lie on the stack. */
const MOST_BYTES = 8192;
/** Past this, a body is long enough to hide the wait for a cell. */
export const MOST_BINNED_NODES = 100;

/** For histograms of these sizes in bytes; 1 stands for none. */
export function copiesOfBins(bytes: readonly number[]): number {
  const total = bytes.reduce((sum, own) => sum + own, 0);
  return total === 0 ? 1 : Math.max(1, Math.min(MOST_COPIES, Math.floor(MOST_BYTES / total)));
}

/** For the statement's histogram, if it were the only one. */
export function copiesFor({ body }: Statement): number {
  const [update, other] = assignmentsOf(body);
  const size = expressionsOf(body).flatMap((root) => nodesOf(root)).length;
  if (!update || other || !binnedBy(update) || size > MOST_BINNED_NODES) return 1;
  const box = (update.target as Element).subscripts.map((subscript) => binsByType([subscript]));
  return box.every((bins) => bins !== undefined)
    ? copiesOfBins([(cellsInBins(box)! * update.target.type.bits) / 8])
    : 1;
}
