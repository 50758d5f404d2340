/** One region for an OpenCL device: its transfers, a mapping of its loops, the certificate, and host code with kernels. */
import { computesFloats } from "../ir/floating-point.js";
import { guardOf } from "../codegen/guard/index.js";
import { deviceProgramOf } from "../codegen/opencl/program.js";
import { hasKernel, membersOf, NotForDevice, type Transfer } from "../ir/device.js";
import { binary, convert, index, type Expression } from "../ir/expression.js";
import type { ScheduleTree } from "../ir/schedule-tree.js";
import type { Scop } from "../ir/scop.js";
import { DOUBLE } from "../ir/types.js";
import { isConstant } from "../polyhedral/affine.js";
import { attempt, TooComplex, withBudget } from "../polyhedral/budget.js";
import type { Job } from "./request.js";
import type { CostModel } from "../machine/model.js";
import { LAUNCH_CYCLES, transferCycles } from "../plan/device/cost.js";
import { transfersOf } from "../plan/device/data.js";
import { planForDevice, statementsInKernels, withDeviceBuffers, type DevicePlan } from "../plan/device/plan.js";
import { sourceCycles } from "../plan/source.js";
import { budgetsOf, builtInTurn } from "./budgets.js";
import { certified, guardsOf, type RegionResult } from "./finish.js";
import { passSettingsOf } from "./lowering.js";
import { prepare } from "./prepare.js";
import { REQUIRED_SHARE } from "../plan/verdict.js";
import { type Bases } from "./search.js";
import { blockersOf, noGain } from "./unchanged.js";
import type { PlanSite } from "../plan/site.js";
import { heaviestIn } from "../machine/position.js";

/** With fewer instances, the source is done before a device has its data. */
const LEAST_INSTANCES = 2 ** 22;
/** Under `--force` launches count for less and less, until the heaviest statement runs in parallel. */
const FORCED_LAUNCH_CYCLES = [LAUNCH_CYCLES, 200, 0];

interface Candidate extends DevicePlan {
  readonly rescheduled?: ScheduleTree;
}

/** The best plan of each base, the cheapest first. */
function rankedPlans(bases: Bases, root: PlanSite, job: Job): Candidate[] {
  const heaviest = heaviestIn(root.position);
  let plans: Candidate[] = [];
  for (const launchCycles of job.options.force ? FORCED_LAUNCH_CYCLES : [LAUNCH_CYCLES]) {
    plans = [...bases]
      .flatMap(([base, tree]): Candidate[] => {
        const plan = attempt(budgetsOf(job).plan, () => planForDevice(tree, root, launchCycles));
        if (!plan || base === "source") return plan ? [plan] : [];
        return [{ ...plan, rescheduled: tree, notes: ["loops are rescheduled", ...plan.notes] }];
      })
      .sort((a, b) => a.cycles - b.cycles);
    if (!plans[0]) throw new TooComplex("the work budget is used up");
    if (statementsInKernels(plans[0].tree).includes(heaviest)) break;
  }
  return plans;
}

function whenLarge(model: CostModel): Expression | undefined {
  const extents = model.extents.get(heaviestIn(model.root))!;
  const spans = extents.flatMap(({ span }) => (span && !isConstant(span) ? [convert(index(span), DOUBLE)] : []));
  const fixed = extents.reduce(
    (product, { span, typical }) => product * (span && !isConstant(span) ? 1 : Math.max(1, typical)),
    1,
  );
  if (spans.length === 0) return undefined;
  const least: Expression = { kind: "literal", type: DOUBLE, text: Math.ceil(LEAST_INSTANCES / fixed).toFixed(1) };
  return binary(
    ">=",
    spans.reduce((a, b) => binary("*", a, b)),
    least,
  );
}

function build(plan: Candidate, transfers: readonly Transfer[], root: PlanSite, job: Job): RegionResult {
  const { options, clock } = job;
  const { model } = root.setting;
  const { scop } = model;
  const tree = clock.time("planning", () => withDeviceBuffers(plan.tree, root));
  const result = certified({ ...plan, tree, isUnconditional: true }, root, job);

  const notes = hasKernel(tree) ? plan.notes : ["the nest runs on the device in one work-item"];
  const transformations = [...new Set(notes)];
  const worthwhile = options.force ? undefined : whenLarge(model);
  const {
    remarks,
    counts: passes,
    ...generated
  } = clock.time("generation", () => deviceProgramOf(scop, tree, transfers, passSettingsOf(job, model)));
  const program = { ...generated, worthwhile, summary: ["OpenCL", ...transformations].join("; ") };
  guardOf(program);
  return {
    ...result,
    program,
    passes,
    remarks,
    transformations,
    parallel: hasKernel(tree),
    tileSizes: [...new Set(membersOf(tree).flatMap(({ tile }) => tile ?? []))],
    guards: [...guardsOf(program), "an OpenCL device with exact arithmetic has the memory, and runs the kernels"],
  };
}

function mapToDevice(root: PlanSite, bases: Bases, job: Job): RegionResult {
  const budgets = budgetsOf(job);
  const { model } = root.setting;
  const transfers = job.clock.time("analysis", () => withBudget(budgets.analysis, () => transfersOf(model.scop)));
  let plans = job.clock.time("planning", () => rankedPlans(bases, root, job));
  if (!job.options.force) {
    if (!hasKernel(plans[0]!.tree))
      throw new NotForDevice(noGain("no loop has enough parallel work for a device", model.scop));
    const limit = withBudget(budgets.analysis, () => sourceCycles(root)) * REQUIRED_SHARE;
    plans = plans.filter(({ cycles }) => cycles + transferCycles(model, transfers) < limit);
    if (plans.length === 0) {
      const message = "moving the data and starting the kernels is expected to take longer than the loops";
      throw new NotForDevice(noGain(message, model.scop));
    }
  }
  const [result] = builtInTurn(plans, job, (plan) => build(plan, transfers, root, job));
  return result!;
}

export async function optimizeForDevice(scop: Scop, job: Job): Promise<RegionResult> {
  const { root, bases } = await prepare(scop, "statements", job);
  const blockers = blockersOf(root.setting, job);
  try {
    if (root.setting.statements.size === 0) throw new NotForDevice(noGain("the nest has no work for a device", scop));
    if (scop.readsFlags && computesFloats(scop)) {
      const message = "OpenCL has no exception flags, which this file reads";
      throw new NotForDevice({ code: "not-in-opencl", message, span: scop.span });
    }
    const result = mapToDevice(root, bases, job);
    return { ...result, remarks: [...result.remarks, ...blockers] };
  } catch (error) {
    if (error instanceof NotForDevice) return { status: "unchanged", remarks: [error.remark, ...blockers] };
    throw error;
  }
}
