/** Fuses the outer loops of a pipeline's stages, each at its own time. The loops along the rows stay apart. */
import { alignStages, mapSequences, stageOf, type StageGroup } from "../analysis/stages.js";
import type { Dependence } from "../ir/dependence.js";
import { bandOf, membersOf, sequenceOf, statementsOf, type ScheduleTree } from "../ir/schedule-tree.js";
import type { Scop } from "../ir/scop.js";

export interface Streamed {
  readonly tree: ScheduleTree;
  /** For the counter of each, whether its stages have rows. */
  readonly fusedLoops: ReadonlyMap<string, boolean>;
}

/** A group that cannot be aligned stays as it is. */
export function streamedSchedule(
  scop: Scop,
  groups: readonly StageGroup[],
  dependences: readonly Dependence[],
): Streamed {
  const taken = new Set(membersOf(scop.schedule).map(({ counter }) => counter));
  const free = (counter: string): string => (taken.has(counter) ? free(`${counter}_`) : counter);
  const counterFor = (hasRows: boolean): string => free(hasRows ? "@row" : "@cell");
  const fuse = (
    children: readonly ScheduleTree[],
    { statements: group, hasRows }: StageGroup,
    depth: number,
  ): ScheduleTree[] => {
    const isInside = (child: ScheduleTree): boolean => statementsOf(child).every((id) => group.includes(id));
    const [start, end] = [children.findIndex(isInside), children.findLastIndex(isInside) + 1];
    const nests = children.slice(start, end);
    if (start < 0 || nests.flatMap(statementsOf).length < group.length) return [...children];
    const stages = nests.map((nest) => stageOf(nest, scop, depth)!);
    const alignment = alignStages(stages, dependences, scop, depth);
    if (!alignment) return [...children];
    const fused = bandOf(
      [{ counter: counterFor(hasRows), schedule: alignment.times }],
      sequenceOf(stages.map(({ body }) => body)),
    );
    return children.toSpliced(start, nests.length, fused);
  };
  const tree = mapSequences(scop.schedule, (children, depth) =>
    sequenceOf(groups.reduce((rest, group) => fuse(rest, group, depth), children)),
  );
  return { tree, fusedLoops: new Map([true, false].map((hasRows) => [counterFor(hasRows), hasRows])) };
}
