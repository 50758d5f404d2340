/**
 * Maps a schedule tree to a device. Each nest becomes a kernel, or is taken apart until its parts do: by distribution,
 * by leaving its first loop or a wavefront (Lamport, "The Parallel Execution of DO Loops") on the host, or by splitting
 * off a pivot. The cheapest way wins, and one work-item for the whole nest is always among them.
 */
import { hasKernel, membersOf, type DeviceMember } from "../../ir/device.js";
import {
  bandOf,
  restrictTo,
  sequenceOf,
  statementsOf,
  subtreesOf,
  type Promote,
  type ScheduleTree,
} from "../../ir/schedule-tree.js";
import { arrayNamed } from "../../ir/scop.js";
import { positionInMember } from "../../machine/position.js";
import { isConstant } from "../../polyhedral/affine.js";
import { spend } from "../../polyhedral/budget.js";
import { contractTemporaries } from "../../transform/contract.js";
import { listed, skewed, straightened } from "../../transform/members.js";
import { separableGroups } from "../../transform/order.js";
import { hasBand, outerMembers, siteInside, type Nest } from "../../transform/site.js";
import { split } from "../../transform/split.js";
import { frontCounter } from "../../transform/wavefront.js";
import { CANDIDATE_WORK, composed, plannerOf, type Plan, type Planner } from "../planner.js";
import { extentOf, type PlanSite } from "../site.js";
import { deviceCycles } from "./cost.js";
import { kernelOf, parallelMembers } from "./kernel.js";

/** A kernel with this many work-items fills a device, so nothing else is tried. */
const AMPLE_ITEMS = 4096;
/** A more elaborate plan must win by this factor. */
const MARGIN = 0.95;
/** The most that a work-item's own part of a temporary array may take. */
const PRIVATE_BYTES = 1024;

function distributed(nest: Nest, site: PlanSite, plan: Planner): Plan | undefined {
  const groups = separableGroups(site.open, nest.statements);
  const whole = bandOf(nest.members, nest.body);
  return groups.length < 2 ? undefined : plan(sequenceOf(groups.map((ids) => restrictTo(whole, new Set(ids))!)), site);
}

/** `member` takes the place of the nest's first loop, and runs on the host. */
function onHost(member: DeviceMember, note: string, nest: Nest, site: PlanSite, plan: Planner): Plan | undefined {
  const position = positionInMember(site.position, member.replaces ?? member);
  const inner = plan(bandOf(nest.members.slice(1), nest.body), {
    ...siteInside(site, member),
    setting: site.setting,
    position,
  });
  if (!hasKernel(inner.tree)) return undefined;
  return { tree: bandOf([member], inner.tree), steps: [], notes: [note, ...inner.notes] };
}

/** Where no dependence runs against any of the first loops, their sum carries all that they do. */
function wavefronts(nest: Nest, site: PlanSite, plan: Planner): (Plan | undefined)[] {
  const blocked = nest.members.findIndex((member) => !site.setting.order.allows(site.open, member));
  const permutable = nest.members.slice(0, Math.min(4, blocked < 0 ? Infinity : blocked));
  return permutable.slice(1).map((_, at) => {
    const members = permutable.slice(0, at + 2);
    const sum = members.reduce((others, member) => skewed(others, member, 1));
    const front = { ...sum, counter: frontCounter(site), replaces: members[0] };
    return onHost(
      front,
      `the host walks loops ${listed(members.map(site.setting.nameOf))} in wavefronts`,
      nest,
      site,
      plan,
    );
  });
}

function candidatesOf(nest: Nest, site: PlanSite, plan: Planner): (Plan | undefined)[] {
  spend(CANDIDATE_WORK * nest.statements.length);
  const kernel = kernelOf(nest, site);
  const parallel = parallelMembers(nest, site);
  const items = parallel.reduce((product, member) => product * extentOf(member, nest, site), 1);
  if (parallel.length === nest.members.length && !hasBand(nest.body) && items >= AMPLE_ITEMS) return [kernel];
  const serial: Plan = { tree: bandOf(nest.members, nest.body), steps: [], notes: [] };
  const first = nest.members[0]!;
  const parts = distributed(nest, site, plan);
  const blocked = nest.members.find((member) => !parallel.includes(member));
  // Only parallel loops stand before it, so it may go first.
  const members = blocked && [blocked, ...nest.members.filter((member) => member !== blocked)];
  const pivoted = members && composed(site, plan, (inner) => split({ ...nest, members }, site, inner));
  if (parallel.includes(first)) return [serial, kernel, parts, pivoted];
  const kept = straightened(first, outerMembers(site), nest.statements);
  return [
    serial,
    kernel,
    parts,
    onHost(kept, `loop ${site.setting.nameOf(first)} runs on the host`, nest, site, plan),
    pivoted,
    ...(parts ? [] : wavefronts(nest, site, plan)),
  ];
}

export interface DevicePlan extends Plan {
  readonly cycles: number;
}

export function planForDevice(base: ScheduleTree, root: PlanSite, launchCycles: number): DevicePlan {
  const priced = (plan: Plan, site: PlanSite): DevicePlan => ({
    ...plan,
    cycles: deviceCycles(site.setting.model, plan.tree, site.position, launchCycles),
  });
  const planner = plannerOf((nest, site, plan) =>
    candidatesOf(nest, site, plan)
      .flatMap((candidate) => (candidate ? [priced(candidate, site)] : []))
      .reduce((best, other) => (other.cycles < MARGIN * best.cycles ? other : best)),
  );
  return priced(planner(base, root), root);
}

/** The statements that run on many work-items. */
export function statementsInKernels(tree: ScheduleTree): string[] {
  return kernelsIn(tree).flatMap(statementsOf);
}

function kernelsIn(tree: ScheduleTree): ScheduleTree[] {
  return subtreesOf(tree).filter((node) => node.kind === "band" && membersOf(node)[0]!.axis?.level === "group");
}

/** Gives each temporary a buffer: one for each work-item where that is small, and else one around the kernel. */
export function withDeviceBuffers(tree: ScheduleTree, root: PlanSite): ScheduleTree {
  const { scop } = root.setting.model;
  const isSmall = ({ array, dimensions }: Extract<Promote, { role: "private" }>): boolean =>
    dimensions.reduce(
      (bytes, { size }) => bytes * (isConstant(size) ? size.constant : Infinity),
      arrayNamed(scop, array).type.bits / 8,
    ) <= PRIVATE_BYTES;
  const contracted = contractTemporaries(tree, root);
  // A buffer may not part the members of a grid either.
  const large = kernelsIn(contracted)
    .flatMap((kernel) => subtreesOf(kernel))
    .flatMap((node) =>
      node.kind === "promote" && node.role === "private" && (hasKernel(node) || !isSmall(node)) ? [node.array] : [],
    );
  if (large.length === 0) return contracted;
  return contractTemporaries(tree, root, {
    mayEnter: (member: DeviceMember, array) => !member.axis || !large.includes(array),
  });
}
