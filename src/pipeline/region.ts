/** One region through the middle stages: dependences, schedules, transformations, the certificate, and the loop AST. */
import type { LoopProgram } from "../ir/loop-ast.js";
import { reindexingsOf } from "../ir/reindexed.js";
import { statementsOf, subtreesOf, type ScheduleTree } from "../ir/schedule-tree.js";
import { statementNamed, type Scop } from "../ir/scop.js";
import { allocationCycles } from "../machine/allocations.js";
import { isBorder } from "../machine/sizes.js";
import { attempt, TooComplex, withBudget } from "../polyhedral/budget.js";
import { outputOf } from "../api/outputs.js";
import type { Job } from "./request.js";
import { NO_SIZES, prescribesSizes } from "../plan/options.js";
import type { Plan } from "../plan/planner.js";
import { withoutJams, type Base, type Recipe } from "../plan/recipe.js";
import { narrowVersions } from "../plan/scratch/narrow-strips.js";
import { shortVersions } from "../plan/short-loops.js";
import { buildVariant, variantsAround, type Variant } from "../plan/variants.js";
import { beatsSource, estimateOf, verdictOn, type Estimate } from "../plan/verdict.js";
import { budgetsOf, builtInTurn } from "./budgets.js";
import { directRegion } from "./directed.js";
import { finish, maySwitchByThreads, type FinalPlan, type RegionResult } from "./finish.js";
import { estimateOfBest, estimateOfPlan, noGainRemark } from "./gains.js";
import { withPairing } from "./paired.js";
import { analyze, plannerFreedom, prepare } from "./prepare.js";
import { insistsOnScheduler, rankVariants, type Bases } from "./search.js";
import { mayPassSizeTests } from "./size-tests.js";
import { mayStream, prepareStreaming, withAllocationsInMemory } from "./streaming.js";
import { blockersOf, causeOf, keptInOrder, noGain } from "./unchanged.js";
import { withUnusedSizes } from "./unused-sizes.js";
import { withModel, withOptions, withWritten, type PlanSite } from "../plan/site.js";
import { sourceLoopOf } from "../transform/site.js";

/** Fusion is named only where statements of different source loops share a loop. */
function baseNotes(base: Base, tree: ScheduleTree, scop: Scop): string[] {
  if (base === "source" || base === "streamed") return [];
  const loopOf = (id: string): number | undefined => sourceLoopOf(statementNamed(scop, id));
  const joins = subtreesOf(tree).some(
    (node) => node.kind === "band" && new Set(statementsOf(node).map(loopOf)).size > 1,
  );
  return [base === "fused" && joins ? "loops are rescheduled and fused" : "loops are rescheduled"];
}

export function planOf(recipe: Recipe, bases: Bases, root: PlanSite, job: Job): FinalPlan & Plan {
  const base = bases.get(recipe.base)!;
  const plan = job.clock.time("planning", () => buildVariant(recipe, base, root));
  const rescheduled = recipe.base === "source" ? undefined : base;
  const { scop } = root.setting.model;
  const borders = scop.statements.some(isBorder) ? ["the borders of the window run apart"] : [];
  return {
    ...plan,
    rescheduled,
    notes: [
      ...(root.setting.notes ?? []),
      ...reindexingsOf(scop),
      ...borders,
      ...baseNotes(recipe.base, base, scop),
      ...plan.notes,
    ],
  };
}

/**
 * Undefined where the plan wins at no size. It runs at all sizes, and has no versions for short loops, where the user
 * prescribes it, or where code must stay small.
 */
function build(recipe: Recipe, isGiven: boolean, bases: Bases, unpriced: PlanSite, job: Job): RegionResult | undefined {
  const { options, target, clock } = job;
  const planned = planOf(recipe, bases, unpriced, job);
  const root = withModel(unpriced, { ...unpriced.setting.model, prices: planned.prices });
  const reported = (result: RegionResult): RegionResult => ({
    ...result,
    recipe,
    estimate: attempt(Infinity, () => estimateOfPlan(planned.tree, root)),
  });
  if (options.force) return reported(finish(planned, root, job));
  const isFree = !insistsOnScheduler(job) && root.setting.options.tileSizes.length === 0 && target.heap !== false;
  const trust = isGiven ? "measured" : isFree && !prescribesSizes(root.setting.options) ? "none" : "prescribed";
  const verdict = clock.time("planning", () => verdictOn(recipe, planned, root, trust, maySwitchByThreads(root, job)));
  if (!verdict) return undefined;
  const plan = { ...planned, ...verdict };
  const withVersions = (): RegionResult | undefined => {
    const versions = job.isFallback ? [] : clock.time("planning", () => shortVersions(plan.tree, plan.admission, root));
    const narrow = clock.time("planning", () => narrowVersions(recipe, bases.get(recipe.base)!, plan.tree, root));
    return versions.length + narrow.length > 0 ? finish({ ...plan, versions, narrow }, root, job) : undefined;
  };
  const result = isFree && recipe.base !== "streamed" ? attempt(budgetsOf(job).build / 2, withVersions) : undefined;
  const built = result ?? finish(plan, root, job);
  // A step with prices of its own may count on a pass. Where that has declined, only the source's loops are left.
  const isInVain = trust === "none" && Boolean(planned.prices?.size) && built.transformations!.length === 0;
  return isInVain ? undefined : reported(built);
}

/** A parallel variant first, even if its threads cost more than they save. */
function threadsFirst(variants: readonly Variant[], bases: Bases, root: PlanSite, job: Job): readonly Variant[] {
  if (variants[0]?.isParallel || !root.setting.options.threads) return variants;
  const threaded = rankVariants(bases, withOptions(root, { forcesThreads: true }), job);
  return [...threaded.filter(({ isParallel }) => isParallel), ...variants];
}

/** The recipes that are expected to beat the source, the best first. */
export function promisingRecipes(bases: Bases, root: PlanSite, job: Job): { recipes: Recipe[]; estimate: Estimate } {
  const ranked = rankVariants(bases, root, job);
  if (ranked.length === 0) throw new TooComplex("the work budget is used up");
  const estimate = withBudget(budgetsOf(job).analysis, () => estimateOf(ranked[0]!, root));
  const gains = (variant: Variant): boolean => beatsSource(variant, estimate, root);
  const chosen = (variants: readonly Variant[]) => ({ recipes: variants.map(({ recipe }) => recipe), estimate });
  if (job.options.force) return chosen(threadsFirst(ranked, bases, root, job));
  // Threads may gain where the verdict doubts the jams that came with them.
  const withPlain = ({ recipe, isParallel }: Variant): Recipe[] =>
    [recipe, (isParallel && withoutJams(recipe)) || []].flat();
  if (ranked.some(gains) || !prescribesSizes(root.setting.options))
    return { recipes: ranked.filter(gains).flatMap(withPlain), estimate };
  // The user's sizes say how a nest is transformed, and not whether.
  const free = rankVariants(bases, withOptions(root, NO_SIZES), job).find(gains);
  return chosen(free ? (free.isParallel ? threadsFirst(ranked, bases, root, job) : ranked) : []);
}

/** The guard sorts the rows of an array of row pointers in memory that it allocates. */
function needsHeap({ buffers, scop }: LoopProgram): boolean {
  return buffers.length > 0 || scop.arrays.some(({ layout }) => layout.kind === "rows");
}

export async function prepareForPlanner(source: Scop, job: Job): Promise<{ root: PlanSite; bases: Bases }> {
  const { root, bases } = await prepare(source, plannerFreedom(job), job);
  return { root: withPairing(root, job), bases };
}

/** With the site of the loops as they were written. */
export async function prepareSearch(
  source: Scop,
  job: Job,
): Promise<{ root: PlanSite; written: PlanSite; bases: Bases }> {
  const { root: normalized, bases } = await prepareForPlanner(source, job);
  // Messages speak of the loops that the user wrote, and those are what a plan must beat.
  const { scop } = normalized.setting;
  const isRewritten = reindexingsOf(scop).length > 0 || scop.statements.some(isBorder);
  const written = isRewritten ? analyze(source, "statements", job) : normalized;
  return { root: withWritten(normalized, written), written, bases };
}

/** The plan that streams the region's pipelines, if it is given or should take less than `rival` cycles. */
function streamed(
  source: Scop,
  written: PlanSite,
  rival: () => number,
  job: Job,
  given?: Recipe,
): RegionResult | undefined {
  const { root, bases } = prepareStreaming(source, written, job) ?? {};
  if (!root || !bases) return undefined;
  const built = (recipe: Recipe): RegionResult | undefined =>
    attempt(2 * budgetsOf(job).build, () => build(recipe, recipe === given, bases, root, job));
  if (given) return built(given);
  const ranked = job.clock.time("planning", () => rankVariants(bases, root, job));
  const [best] = job.options.force ? threadsFirst(ranked, bases, root, job) : ranked;
  if (!best) return undefined;
  const gains = job.options.force
    ? best.isParallel || !root.setting.options.threads
    : attempt(budgetsOf(job).analysis, () => beatsSource(best, estimateOf(best, root), root));
  return gains && best.cycles < rival() ? built(best.recipe) : undefined;
}

/** Its rival is the same stages, each optimized by itself. */
function searchPipeline(source: Scop, job: Job, given: Recipe | undefined): RegionResult {
  const unchanged: RegionResult = {
    status: "unchanged",
    remarks: [noGain("its stages gain nothing together", source)],
  };
  if (!mayStream(source, job)) return unchanged;
  const written = analyze(withAllocationsInMemory(source), "statements", job);
  const apart = (): number =>
    (rankVariants(new Map([["source", written.setting.scop.schedule]]), written, job)[0]?.cycles ?? 0) +
    allocationCycles(written.setting.model);
  return streamed(source, written, job.options.force ? () => Infinity : apart, job, given) ?? unchanged;
}

async function search(source: Scop, job: Job, given: Recipe | undefined): Promise<RegionResult> {
  if (source.isPipeline) return searchPipeline(source, job, given);
  const { root, written, bases } = await prepareSearch(source, job);
  const blockers = blockersOf(written.setting, job);
  const { recipes, estimate } =
    given && bases.has(given.base)
      ? { recipes: [given], estimate: undefined }
      : job.clock.time("planning", () => promisingRecipes(bases, root, job));
  const mayBeStreamed = (!given || given.base === "streamed") && mayStream(source, job);
  const together = mayBeStreamed && streamed(source, written, () => estimate!.planCycles, job, given);
  if (together) return together;
  let needsMoreMemory = false;
  for (const result of builtInTurn(recipes, job, (recipe) => build(recipe, recipe === given, bases, root, job))) {
    if (!mayPassSizeTests(result.program!)) break;
    const expected = result.estimate && { ...result.estimate, limit: estimate?.limit };
    if (job.target.heap !== false || !needsHeap(result.program!))
      return { ...result, remarks: blockers, estimate: expected };
    needsMoreMemory = true;
  }
  const best = estimate && estimateOfBest(estimate, root);
  const cause =
    needsMoreMemory || !best
      ? noGain(
          needsMoreMemory ? "each faster variant needs a heap, which the target lacks" : "its plan gains at no size",
          source,
        )
      : noGainRemark(best, recipes.length > 0, source, root);
  return { ...keptInOrder(written.setting, cause, ...(source.threaded ? [] : blockers)), estimate: best };
}

/** The variants that are worth a measurement, with the cycles that the cost model expects, the best first. */
export async function listVariants(source: Scop, job: Job): Promise<Pick<Variant, "recipe" | "cycles">[]> {
  const { root, bases } = await prepareForPlanner(source, job);
  return rankVariants(bases, root, job)
    .flatMap(
      (variant) =>
        attempt(budgetsOf(job).build, () => variantsAround(variant, bases.get(variant.recipe.base)!, root)) ?? [
          variant,
        ],
    )
    .sort((a, b) => a.cycles - b.cycles);
}

/**
 * Follows the user's directions or the recipe if there are any, and the cost model otherwise. A region that is too
 * hard, or that meets a fault of ours, keeps its source.
 */
export async function optimizeRegion(scop: Scop, job: Job, recipe?: Recipe): Promise<RegionResult> {
  try {
    const directed = await directRegion(scop, job);
    if (directed) return directed;
    if (outputOf(job.options).isOnDevice) return await (await import("./device.js")).optimizeForDevice(scop, job);
    return withUnusedSizes(await search(scop, job, recipe), scop, job);
  } catch (error) {
    return { status: "unchanged", remarks: [causeOf(error, scop)] };
  }
}
