/**
 * A loop that is distributed within strips keeps its temporaries for one strip, and their rows may be far longer than
 * those of any array: `s[384][m]` beside `p[m][d]`. For sizes at which such a buffer breaks the bound on scratch memory,
 * or takes longer to map than the wide strips save, the same nest is planned again with narrower strips.
 */
import { anyOf } from "../../ir/condition.js";
import type { Expression } from "../../ir/expression.js";
import type { ScheduleTree } from "../../ir/schedule-tree.js";
import { estimateCycles } from "../../machine/cost.js";
import type { Constraint } from "../../polyhedral/affine.js";
import type { Plan } from "../planner.js";
import type { Recipe } from "../recipe.js";
import { conditionOfSpans, neededSpans } from "../short-loops.js";
import { hasInstances, withThreadThresholds } from "../size-guards.js";
import type { PlanSite } from "../site.js";
import { sourceCycles } from "../source.js";
import { buildVariant } from "../variants.js";
import { LEAST_STRIP, stripBuffersIn } from "./strip-buffers.js";

/** A tree for sizes at which the ones before it need too much memory. Its parallel loops have their thresholds. */
export interface NarrowVersion extends Pick<Plan, "tree" | "notes"> {
  readonly condition: readonly Constraint[];
  /** Where the version before it has enough work to pay for its larger buffer. */
  readonly widerPays?: Expression;
}

const NARROWING = 8;
/** A smaller buffer comes from memory that the allocator has mapped already. */
const MAPPED_BYTES = 256 * 1024;
/** A version may take this share of the source's time. */
const REQUIRED_SHARE = 0.8;

/** The versions of `tree`, which `recipe` made of `base`, with ever narrower strips. */
export function narrowVersions(
  recipe: Recipe,
  base: ScheduleTree,
  tree: ScheduleTree,
  root: PlanSite,
): NarrowVersion[] {
  const { model } = root.setting;
  const buffers = stripBuffersIn(tree, model);
  const at = recipe.steps.findIndex(
    (step) =>
      step.kind === "sink" && step.size >= NARROWING * LEAST_STRIP && buffers.some(({ strip }) => strip === step.size),
  );
  const step = recipe.steps[at];
  if (step?.kind !== "sink") return [];
  const size = Math.floor(step.size / NARROWING);
  const narrow = { ...recipe, steps: [...recipe.steps.slice(0, at), { ...step, size }] };
  const plan = buildVariant(narrow, base, root);
  if (estimateCycles(model, plan.tree) > REQUIRED_SHARE * sourceCycles(root)) return [];
  const condition = conditionOfSpans(neededSpans(plan.tree, root));
  // Each strip loads the operands anew, which costs an instance about `1 / size` cycles.
  const { statement, along, bytes } = buffers.find(({ strip }) => strip === step.size)!;
  const least = bytes * model.target.memory.freshByte * size;
  const isBusy = hasInstances(model, statement, (loop) => !along.includes(loop), least);
  const isLarge = hasInstances(model, statement, (loop) => along.includes(loop), MAPPED_BYTES / bytes);
  const widerPays =
    isBusy && isLarge
      ? anyOf([isBusy, { kind: "unary", type: isLarge.type, operator: "!", operand: isLarge }])
      : isBusy;
  return [
    { tree: withThreadThresholds(plan.tree, model), notes: plan.notes, condition, widerPays },
    ...narrowVersions(narrow, base, plan.tree, root),
  ];
}
