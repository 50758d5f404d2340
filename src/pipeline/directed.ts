/** A region whose schedule the user directs, by pragmas or as a whole. It is checked and followed, with nothing on top. */
import { remarkOnViolation } from "../analysis/violation-remark.js";
import type { Directions, Directive } from "../ir/directive.js";
import type { Remark } from "../ir/remark.js";
import { subtreesOf, type ScheduleTree } from "../ir/schedule-tree.js";
import type { Scop } from "../ir/scop.js";
import { InputError } from "../ir/source.js";
import { wrapSums } from "../normalize/wrap-sums.js";
import { isConstant } from "../polyhedral/affine.js";
import { attempt, withBudget } from "../polyhedral/budget.js";
import { outputOf } from "../api/outputs.js";
import type { Job } from "./request.js";
import { contractTemporaries } from "../transform/contract.js";
import { followDirections, type Followed } from "../transform/directed/follow.js";
import { followSchedule } from "../transform/directed/given.js";
import { budgetsOf } from "./budgets.js";
import { finish, type RegionResult } from "./finish.js";
import { givenScheduleOf } from "./given-schedules.js";
import { analyze, normalized } from "./prepare.js";
import { keptInOrder } from "./unchanged.js";
import { withBalance } from "../plan/balance.js";
import type { PlanSite } from "../plan/site.js";
import { flushesInVectors } from "../machine/subnormals.js";
import type { Obstacles } from "../transform/directed/lower.js";

export { checkScheduleTargets } from "./given-schedules.js";

/** The outcome for one form of the region's statements. */
type Trial = { readonly root: PlanSite } & (Followed | { readonly kind: "refused"; readonly remark: Remark });
type Follow = (root: PlanSite, obstacles: Obstacles) => Followed | Remark;

export function obstaclesAt({ setting: { options, scop, model } }: PlanSite, job: Job): Obstacles {
  return {
    ...((!options.threads || outputOf(job.options).isOnDevice) && {
      parallel: "the options or the target allow no threads",
    }),
    ...(flushesInVectors(scop, model.target) && {
      simd: "the target's vector unit takes subnormal float numbers for zero",
    }),
  };
}

function tried(scop: Scop, follow: Follow, job: Job): Trial {
  // As under `force`, threads that were asked for are wanted even where this machine has one core.
  const root = analyze(scop, "nothing", { ...job, options: { ...job.options, force: true } });
  return job.clock.time("planning", () =>
    withBudget(budgetsOf(job).plan, (): Trial => {
      const verdict = follow(root, obstaclesAt(root, job));
      if ("code" in verdict) return { kind: "refused", remark: verdict, root };
      return { ...verdict, tree: contractTemporaries(withBalance(verdict.tree, root.setting.model), root), root };
    }),
  );
}

function expanded(source: Scop, freedom: "bodies" | "statements", job: Job): Scop {
  return job.clock.time("analysis", () => normalized(source, freedom, job));
}

/** Where the order of a signed sum is in the way, it tries again with arithmetic that wraps. */
function triedWithSums(scop: Scop, follow: Follow, job: Job): Trial {
  const trial = tried(scop, follow, job);
  if (trial.kind === "followed" || trial.remark.code !== "illegal-transformation") return trial;
  const wrapping = wrapSums(scop);
  return wrapping === scop ? trial : tried(wrapping, follow, job);
}

/** The number of buffers whose size grows with the problem. */
function largeBuffersIn(tree: ScheduleTree): number {
  return subtreesOf(tree).filter(
    (node) => node.kind === "promote" && node.dimensions.some(({ size }) => !isConstant(size)),
  ).length;
}

function resultOf(trial: Trial, job: Job, others: readonly Remark[] = []): RegionResult {
  const { root } = trial;
  if (trial.kind === "refused") return keptInOrder(root.setting, trial.remark, ...others);
  const plan = { tree: trial.tree, notes: trial.notes, isUnconditional: true };
  const result = withBudget(budgetsOf(job).build, () => finish(plan, root, job));
  const message = "a directed nest does not go to a device: it runs as directed, on one thread of the host";
  const { span } = root.setting.model.scop;
  const onHost: Remark[] = outputOf(job.options).isOnDevice ? [{ code: "not-in-opencl", message, span }] : [];
  return { ...result, remarks: [...result.remarks, ...onHost, ...trial.remarks, ...others] };
}

/** The pragmas stay in the text, so the user must know what a compiler will make of them. */
function withWarning(remark: Remark, { text }: Directive): Remark {
  if (!text.startsWith("omp")) return remark;
  const warning = "a compiler that knows this OpenMP directive applies it without a check";
  return { ...remark, notes: [...(remark.notes ?? []), warning] };
}

function followPragmas(source: Scop, directions: Directions, job: Job): RegionResult {
  const follow: Follow = (root, obstacles) => {
    const verdict = followDirections(source, directions, root, obstacles);
    if (verdict.kind === "followed") return verdict;
    const { directive } = verdict;
    const [subject, span] = [`#pragma ${directive.text}`, directive.span];
    if (verdict.kind === "illegal") {
      const remark = remarkOnViolation(verdict.violation, root.setting.model.scop, job.text, { subject, span });
      return withWarning(remark, directive);
    }
    const { message, suggestion } = verdict.misfit;
    return { code: "misplaced-directive", message: `${subject} is refused: ${message}`, span, suggestion };
  };
  const trial = triedWithSums(expanded(source, "bodies", job), follow, job);
  const buffers = trial.kind === "followed" ? largeBuffersIn(trial.tree) : 0;
  if (buffers === 0) return resultOf(trial, job);
  // An accumulator that lives in its destination needs no buffer. That form may lack statements that pragmas direct.
  const lean = expanded(source, "statements", job);
  const isWhole = directions.directives.every(({ statements }) =>
    lean.statements.some(({ id }) => statements.includes(id)),
  );
  const other = isWhole ? attempt(budgetsOf(job).plan, () => triedWithSums(lean, follow, job)) : undefined;
  const isBetter =
    other?.kind === "followed" &&
    trial.kind === "followed" &&
    other.notes.join() === trial.notes.join() &&
    largeBuffersIn(other.tree) < buffers;
  return resultOf(isBetter ? other : trial, job);
}

function followGiven(source: Scop, given: ScheduleTree, job: Job): RegionResult {
  const follow: Follow = (root, obstacles) => {
    const verdict = followSchedule(given, root, obstacles);
    if (verdict.kind === "followed") return verdict;
    const place = { subject: "the given schedule", span: source.span };
    return remarkOnViolation(verdict.violation, root.setting.model.scop, job.text, place);
  };
  const overruled = (source.directions?.directives ?? []).map(({ text, span }): Remark => ({
    code: "directive-not-applied",
    message: `#pragma ${text} is not applied: the region has a given schedule`,
    span,
  }));
  const trial = tried(source, follow, job);
  const final = trial.kind === "followed" ? trial : triedWithSums(expanded(source, "bodies", job), follow, job);
  return resultOf(final, job, overruled);
}

/**
 * The given schedule, with the form of the region whose statements it names. A schedule that we printed is over the
 * optimizer's form, in which temporaries have taken statements away or added some.
 */
async function readGiven(source: Scop, job: Job): Promise<{ scop: Scop; tree: ScheduleTree | undefined }> {
  try {
    return { scop: source, tree: await givenScheduleOf(source, job) };
  } catch (error) {
    const scop = error instanceof InputError ? expanded(source, "statements", job) : source;
    const tree = scop === source ? undefined : await givenScheduleOf(scop, job).catch(() => undefined);
    if (!tree) throw error;
    return { scop, tree };
  }
}

/** Undefined where the region has no directions. Throws `InputError` for a schedule that cannot be read. */
export async function directRegion(scop: Scop, job: Job): Promise<RegionResult | undefined> {
  const given = await readGiven(scop, job);
  if (given.tree) return followGiven(given.scop, given.tree, job);
  return scop.directions && followPragmas(scop, scop.directions, job);
}
