/** From a region's final tree to its program: the certificate, the loop AST, its passes, and what the report says. */
import { updateOf } from "../analysis/reductions.js";
import { certify } from "../check/certificate.js";
import { generateAst } from "./generate.js";
import { overlayBuffers } from "../codegen/lower/overlay.js";
import { guardOf } from "../codegen/guard/index.js";
import type { Dependence } from "../ir/dependence.js";
import { nodesOf } from "../ir/expression.js";
import { descendantsOf, type LoopProgram } from "../ir/loop-ast.js";
import { membersOf, type Case, type ScheduleTree } from "../ir/schedule-tree.js";
import { arrayNamed, type Scop, type Statement } from "../ir/scop.js";
import { hasBarriers } from "../ir/threading.js";
import type { RegionOutcome } from "../api/report.js";
import type { Job } from "./request.js";
import type { NarrowVersion } from "../plan/scratch/narrow-strips.js";
import { leastInstancesAt } from "../plan/recorded-sizes.js";
import type { Recipe } from "../plan/recipe.js";
import type { Admission } from "../plan/admission.js";
import { whenWorthwhile } from "../plan/worthwhile.js";
import type { Version } from "../plan/short-loops.js";
import { LEAST_INSTANCES, withThreadThresholds } from "../plan/size-guards.js";
import type { PricedRewrite } from "../plan/step.js";
import { hasThreads } from "../plan/variants.js";
import { passSettingsOf } from "./lowering.js";
import { otherVersions, STACK_BYTES, withBoundedScratch } from "./scratch.js";
import { sizeTestsOf } from "./size-tests.js";
import { vectorLoopNotes } from "./vector-loops.js";
import type { PlanSite } from "../plan/site.js";

/** A region between the stages. The trees are over `scop`, whose temporaries may be expanded. */
export interface Stages {
  readonly scop: Scop;
  readonly dependences: readonly Dependence[];
  readonly original: ScheduleTree;
  /** Set where the final tree started from the scheduler's. */
  readonly rescheduled?: ScheduleTree;
  readonly final: ScheduleTree;
}

export interface RegionResult extends Omit<RegionOutcome, "function" | "span"> {
  readonly program?: LoopProgram;
  readonly stages?: Stages;
  /** Set where the planner chose the loops. */
  readonly recipe?: Recipe;
}

export interface FinalPlan extends PricedRewrite {
  readonly rescheduled?: ScheduleTree;
  /** No size guard and no threshold for threads, as under `--force`. */
  readonly isUnconditional?: boolean;
  /** The sizes at which it is expected to beat the source. By default all, on any number of threads. */
  readonly admission?: Admission;
  /** They run in place of `tree` where one loop is short. */
  readonly versions?: readonly Version[];
  /** The first of them whose buffers fit runs in place of `tree` where its own don't. */
  readonly narrow?: readonly NarrowVersion[];
}

function tileSizesIn(tree: ScheduleTree): number[] {
  const members = membersOf(tree).filter(({ tiling }) => tiling?.level !== "fold");
  return [...new Set(members.flatMap(({ tile }) => (tile && tile > 1 ? [tile] : [])))];
}

function check(tree: ScheduleTree, scop: Scop, { clock, options }: Job): ScheduleTree {
  const fault = clock.time("certificate", () => certify(scop, tree, { reassociate: options.fp === "reassociate" }));
  if (fault !== undefined) throw new Error(`the certificate failed: ${fault}`);
  return tree;
}

/** What is known of a region before any code exists. Throws where the certificate fails. */
export function certified(plan: FinalPlan, root: PlanSite, job: Job): RegionResult & { readonly stages: Stages } {
  const { options, clock } = job;
  const { model, dependences } = root.setting;
  const { scop } = model;
  const isUnconditional = plan.isUnconditional ?? options.force;
  const final = isUnconditional ? plan.tree : clock.time("planning", () => withThreadThresholds(plan.tree, model));
  check(final, scop, job);
  return {
    status: "optimized",
    remarks: [],
    stages: { scop, dependences, original: scop.schedule, rescheduled: plan.rescheduled, final },
    transformations: plan.notes,
    parallel: hasThreads(final),
    tileSizes: tileSizesIn(final),
  };
}

/** The conditions under which a program runs in place of its source, as sentences. */
export function guardsOf({ scop, worthwhile, needsThreads, leastThreads = 2, sizesFor }: LoopProgram): string[] {
  const threads = leastThreads > 2 ? `there are at least ${leastThreads} threads` : "there is more than one thread";
  return [
    ...new Set(scop.assumptions.map(({ description }) => description)),
    ...(worthwhile || sizesFor ? ["the sizes are large enough to gain"] : []),
    ...(needsThreads && !sizesFor ? [threads] : []),
  ];
}

/** Not where the new loops and the source may round a reduction differently: no result depends on the threads. */
export function maySwitchByThreads({ setting: { scop } }: PlanSite, { options, target }: Job): boolean {
  const rounds = (statement: Statement): boolean => {
    const update = updateOf(statement, { reassociate: true });
    return update !== undefined && arrayNamed(scop, update.write.array).type.kind === "float";
  };
  return (options.fp !== "reassociate" && !target.compiler.reassociates) || !scop.statements.some(rounds);
}

function versionNote({ parameter, most, notes }: Version, { parameters }: Scop): string {
  const { value } = parameters.find(({ name }) => name === parameter)!;
  const [source] = nodesOf(value).filter((node) => node.kind === "captured");
  const name = source && nodesOf(value).length <= 2 ? source.text : parameter;
  return `where ${name} is at most ${most}, another version runs (${notes.join(", ") || "the source order"})`;
}

/** An OpenMP library takes about a microsecond for a team of one thread, which fewer instances don't repay. */
const LEAST_FOR_LIBRARY_TEAM = 8192;

function repayingTeams(plan: FinalPlan, { setting }: PlanSite, { options }: Job): FinalPlan {
  const { leastInstances, versions = [] } = plan;
  const opensTeam = hasBarriers(options.runtime) && [plan, ...versions].some(({ tree }) => hasThreads(tree));
  if (!leastInstances || !opensTeam || setting.scop.threaded) return plan;
  const { plain, buffered } = { ...LEAST_INSTANCES, ...leastInstances };
  const raised = (least: number): number => Math.max(least, LEAST_FOR_LIBRARY_TEAM);
  return { ...plan, leastInstances: { plain: raised(plain), buffered: raised(buffered) } };
}

/** Throws where the certificate fails. */
export function finish(given: FinalPlan, root: PlanSite, job: Job): RegionResult {
  const { recorded } = job;
  const leastInstances = recorded ? leastInstancesAt(given, root, recorded.hasConstantVersions) : given.leastInstances;
  const plan = repayingTeams({ ...given, leastInstances }, root, job);
  const { model } = root.setting;
  const result = certified(plan, root, job);
  const { scop, final } = result.stages;
  const { versions = [], narrow = [] } = plan;
  const all = { short: versions, main: final, narrow };
  const cases = otherVersions(all).map(({ condition, tree }): Case => ({
    label: root.setting.label(),
    condition,
    child: check(tree, scop, job),
  }));
  const tree: ScheduleTree = cases.length > 0 ? { kind: "choice", cases, otherwise: final } : final;
  const planned = [
    ...plan.notes,
    ...versions.map((version) => versionNote(version, scop)),
    ...narrow.map(({ notes }) => `where the buffers would be too large, another version runs (${notes.join(", ")})`),
  ];
  const isUnconditional = plan.isUnconditional ?? job.options.force;
  return job.clock.time("generation", () => {
    const generated = generateAst(scop, tree, passSettingsOf(job, model), STACK_BYTES);
    const passes = generated.counts;
    const notes = [...vectorLoopNotes(final, generated.body, scop, job.target), ...generated.notes];
    const overlaid = overlayBuffers(generated.body, generated.buffers, tree);
    const { body } = overlaid;
    const { scop: bounded, buffers } = withBoundedScratch(overlaid, all, model);
    const sized = { ...plan, tree: final, hasBuffers: buffers.length > 0 };
    const sizes = isUnconditional ? {} : whenWorthwhile(sized, root, maySwitchByThreads(root, job));
    const summary = [...planned, ...notes].join("; ") || "the source order";
    const program: LoopProgram = { scop: bounded, body, buffers, ...sizes, summary };
    guardOf(program);
    return {
      ...result,
      program,
      passes,
      transformations: [...planned, ...notes],
      parallel: descendantsOf(body).some(({ kind }) => kind === "team"),
      guards: [...guardsOf(program), ...(buffers.length > 0 ? ["memory for the buffers is available"] : [])],
      sizeTests: sizeTestsOf(program),
    };
  });
}
