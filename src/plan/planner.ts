/**
 * Picks a step for each nest of a schedule tree, from the outside in: the one that the cost model likes best, or the one
 * in a recipe. The price of a step is that of its draft, in which the nests that it leaves have their best steps.
 */
import { membersOf, sequenceOf, type ScheduleTree } from "../ir/schedule-tree.js";
import { estimateCycles } from "../machine/cost.js";
import { isBorder } from "../machine/sizes.js";
import { spend } from "../polyhedral/budget.js";
import { isThreaded, type Inner, type Nest } from "../transform/site.js";
import { meetingDemands } from "./demands.js";
import { kindOf, type AnyKind, type Step } from "./recipe.js";
import { descend, nestOf, partOf, type PlanSite } from "./site.js";
import type { PricedRewrite } from "./step.js";
import { STEPS } from "./steps.js";

export interface Plan extends PricedRewrite {
  readonly steps: readonly Step[];
}

export type Planner = (tree: ScheduleTree, site: PlanSite) => Plan;

/** The transformation at the site, with `plan` for the loops that it leaves. */
export function composed<Result extends PricedRewrite | undefined>(
  site: PlanSite,
  plan: Planner,
  transform: (inner: Inner) => Result,
): Plan | Extract<Result, undefined> {
  const parts: Plan[] = [];
  const own = transform((tree, inner) => {
    parts.push(plan(tree, descend(site, inner)));
    return parts.at(-1)!.tree;
  });
  return own ? joined(own.tree, [{ ...own, steps: [] }, ...parts]) : (own as Extract<Result, undefined>);
}

function joined(tree: ScheduleTree, parts: readonly Plan[]): Plan {
  return {
    tree,
    steps: parts.flatMap(({ steps }) => steps),
    notes: parts.flatMap(({ notes }) => notes),
    prices: new Map(parts.flatMap(({ prices = [] }) => [...prices])),
    leastInstances: parts.find(({ leastInstances }) => leastInstances !== undefined)?.leastInstances,
  };
}

/** The cycles of all runs of the plan at the site. */
export function cyclesOf({ tree, prices }: PricedRewrite, site: PlanSite): number {
  const { model } = site.setting;
  return estimateCycles({ ...model, prices }, tree, site.position, isThreaded(site) ? model.target.cores : 1);
}

export function plannerOf(planNest: (nest: Nest, site: PlanSite, plan: Planner) => Plan): Planner {
  const plan: Planner = (tree, site) => {
    if (tree.kind === "band") return planNest(nestOf(tree, site), site, plan);
    if (tree.kind !== "sequence") return joined(tree, []);
    const parts = tree.children.map((child) => plan(child, partOf(site, child)));
    return joined(sequenceOf(parts.map((part) => part.tree)), parts);
  };
  return plan;
}

export function applyStep(step: Step, nest: Nest, site: PlanSite, plan: Planner, isDraft: boolean): Plan | undefined {
  const { options, statements } = site.setting;
  const kind = kindOf(step);
  // A border takes little time, and each copy of its tests much code.
  const isThin = nest.statements.every((id) => isBorder(statements.get(id)!));
  if (!kind.isAllowed(step, isThin ? { ...options, codeSize: "least" } : options)) return undefined;
  const result = composed(site, plan, (inner) => kind.apply(step, nest, site, { inner, isDraft }));
  return result && { ...result, steps: [step, ...result.steps] };
}

/** Each level of tiles must win by this factor, since the model is rough and plain code is easier on all. */
const MARGIN = 0.97;
export const CANDIDATE_WORK = 300;

interface Draft extends Plan {
  readonly cycles: number;
}

function byCycles(a: Draft, b: Draft): number {
  return a.cycles - b.cycles;
}

/** The drafts of the choices that apply, the cheapest first. */
function draftsOf({ kind }: AnyKind, choices: readonly object[], nest: Nest, site: PlanSite): Draft[] {
  const drafts = choices.flatMap((choice) => {
    spend(CANDIDATE_WORK * nest.statements.length);
    const draft = applyStep({ kind, ...choice } as Step, nest, site, draftPlan, true);
    if (!draft) return [];
    const tiles = new Set(membersOf(draft.tree).flatMap(({ tile, counter }) => (tile ? [counter] : []))).size;
    return [{ ...draft, cycles: cyclesOf(draft, site) / MARGIN ** tiles }];
  });
  return drafts.sort(byCycles);
}

/** All drafts for a nest, the cheapest first. Unless `isThorough`, it stops at steps that nothing is known to beat. */
function allDrafts(nest: Nest, site: PlanSite, isThorough: boolean): Draft[] {
  const found: Draft[] = [];
  for (const kind of STEPS as readonly AnyKind[]) {
    const drafts = draftsOf(kind, kind.candidates(nest, site), nest, site);
    if (drafts.length === 0) continue;
    const ranked = meetingDemands(drafts, nest, site).map(({ steps }) => steps[0]!);
    found.unshift(...draftsOf(kind, kind.refinements?.(ranked, nest, site, isThorough) ?? [], nest, site), ...drafts);
    if (!isThorough && kind.isUnbeatable?.(ranked, nest, site)) break;
  }
  return found.sort(byCycles);
}

function rankedDrafts(nest: Nest, site: PlanSite, isThorough: boolean): Draft[] {
  return meetingDemands(allDrafts(nest, site, isThorough), nest, site);
}

export const draftPlan: Planner = plannerOf((nest, site) => rankedDrafts(nest, site, false)[0]!);

/**
 * Builds the tree from a recipe's steps. Where one doesn't apply, as when a draft's full tiles turn out not to exist,
 * the best that does takes its place, and the rest is planned anew.
 */
export function followSteps(steps: readonly Step[]): Planner {
  let remaining = [...steps];
  return plannerOf((nest, site, plan) => {
    const given = remaining.shift();
    const planned = given && applyStep(given, nest, site, plan, false);
    if (planned) return planned;
    const later = given && kindOf(given).isLeaf ? remaining : [];
    for (let drafts = allDrafts(nest, site, true); drafts.length > 0;) {
      const best = meetingDemands(drafts, nest, site)[0]!;
      remaining = best.steps.slice(1);
      const built = applyStep(best.steps[0]!, nest, site, plan, false);
      remaining = later;
      if (built) return built;
      drafts = drafts.filter((draft) => draft !== best);
    }
    throw new Error("a loop can always stay as it is");
  });
}

/** The recipes that differ from the best one in a single nest, with the cycles that each is expected to add. */
export function neighboursOf(
  best: readonly Step[],
  tree: ScheduleTree,
  root: PlanSite,
): { steps: Step[]; extraCycles: number }[] {
  const found: { steps: Step[]; extraCycles: number }[] = [];
  const total = cyclesOf(draftPlan(tree, root), root);
  let at = 0;
  plannerOf((nest, site, plan) => {
    const first = rankedDrafts(nest, site, false)[0]!;
    const [before, after] = [best.slice(0, at), best.slice(at + first.steps.length)];
    // A nest that takes no time has no neighbours worth a measurement.
    for (const { steps, cycles } of first.cycles * 20 >= total ? rankedDrafts(nest, site, true) : [])
      found.push({ steps: [...before, ...steps, ...after], extraCycles: cycles - first.cycles });
    return applyStep(best[at++]!, nest, site, plan, true)!;
  })(tree, root);
  return found;
}
