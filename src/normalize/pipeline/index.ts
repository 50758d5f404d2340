/**
 * Readies the chains of a Scop for streaming. The result leaves the same values in all live arrays, but unlike the other
 * normalizations it pays only if the groups are then fused, so it serves no other plan.
 */
import { chainsOf } from "../../analysis/chains.js";
import { computeDependences } from "../../analysis/dependences.js";
import { writesOf, type StageGroup } from "../../analysis/stages.js";
import { mapChildren, sequenceOf, statementsOf, type ScheduleTree } from "../../ir/schedule-tree.js";
import type { Scop } from "../../ir/scop.js";
import { inOrder } from "./cells.js";
import { groupsOf } from "./groups.js";
import { inlineStages, type Pays } from "./inline.js";
import { joinPlanes, type IsLong } from "./planes.js";
import { privatize, withoutDeadStores } from "./privatize.js";

export interface Pipelines {
  readonly scop: Scop;
  readonly groups: readonly StageGroup[];
  /** The arrays whose stages were inlined. */
  readonly inlined: readonly string[];
  /** Those that get a copy of each row of a temporary. */
  readonly stored: readonly string[];
}

export interface PipelineSettings {
  readonly pays: Pays;
  readonly isLong: IsLong;
  /** Groups whose strips are independent are then preferred to longer ones. */
  readonly hasThreads: boolean;
}

export function formPipelines(source: Scop, { pays, isLong, hasThreads }: PipelineSettings): Pipelines {
  const { scop: fewer, arrays: inlined } = inlineStages(source, pays);
  const start = joinPlanes(fewer, isLong);
  const chains = chainsOf(start);
  const dependences = chains.length > 0 ? computeDependences(start, { reassociate: false }) : [];
  let scop = start;
  const [groups, stores, replaced] = [[] as StageGroup[], [] as string[], new Map<ScheduleTree, ScheduleTree>()];
  for (const chain of chains) {
    // Stages of one dimension have no rings, and so always run in strips.
    const striped = hasThreads || !chain.hasRows ? groupsOf(chain, start, dependences, true) : [];
    const inStrips = !chain.hasRows || striped.some(({ alignment }) => alignment);
    const nests = (inStrips ? striped : groupsOf(chain, start, dependences, false)).flatMap((group) => {
      const own = privatize(scop, group, chain.depth, inStrips);
      scop = own.scop;
      stores.push(...own.stores);
      if (group.alignment) groups.push({ statements: own.nests.flatMap(statementsOf), hasRows: chain.hasRows });
      return own.nests;
    });
    replaced.set(chain.sequence, sequenceOf(nests));
  }
  const rebuilt = (tree: ScheduleTree): ScheduleTree => replaced.get(tree) ?? mapChildren(tree, rebuilt);
  const result = withoutDeadStores(inOrder(scop, rebuilt(start.schedule)), stores);
  const kept = new Set(result.statements.map(({ id }) => id));
  const used = new Set(result.statements.flatMap(({ accesses }) => accesses.map(({ array }) => array)));
  return {
    scop: {
      ...result,
      arrays: result.arrays.filter(({ name, layout }) => layout.kind !== "temporary" || used.has(name)),
    },
    groups: groups.map((group) => ({ ...group, statements: group.statements.filter((id) => kept.has(id)) })),
    inlined,
    stored: result.statements.flatMap((one) => (stores.includes(one.id) ? [writesOf(one)[0]!.array] : [])),
  };
}
