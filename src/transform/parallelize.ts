/**
 * Shares a loop among threads. It may carry no dependence but those of reductions, for which each thread gets an
 * accumulator of its own.
 *
 *     for i  sum += a[i]     →     parallel for i  part += a[i];  then, for each thread, sum += part
 */
import { histogramOn } from "../analysis/histograms.js";
import { updateOf } from "../analysis/reductions.js";
import { valueIn } from "../ir/placement.js";
import type { Member, Reduction } from "../ir/schedule-tree.js";
import { affineKey, variablesOf } from "../polyhedral/affine.js";
import { listed, threaded } from "./members.js";
import { arrayNameOf, outerMembers, placementsAt, type Nest, type Site } from "./site.js";

/** A loop with its mark, and sentences on it. */
export interface Marked {
  readonly member: Member;
  readonly notes: readonly string[];
}

/** The reduction on an array, if the nest uses one cell of it or a few that data choose, and only to update it with one operator. */
export function reductionOn(array: string, nest: Pick<Nest, "statements">, site: Site): Reduction | undefined {
  const { statements, scop } = site.setting;
  // Copies cost as much as they have bins, so only an outermost loop gets them.
  const histogram =
    outerMembers(site).length === 0 &&
    histogramOn(
      array,
      nest.statements.map((id) => statements.get(id)!),
      scop,
    );
  if (histogram) return histogram;
  const found = new Map<string, Reduction>();
  for (const id of nest.statements) {
    const statement = statements.get(id)!;
    const accesses = statement.accesses.filter((access) => access.array === array);
    if (accesses.length === 0) continue;
    // Whether floats may be reordered was decided when the dependences were marked.
    const update = updateOf(statement, { reassociate: true });
    const cell = (access: (typeof accesses)[number]): string =>
      access.subscripts.map((value) => value && affineKey(value)).join();
    if (update?.write.array !== array || accesses.some((access) => cell(access) !== cell(update.write)))
      return undefined;
    for (const placement of placementsAt(site, id)) {
      const subscripts = update.write.subscripts.flatMap((value) => (value ? [valueIn(placement, value)] : []));
      const moves = subscripts.some((value) => placement.unknowns.some((name) => variablesOf(value).has(name)));
      if (moves || subscripts.length < update.write.subscripts.length) return undefined;
      found.set(update.operator + subscripts.map(affineKey).join(), { array, subscripts, operator: update.operator });
    }
  }
  return found.size === 1 ? [...found.values()][0] : undefined;
}

/** The reductions under which the member is parallel, if it is. */
export function reductionsOf(member: Member, nest: Nest, site: Site): Reduction[] | undefined {
  const { order, dependences } = site.setting;
  const carried = order.carried(site.open, member);
  if (carried.some(({ reduction }) => !reduction)) return undefined;
  // An open dependence may stand for like ones on other arrays of its statements.
  const updated = dependences.filter(
    ({ source, reduction }) => reduction && carried.some((other) => other.source.statement === source.statement),
  );
  const reductions = [...new Set(updated.map(({ array }) => array))].map((array) => reductionOn(array, nest, site));
  return reductions.every((reduction) => reduction !== undefined) ? reductions : undefined;
}

/** `loop` on threads. It stands at the site, and is the member `point` or runs over its tiles or strips. */
export function parallelize(loop: Member, point: Member, nest: Nest, site: Site): Marked | undefined {
  const reductions = reductionsOf(point, nest, site);
  if (!reductions) return undefined;
  const name = site.setting.nameOf(point);
  const subject = loop.tiling?.level === "tile" ? `the tiles of loop ${name} run` : `loop ${name} runs`;
  const arrays = reductions.map(({ array }) => arrayNameOf(array, site));
  const parts = arrays.length > 0 ? `, each with its own part of ${listed(arrays)}` : "";
  return { member: threaded(loop, reductions), notes: [`${subject} on threads${parts}`] };
}
