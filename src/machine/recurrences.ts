/**
 * The recurrences of an innermost loop: the cycles of values that pass from one iteration to a later one. Only they make
 * an iteration wait. Here `s` is one, while the row above was finished long ago:
 *
 *     for (j …) { s += x[i][j]; y[i][j] = s + y[i - 1][j]; }
 */
import type { Access, Statement } from "../ir/scop.js";
import { isConstant, mentions, minus } from "../polyhedral/affine.js";

/** In which iteration the read may meet the write's value. */
function meeting(write: Access, read: Access, iterator: string): "same" | "later" | "any" | undefined {
  if (write.array !== read.array) return undefined;
  let moves = false;
  let lags = false;
  for (const [at, written] of write.subscripts.entries()) {
    const own = read.subscripts[at];
    if (!written || !own) return "any";
    const distance = minus(written, own);
    const isMoving = mentions(written, iterator);
    if (!isConstant(distance) || (distance.constant !== 0 && !isMoving)) return undefined;
    moves ||= isMoving;
    lags ||= distance.constant !== 0;
  }
  return lags ? "later" : moves ? "same" : "any";
}

/** The ids of the reads on such a cycle. The statements stand in their order in the loop. */
export function recurrentReads(statements: readonly Statement[], iterator: string): Set<string> {
  const accessesOf = (isRead: boolean) =>
    statements.flatMap(({ accesses }, at) =>
      accesses.filter(({ kind }) => (kind === "read") === isRead).map((access) => ({ access, at })),
    );
  const writes = accessesOf(false);
  const flows = accessesOf(true).flatMap((read) => {
    const sources = writes.map((write) => ({ from: write.at, when: meeting(write.access, read.access, iterator) }));
    const nearest = sources.findLast(({ from, when }) => from < read.at && when && when !== "later");
    const carried = sources.filter(({ when }) => when && when !== "same");
    return (nearest ? [nearest] : carried).map(({ from }) => ({ from, to: read.at, id: read.access.id }));
  });
  const reached = statements.map((_, start) => {
    const found = new Set([start]);
    for (const at of found) for (const { from, to } of flows) if (from === at) found.add(to);
    return found;
  });
  return new Set(flows.filter(({ from, to }) => reached[to]!.has(from)).map(({ id }) => id));
}
