/** The variants of a region: a few orders of its loops, each with the steps that the cost model picks, and their finish. */
import { mapAction } from "../ir/action.js";
import { isTest, isTruth, mapOperands, type Expression } from "../ir/expression.js";
import { mapChildren, membersOf, type ScheduleTree } from "../ir/schedule-tree.js";
import type { Statement } from "../ir/scop.js";
import { estimateCycles } from "../machine/cost.js";
import type { CostModel } from "../machine/model.js";
import { scanCycles } from "../machine/scans.js";
import { keepLoop } from "../transform/keep-loop.js";
import { hasBand } from "../transform/site.js";
import { withBalance } from "./balance.js";
import { composed, cyclesOf, draftPlan, followSteps, neighboursOf, plannerOf, type Plan } from "./planner.js";
import type { Base, Recipe } from "./recipe.js";
import { foldTemporaries } from "./scratch/fold.js";
import { nestOf, partOf, type PlanSite } from "./site.js";
import { unrolledUpTo } from "./steps/unroll-inner.js";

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

export function withoutThreads(tree: ScheduleTree): ScheduleTree {
  const node = mapChildren(tree, withoutThreads);
  if (node.kind === "promote" && node.role === "pack") return { ...node, copying: undefined };
  if (node.kind !== "band") return node;
  return {
    ...node,
    members: node.members.map((member) => (member.mark?.kind === "parallel" ? { ...member, mark: undefined } : member)),
  };
}

/** The cycles of the tree where its teams have one thread each. */
export function serialCycles(tree: ScheduleTree, model: CostModel): number {
  return estimateCycles({ ...model, target: { ...model.target, cores: 1 } }, withoutThreads(tree));
}

/** Compilers write out about this many statements of short loops by themselves. */
const COMPILER_COPIES = 40;

/** The C compiler sees the branches that we have taken out, and splits no border off for a subscript with cases. */
function withBranches(statements: CostModel["statements"]): CostModel["statements"] {
  const computed = (subscript: Expression): Expression =>
    subscript.kind === "conditional"
      ? { kind: "convert", type: subscript.type, operand: subscript, implicit: true }
      : subscript;
  const lazy = (given: Expression): Expression => {
    const node = mapOperands(given, lazy);
    if (node.kind === "conditional") return { ...node, eager: false };
    if (node.kind === "element") return { ...node, subscripts: node.subscripts.map(computed) };
    const joins = node.kind === "binary" && isTest(node) && !isTruth(node);
    return joins ? { ...node, operator: node.operator === "&" ? "&&" : "||" } : node;
  };
  const bodyOf = ({ body }: Statement): Statement["body"] => body.map((action) => mapAction(action, lazy));
  return new Map([...statements].map(([id, statement]) => [id, { ...statement, body: bodyOf(statement) }]));
}

/**
 * What a variant must beat: the source as a C compiler builds it, in its order and with vector loops where it can have
 * them, less the time that our guard takes to look at index arrays.
 */
export function sourceCycles(root: PlanSite): number {
  const { model } = root.setting;
  const asItIs = plannerOf((nest, site, plan) =>
    composed(
      site,
      plan,
      (inner) =>
        (site.setting.options.vectors ? unrolledUpTo(COMPILER_COPIES, nest, site, true) : undefined) ??
        keepLoop(false, nest, site, inner)!,
    ),
  );
  const cycles = estimateCycles(
    {
      ...model,
      statements: withBranches(model.statements),
      splitsSums: false,
      ownVectors: false,
      isSource: true,
      prices: undefined,
      instanceCycles: new Map(),
      lanes: new Map(),
    },
    asItIs(model.scop.schedule, root).tree,
  );
  return Math.max(0, cycles - scanCycles(model));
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
