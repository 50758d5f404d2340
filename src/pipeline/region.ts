/** One region through the middle stages: dependences, schedules, transformations, the certificate, and the loop AST. */
import { explainSerialLoops } from "../analysis/blockers.js";
import { certify } from "../analysis/certificate.js";
import { computeDependences } from "../analysis/dependences.js";
import { convertBranches } from "../analysis/if-conversion.js";
import { expandTemporaries } from "../analysis/temporaries.js";
import { generateAst } from "../codegen/generate.js";
import { guardOf } from "../codegen/guard.js";
import { descendantsOf, type LoopProgram } from "../ir/loop-ast.js";
import type { ReasonCode, Remark } from "../ir/remark.js";
import { subtreesOf } from "../ir/schedule-tree.js";
import type { Scop } from "../ir/scop.js";
import { attempt, TooComplex, withBudget } from "../polyhedral/budget.js";
import type { RegionOutcome } from "../report.js";
import type { Job } from "../request.js";
import { loadSolver } from "../schedule/index.js";
import { costModelOf } from "../target/model.js";
import { contractTemporaries } from "../transform/contract.js";
import type { Recipe } from "../transform/recipe.js";
import type { Site } from "../transform/site.js";
import { whenWorthwhile, withThreadThresholds } from "../transform/size-guards.js";
import { buildVariant, rootSite, sourceCycles, variantsAround, type Variant } from "../transform/variants.js";
import { promisingBases, rankVariants, scheduledBases, type Bases } from "./search.js";

/** In units of the work budget; a few million take a second. */
const ANALYSIS_BUDGET = 4_000_000;
const BUILD_BUDGET = 5_000_000;
/** A variant replaces the source if it is expected to take at most this share of its time. */
const REQUIRED_SHARE = 0.8;

export interface RegionResult extends Omit<RegionOutcome, "function" | "span"> {
  readonly program?: LoopProgram;
}

function unchanged(scop: Scop, code: ReasonCode, message: string, others: readonly Remark[] = []): RegionResult {
  return { status: "unchanged", remarks: [{ code, message, span: scop.span }, ...others] };
}

function analyze(source: Scop, { options, target }: Job): Site {
  const scop =
    attempt(ANALYSIS_BUDGET / 2, () => expandTemporaries(convertBranches(source), { reuseDestinations: true })) ??
    source;
  const dependences = computeDependences(scop, { reassociate: options.fp === "reassociate" });
  // Threads that were asked for are wanted even where this machine has one core.
  const model = costModelOf(
    scop,
    options.force ? { ...target, cores: Math.max(2, target.cores) } : target,
    options.size,
  );
  return rootSite(
    { ...model, splitsSums: options.fp === "reassociate" },
    dependences,
    options.runtime !== "none" && model.target.cores > 1,
    options.tileSizes,
  );
}

function build(recipe: Recipe, bases: Bases, root: Site, { options }: Job): RegionResult {
  const { model } = root.setting;
  const { scop } = model;
  const plan = buildVariant(recipe, bases.get(recipe.base)!, root);
  const tree = options.force ? plan.tree : withThreadThresholds(plan.tree, model);
  const fault = certify(scop, tree, { reassociate: options.fp === "reassociate" });
  if (fault !== undefined) throw new Error(`the certificate failed: ${fault}`);

  const { body, buffers, notes } = generateAst(scop, tree, {
    isGuarded: true,
    sumVectorBytes: model.splitsSums ? model.target.vectorBytes : undefined,
  });
  const worthwhile = options.force ? undefined : whenWorthwhile(tree, model, buffers.length > 0);
  const base = {
    source: [],
    rescheduled: ["loops are rescheduled"],
    fused: ["loops are rescheduled and fused"],
  }[recipe.base];
  const transformations = [...base, ...plan.notes, ...notes];
  const program: LoopProgram = {
    scop,
    body,
    buffers,
    worthwhile,
    summary: transformations.join("; ") || "the source order",
  };
  guardOf(program);
  const members = subtreesOf(tree).flatMap((node) => (node.kind === "band" ? node.members : []));
  return {
    status: "optimized",
    program,
    remarks: [],
    transformations,
    parallel: descendantsOf(body).some(({ kind }) => kind === "team"),
    tileSizes: [...new Set(members.flatMap(({ tile }) => (tile && tile > 1 ? [tile] : [])))],
    guards: [
      ...new Set(scop.assumptions.map(({ description }) => description)),
      ...(worthwhile ? ["the sizes are large enough to gain"] : []),
      ...(buffers.length > 0 ? ["memory for the buffers is available"] : []),
    ],
  };
}

/** Under `--force` a parallel variant is taken even if its threads cost more than they save. */
function forcedVariants(variants: readonly Variant[], bases: Bases, root: Site): readonly Variant[] {
  if (variants[0]?.isParallel || !root.setting.mayUseThreads) return variants;
  const model = { ...root.setting.model, forkCycles: 0, target: { ...root.setting.model.target, cores: 64 } };
  return [...rankVariants(bases, { ...root, setting: { ...root.setting, model } }), ...variants];
}

async function prepare(source: Scop, job: Job): Promise<{ root: Site; bases: Bases }> {
  const root = withBudget(ANALYSIS_BUDGET, () => analyze(source, job));
  const wanted = attempt(ANALYSIS_BUDGET, () => promisingBases(root)) ?? [];
  return {
    root,
    bases: new Map([
      ["source", root.setting.model.scop.schedule],
      ...(wanted.length > 0 ? scheduledBases(root, wanted, await loadSolver()) : []),
    ]),
  };
}

/** The recipes that are expected to beat the source, the best first. */
function promisingRecipes(bases: Bases, root: Site, { options }: Job): Recipe[] {
  const ranked = rankVariants(bases, root);
  if (ranked.length === 0) throw new TooComplex("the work budget is used up");
  const limit = withBudget(ANALYSIS_BUDGET, () => sourceCycles(root)) * REQUIRED_SHARE;
  const variants = options.force ? forcedVariants(ranked, bases, root) : ranked.filter(({ cycles }) => cycles < limit);
  return variants.map(({ recipe }) => recipe);
}

async function search(source: Scop, job: Job, given: Recipe | undefined): Promise<RegionResult> {
  const { root, bases } = await prepare(source, job);
  const recipes = given && bases.has(given.base) ? [given] : promisingRecipes(bases, root, job);
  const { model, dependences } = root.setting;
  const blockers = attempt(ANALYSIS_BUDGET, () => explainSerialLoops(model.scop, dependences, job.text)) ?? [];
  if (recipes.length === 0) return unchanged(source, "no-gain", "no variant is expected to be faster", blockers);
  for (const recipe of recipes.slice(0, -1)) {
    const result = attempt(BUILD_BUDGET, () => build(recipe, bases, root, job));
    if (result) return { ...result, remarks: blockers };
  }
  return { ...withBudget(BUILD_BUDGET, () => build(recipes.at(-1)!, bases, root, job)), remarks: blockers };
}

/** The variants that are worth a measurement, with the cycles that the cost model expects, the best first. */
export async function listVariants(source: Scop, job: Job): Promise<Pick<Variant, "recipe" | "cycles">[]> {
  const { root, bases } = await prepare(source, job);
  return rankVariants(bases, root)
    .flatMap(
      (variant) =>
        attempt(BUILD_BUDGET, () => variantsAround(variant, bases.get(variant.recipe.base)!, root)) ?? [variant],
    )
    .sort((a, b) => a.cycles - b.cycles);
}

/**
 * Follows the recipe if there is one, and the cost model otherwise. It never fails: a region that is too hard, or that
 * meets a fault of ours, keeps its source.
 */
export async function optimizeRegion(scop: Scop, job: Job, recipe?: Recipe): Promise<RegionResult> {
  try {
    return await search(scop, job, recipe);
  } catch (error) {
    if (error instanceof TooComplex) return unchanged(scop, "too-complex", `the nest is too complex: ${error.message}`);
    return unchanged(
      scop,
      "internal-error",
      `internal error: ${error instanceof Error ? error.message : String(error)}`,
    );
  }
}

/** A SCoP has no source text to fall back on, so its own order is generated too. */
export function withSourceOrder(scop: Scop, optimized: LoopProgram | undefined, { target }: Job): LoopProgram {
  return withBudget(BUILD_BUDGET, () => {
    const hasTemporaries = scop.arrays.some(({ layout }) => layout.kind === "temporary");
    const root = (): Site =>
      rootSite(costModelOf(scop, target, {}), computeDependences(scop, { reassociate: false }), false, []);
    const { body, buffers } = generateAst(
      scop,
      hasTemporaries ? contractTemporaries(scop.schedule, root()) : scop.schedule,
      { isGuarded: false },
    );
    if (!optimized) return { scop, body, buffers, summary: "the given order" };
    const added = buffers.filter(({ name }) => !optimized.buffers.some((buffer) => buffer.name === name));
    return { ...optimized, buffers: [...optimized.buffers, ...added], fallback: body };
  });
}
