/** The variants of a region: a few orders of its loops, each with the steps that the cost model picks, and their finish. */
import { mapChildren, membersOf, type Member, type ScheduleTree } from "../ir/schedule-tree.js";
import { estimateCycles } from "../machine/cost.js";
import type { CostModel } from "../machine/model.js";
import { hasBand } from "../transform/site.js";
import { withBalance } from "./balance.js";
import { cyclesOf, draftPlan, followSteps, neighboursOf, type Plan } from "./planner.js";
import type { Base, Recipe } from "./recipe.js";
import { foldTemporaries } from "./scratch/fold.js";
import { nestOf, partOf, type PlanSite } from "./site.js";

export interface Variant {
  readonly recipe: Recipe;
  readonly cycles: number;
  readonly isParallel: boolean;
  /** Whether one of its steps gives a price of its own. */
  readonly isPriced: boolean;
}

export function hasThreads(tree: ScheduleTree): boolean {
  return membersOf(tree).some(({ mark }) => mark?.kind === "parallel");
}

/** The tree as the cost model is to see it on one thread. */
export function withoutThreads(tree: ScheduleTree): ScheduleTree {
  const node = mapChildren(tree, withoutThreads);
  if (node.kind === "promote" && node.role === "pack") return { ...node, copying: undefined };
  if (node.kind !== "band") return node;
  // The iterations are still independent, and so can be lanes.
  const serial = ({ mark, ...member }: Member): Member => ({
    ...member,
    mark: mark?.kind !== "parallel" ? mark : mark.reductions.length === 0 ? { kind: "simd" } : undefined,
  });
  return { ...node, members: node.members.map(serial) };
}

/** The cycles of the tree where its teams have one thread each. */
export function serialCycles(tree: ScheduleTree, model: CostModel): number {
  return estimateCycles({ ...model, target: { ...model.target, cores: 1 } }, withoutThreads(tree));
}

/** Whether each nest is perfect and may be tiled as it stands, so that the scheduler could only fuse. */
export function isPermutable(tree: ScheduleTree, site: PlanSite): boolean {
  if (tree.kind === "sequence") return tree.children.every((child) => isPermutable(child, partOf(site, child)));
  const { members, body } = nestOf(tree, site);
  return !hasBand(body) && members.every((member) => site.setting.order.allows(site.open, member));
}

export function bestVariant(base: Base, tree: ScheduleTree, root: PlanSite): Variant {
  const draft = draftPlan(tree, root);
  return {
    recipe: { base, steps: [...draft.steps] },
    cycles: cyclesOf(draft, root),
    isParallel: hasThreads(draft.tree),
    isPriced: Boolean(draft.prices?.size),
  };
}

/** The variant and those that differ from it in one nest. */
export function variantsAround(
  variant: Variant,
  tree: ScheduleTree,
  root: PlanSite,
): Pick<Variant, "recipe" | "cycles">[] {
  const { base, steps } = variant.recipe;
  return [
    variant,
    ...neighboursOf(steps, tree, root)
      .filter((other) => JSON.stringify(other.steps) !== JSON.stringify(steps))
      .map((other) => ({
        recipe: { base, steps: other.steps },
        cycles: variant.cycles + other.extraCycles,
      })),
  ];
}

export function buildVariant(recipe: Recipe, tree: ScheduleTree, root: PlanSite): Plan {
  const plan = followSteps(recipe.steps)(tree, root);
  const folded = foldTemporaries(withBalance(plan.tree, root.setting.model), root);
  return { ...plan, tree: folded.tree, notes: [...new Set([...plan.notes, ...folded.notes])] };
}
