/** Compares the variants of a region. Each base has its own share of the work budget, so a hard one only drops out. */
import type { ScheduleTree } from "../ir/schedule-tree.js";
import { attempt } from "../polyhedral/budget.js";
import { printTree } from "../ir/print-tree.js";
import { computeSchedule, type Solver } from "../schedule/index.js";
import { instancesIn } from "../target/position.js";
import { distribute } from "../transform/distribute.js";
import type { Base } from "../transform/recipe.js";
import type { Site } from "../transform/site.js";
import { bestVariant, isPermutable, type Variant } from "../transform/variants.js";

const SCHEDULE_BUDGET = 3_000_000;
const PLAN_BUDGET = 5_000_000;

export type Bases = ReadonlyMap<Base, ScheduleTree>;

/** The bases for which the scheduler could find something new. */
export function promisingBases(root: Site): Base[] {
  const { model } = root.setting;
  const { scop } = model;
  if (scop.statements.every(({ iterators }) => iterators.length === 0)) return [];
  const isDeep = scop.statements.some(({ iterators }) => iterators.length > 1);
  const most = Math.max(...[...model.root.values()].map(instancesIn));
  const heavy = scop.statements.filter(({ id }) => instancesIn(model.root.get(id)!) * 8 >= most);
  const sharesData = heavy.some((a) =>
    heavy.some(
      (b) =>
        a.iterators.at(-1)?.span.start !== b.iterators.at(-1)?.span.start &&
        a.accesses.some(({ array }) => b.accesses.some((other) => other.array === array)),
    ),
  );
  return [
    ...(isDeep && !isPermutable(distribute(scop.schedule, root.open, root.setting.order), root)
      ? ["rescheduled" as const]
      : []),
    ...(sharesData ? ["fused" as const] : []),
  ];
}

export function scheduledBases(root: Site, wanted: readonly Base[], solver: Solver): Bases {
  const { scop } = root.setting.model;
  return new Map(
    wanted.flatMap((base) => {
      const tree = attempt(SCHEDULE_BUDGET, () =>
        computeSchedule(scop, root.open, { fusion: base === "fused" ? "smart" : "none" }, solver),
      );
      return tree ? [[base, tree] as const] : [];
    }),
  );
}

/** The best variant of each distinct base, the cheapest first. */
export function rankVariants(bases: Bases, root: Site): Variant[] {
  const distinct = new Map([...bases].toReversed().map(([base, tree]) => [printTree(tree), base]));
  return [...bases]
    .filter(([base]) => [...distinct.values()].includes(base))
    .flatMap(([base, tree]) => attempt(PLAN_BUDGET, () => bestVariant(base, tree, root)) ?? [])
    .sort((a, b) => a.cycles - b.cycles);
}
