/** The variants of a region: a few orders of its loops, each with the steps that the cost model picks, and their finish. */
import { distinctDependences } from "../analysis/dependences.js";
import { mapAction } from "../ir/action.js";
import type { Dependence } from "../ir/dependence.js";
import { isTest, isTruth, mapOperands, type Expression } from "../ir/expression.js";
import { mapChildren, statementsOf, subtreesOf, type ScheduleTree } from "../ir/schedule-tree.js";
import { loopNameOf, type Statement } from "../ir/scop.js";
import { estimateCycles } from "../machine/cost.js";
import type { CostModel } from "../machine/model.js";
import { contractTemporaries } from "../transform/contract.js";
import { flatten } from "../transform/flatten.js";
import { keepLoop } from "../transform/keep-loop.js";
import { orderOf } from "../transform/order.js";
import { draftPlan, followSteps, neighboursOf, plannerOf } from "./planner.js";
import type { Base, Recipe } from "./recipe.js";
import { hasBand, nestOf, siteOf, type Plan, type Site } from "../transform/site.js";
import { ANYTHING, type Wishes } from "./wishes.js";

export interface Variant {
  readonly recipe: Recipe;
  readonly cycles: number;
  readonly isParallel: boolean;
}

export function rootSite(
  model: CostModel,
  dependences: readonly Dependence[],
  mayUseThreads: boolean,
  tileSizes: readonly number[],
  wishes: Wishes = ANYTHING,
  open: readonly Dependence[] = distinctDependences(dependences),
): Site {
  let labels = 0;
  return {
    setting: {
      model,
      dependences,
      mayUseThreads,
      tileSizes,
      wishes,
      order: orderOf(model.scop),
      label: () => `case${labels++}`,
    },
    open,
    path: [],
    position: model.root,
  };
}

export function hasThreads(tree: ScheduleTree): boolean {
  return subtreesOf(tree).some(
    (node) => node.kind === "band" && node.members.some(({ mark }) => mark?.kind === "parallel"),
  );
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

/** Compilers write out about this many statements of short loops by themselves. */
const COMPILER_COPIES = 40;

/** The C compiler sees the branches that we have taken out. */
function withBranches(statements: CostModel["statements"]): CostModel["statements"] {
  const lazy = (given: Expression): Expression => {
    const node = mapOperands(given, lazy);
    if (node.kind === "conditional") return { ...node, eager: false };
    const joins = node.kind === "binary" && isTest(node) && !isTruth(node);
    return joins ? { ...node, operator: node.operator === "&" ? "&&" : "||" } : node;
  };
  const bodyOf = ({ body }: Statement): Statement["body"] => body.map((action) => mapAction(action, lazy));
  return new Map([...statements].map(([id, statement]) => [id, { ...statement, body: bodyOf(statement) }]));
}

/** The cost of the source as a C compiler builds it: in its order, with vector loops where it can have them. */
export function sourceCycles(root: Site): number {
  const { model } = root.setting;
  const asItIs = plannerOf(
    (nest, site, plan) =>
      (site.setting.wishes.vectors ? flatten(nest, site, COMPILER_COPIES, true) : undefined) ??
      keepLoop({ kind: "loop", threads: false }, nest, site, plan)!,
  );
  return estimateCycles(
    { ...model, statements: withBranches(model.statements), splitsSums: false, instanceCycles: new Map() },
    asItIs(model.scop.schedule, root).tree,
  );
}

/** Whether each nest is perfect and may be tiled as it stands, so that the scheduler could only fuse. */
export function isPermutable(tree: ScheduleTree, site: Site): boolean {
  if (tree.kind === "sequence")
    return tree.children.every((child) => isPermutable(child, siteOf(site, statementsOf(child))));
  const { members, body } = nestOf(tree, site);
  return !hasBand(body) && members.every((member) => site.setting.order.allows(site.open, member));
}

export function bestVariant(base: Base, tree: ScheduleTree, root: Site): Variant {
  const draft = draftPlan(tree, root);
  return {
    recipe: { base, steps: draft.steps },
    cycles: estimateCycles(root.setting.model, draft.tree),
    isParallel: hasThreads(draft.tree),
  };
}

/** The variant and those that differ from it in one nest. */
export function variantsAround(variant: Variant, tree: ScheduleTree, root: Site): Pick<Variant, "recipe" | "cycles">[] {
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

export function buildVariant(recipe: Recipe, tree: ScheduleTree, root: Site): Plan {
  // An iterator that counts trips, or whose name was taken, has a name of ours.
  const { statements, arrays } = root.setting.model.scop;
  const names = new Map([
    ...arrays.map(({ name, expands }) => [name, expands ?? name] as const),
    ...statements.flatMap(({ iterators }) =>
      iterators.map((iterator) => [iterator.name, loopNameOf(iterator)] as const),
    ),
  ]);
  const inSourceNames = (note: string): string => note.replace(/\w+/g, (word) => names.get(word) ?? word);
  const plan = followSteps(recipe.steps)(tree, root);
  return { ...plan, tree: contractTemporaries(plan.tree, root), notes: [...new Set(plan.notes.map(inSourceNames))] };
}
