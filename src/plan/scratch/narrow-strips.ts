/**
 * A loop that is distributed within strips keeps its temporaries for one strip, and their rows may be far longer than
 * those of any array: `s[384][m]` beside `p[m][d]`. For sizes at which such a buffer breaks the bound on scratch memory,
 * the same nest is planned again with narrower strips.
 */
import { subtreesOf, type ScheduleTree } from "../../ir/schedule-tree.js";
import { variablesIn } from "../../ir/uses.js";
import { estimateCycles } from "../../machine/cost.js";
import type { CostModel } from "../../machine/model.js";
import { isConstant, mentions, variablesOf, type Constraint } from "../../polyhedral/affine.js";
import type { Plan } from "../planner.js";
import type { Recipe } from "../recipe.js";
import { conditionOfSpans, neededSpans } from "../short-loops.js";
import { withThreadThresholds } from "../size-guards.js";
import type { PlanSite } from "../site.js";
import { buildVariant, sourceCycles } from "../variants.js";
import { touchedBytes } from "./bound.js";

/** A tree for sizes at which the ones before it need too much memory. Its parallel loops have their thresholds. */
export interface NarrowVersion extends Pick<Plan, "tree" | "notes"> {
  readonly condition: readonly Constraint[];
}

const NARROWING = 8;
const LEAST_STRIP = 4;
/** A version may take this share of the source's time. */
const REQUIRED_SHARE = 0.8;

/** The sizes that the temporary would grow with if it were not contracted. */
function sizesOf(array: string, model: CostModel): string[] {
  const { id, iterators, accesses } = model.statements.get(model.temporaries.get(array)![0]!)!;
  const { subscripts } = accesses.find((access) => access.array === array)!;
  return model.extents
    .get(id)!
    .filter((_, at) => subscripts.some((subscript) => subscript && mentions(subscript, iterators[at]!.name)))
    .flatMap(({ span }) => (span ? [...variablesOf(span)] : []));
}

/** Whether a buffer holds rows for a whole strip, and no array of the region has its shape. */
function mayOutgrowArrays(tree: ScheduleTree, strip: number, model: CostModel): boolean {
  return subtreesOf(tree).some((node) => {
    if (node.kind !== "promote" || node.role !== "private") return false;
    const sides = node.dimensions.map(({ size }) => size);
    if (sides.every(isConstant) || !sides.some((side) => isConstant(side) && side.constant === strip)) return false;
    const sizes = sizesOf(node.array, model);
    return !touchedBytes(model).some((bytes) => sizes.every((size) => variablesIn(bytes.sizes).has(size)));
  });
}

/** The versions of `tree`, which `recipe` made of `base`, with ever narrower strips. */
export function narrowVersions(
  recipe: Recipe,
  base: ScheduleTree,
  tree: ScheduleTree,
  root: PlanSite,
): NarrowVersion[] {
  const { model } = root.setting;
  const at = recipe.steps.findIndex(
    (step) => step.kind === "sink" && step.size >= NARROWING * LEAST_STRIP && mayOutgrowArrays(tree, step.size, model),
  );
  const step = recipe.steps[at];
  if (step?.kind !== "sink") return [];
  const narrow = {
    ...recipe,
    steps: [...recipe.steps.slice(0, at), { ...step, size: Math.floor(step.size / NARROWING) }],
  };
  const plan = buildVariant(narrow, base, root);
  if (estimateCycles(model, plan.tree) > REQUIRED_SHARE * sourceCycles(root)) return [];
  const condition = conditionOfSpans(neededSpans(plan.tree, root));
  return [
    { tree: withThreadThresholds(plan.tree, model), notes: plan.notes, condition },
    ...narrowVersions(narrow, base, plan.tree, root),
  ];
}
