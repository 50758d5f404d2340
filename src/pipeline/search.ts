/** Compares the variants of a region. A base that is too hard for its work budget drops out. */
import type { ScheduleTree } from "../ir/schedule-tree.js";
import { attempt } from "../polyhedral/budget.js";
import { printTree } from "../ir/print-tree.js";
import type { Job } from "../request.js";
import { computeSchedule, loadSolver } from "../schedule/index.js";
import { instancesIn } from "../target/position.js";
import { distribute } from "../transform/distribute.js";
import type { Base } from "../transform/recipe.js";
import type { Site } from "../transform/site.js";
import { bestVariant, isPermutable, type Variant } from "../transform/variants.js";
import { budgetsOf } from "./budgets.js";

export type Bases = ReadonlyMap<Base, ScheduleTree>;

/** The bases for which the scheduler could find something new. */
function promisingBases(root: Site): Base[] {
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

/** The source's order, and the scheduler's. */
export async function basesOf(root: Site, job: Job): Promise<Bases> {
  const { scop } = root.setting.model;
  const budgets = budgetsOf(job);
  const bases = new Map<Base, ScheduleTree>([["source", scop.schedule]]);
  for (const base of attempt(budgets.analysis, () => promisingBases(root)) ?? []) {
    const solver = await loadSolver();
    const tree = attempt(budgets.schedule, () =>
      computeSchedule(scop, root.open, { fusion: base === "fused" ? "smart" : "none" }, solver),
    );
    if (tree) bases.set(base, tree);
  }
  return bases;
}

/** The best variant of each distinct base, the cheapest first. */
export function rankVariants(bases: Bases, root: Site, job: Job): Variant[] {
  const distinct = new Map([...bases].toReversed().map(([base, tree]) => [printTree(tree), base]));
  return [...bases]
    .filter(([base]) => [...distinct.values()].includes(base))
    .flatMap(([base, tree]) => attempt(budgetsOf(job).plan, () => bestVariant(base, tree, root)) ?? [])
    .sort((a, b) => a.cycles - b.cycles);
}
