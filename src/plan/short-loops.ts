/**
 * A plan rests on guesses that all loops are long, but a size known only at run time may be a batch of one or three
 * colour channels. So the cost model is asked again with each such size small: whether the plan still beats the source,
 * and, if not, whether a plain second plan does.
 */
import { membersOf, statementsOf, subtreesOf, type ScheduleTree } from "../ir/schedule-tree.js";
import { estimateCycles } from "../machine/cost.js";
import { withSize, type CostModel } from "../machine/model.js";
import { heaviestIn, instancesIn } from "../machine/position.js";
import { atLeast, atMost, isConstant, mentions, type Affine, type Constraint } from "../polyhedral/affine.js";
import { admissionOf, type Admission, type Admitted } from "./admission.js";
import { SHORT } from "./corner-shares.js";
import type { Plan } from "./planner.js";
import { stripBuffersIn } from "./scratch/strip-buffers.js";
import { withModel, withOptions, type PlanSite } from "./site.js";
import { LEAST_INSTANCES, leastSpans, withThreadThresholds, type LeastSpan } from "./size-guards.js";
import { sourceCycles } from "./source.js";
import { bestVariant, buildVariant, serialCycles, withoutThreads } from "./variants.js";

/** A tree for the sizes that meet its condition. Its parallel loops have their thresholds. */
export interface Version extends Pick<Plan, "tree" | "notes"> {
  readonly parameter: string;
  readonly most: number;
  readonly condition: readonly Constraint[];
  readonly admission: Admission;
}

/** A packed value must be used this often, since panels also travel between the cores. */
const PACKED_LENGTH = 7;
/** And a sum that a buffer keeps for the source's register must have so many terms. */
const BUFFERED_LENGTH = 8;
const LENGTHS = [3, 4, 7, 11, 15, 23, 31];
/** On one thread a plan may take this share of the source's time, since threads more than make up for it. */
export const TOLERATED_SHARE = 1.1;
/** A version must be this many times faster than the source. */
const REQUIRED_GAIN = 1.6;
const MAX_VERSIONS = 2;

function siteWith(root: PlanSite, parameter: string, value: number): PlanSite {
  return withModel(root, withSize(root.setting.model, parameter, value));
}

function instancesAt({ position }: PlanSite): number {
  return instancesIn(position.get(heaviestIn(position))!);
}

/** A span such as `n - 2` is that of a grid, and only a bare size is likely to be small. */
function bareSize({ terms: [term, other], constant }: Affine): string | undefined {
  return !other && constant === 0 && term?.coefficient === 1 && typeof term.atom === "string" ? term.atom : undefined;
}

/** The guessed sizes of the heaviest statement that may be small while the nest is still large. */
function doubtfulSizes(root: PlanSite): string[] {
  const { extents, root: boxes } = root.setting.model;
  const sizes = extents
    .get(heaviestIn(boxes))!
    .flatMap(({ isGuess, span, typical }) => (isGuess && span && typical > LENGTHS.at(-1)! && bareSize(span)) || []);
  return [...new Set(sizes)].filter((size) => instancesAt(siteWith(root, size, SHORT)) >= LEAST_INSTANCES.buffered);
}

function spansOfBufferedSums(tree: ScheduleTree, model: CostModel): LeastSpan[] {
  return stripBuffersIn(tree, model).flatMap(({ statement, within: [loop, other] }) => {
    const { span, isGuess, typical } = (other === undefined && model.extents.get(statement)![loop ?? -1]) || {};
    return span && isGuess && typical! >= BUFFERED_LENGTH ? [{ span, count: BUFFERED_LENGTH }] : [];
  });
}

/** The prices of the loops that a pass writes in vectors hold only where it does. */
function spansOfOwnVectors(tree: ScheduleTree, model: CostModel): LeastSpan[] {
  const id = heaviestIn(model.root);
  const { iterators } = model.root.get(id)!;
  const own = subtreesOf(tree).flatMap((node) =>
    node.kind === "band" && statementsOf(node).includes(id) ? node.members : [],
  );
  // Where the main work has lanes of its own, the plan gains without the loops that were distributed from it.
  const members = own.some(({ mark }) => mark?.kind === "vector") ? own : membersOf(tree);
  return members.flatMap(({ leastTrips, schedule }) => {
    const value = schedule.get(id);
    const span = value && model.extents.get(id)![iterators.findLastIndex((name) => mentions(value, name))]?.span;
    return leastTrips && span && !isConstant(span) ? [{ span, count: leastTrips }] : [];
  });
}

/** The lengths that the tree's loops need: a full strip each, or less where the tree keeps up with the source there. */
export function neededSpans(
  tree: ScheduleTree,
  root: PlanSite,
  sizes: readonly string[] = doubtfulSizes(root),
): LeastSpan[] {
  const serial = withoutThreads(tree);
  const shortest = subtreesOf(tree).some((node) => node.kind === "promote" && node.role === "pack") ? PACKED_LENGTH : 0;
  const spans = leastSpans(tree, root.setting.model).flatMap(({ span, count }) => {
    const size = bareSize(span);
    if (size === undefined || !sizes.includes(size)) return [{ span, count }];
    const keepsUp = (length: number): boolean => {
      const site = siteWith(root, size, length);
      return estimateCycles(site.setting.model, serial) <= TOLERATED_SHARE * sourceCycles(site);
    };
    const least = Math.floor(
      [SHORT, ...LENGTHS].find((short) => short >= shortest && short < count && keepsUp(short)) ?? count,
    );
    return least > 1 ? [{ span, count: least }] : [];
  });
  const { model } = root.setting;
  return [...spans, ...spansOfBufferedSums(tree, model), ...spansOfOwnVectors(tree, model)];
}

export function conditionOfSpans(spans: readonly LeastSpan[]): Constraint[] {
  return spans.map(({ span, count }) => atLeast(span, count));
}

function widest({ alone, shared }: Admission): Admitted | undefined {
  return shared ?? alone;
}

/** For sizes up to `longest`. Such sizes are rare, so the version is kept compact. */
function versionFor(parameter: string, longest: number, root: PlanSite): (Version & { gain: number }) | undefined {
  const { schedule } = root.setting.model.scop;
  const site = withOptions(siteWith(root, parameter, SHORT), { codeSize: "small" });
  const { recipe, cycles } = bestVariant("source", schedule, site);
  const source = sourceCycles(site);
  const gain = source / cycles;
  if (gain < REQUIRED_GAIN) return undefined;
  const plan = buildVariant(recipe, schedule, site);
  const { tree, notes, prices } = plan;
  if (spansOfBufferedSums(tree, root.setting.model).some(({ span }) => bareSize(span) === parameter)) return undefined;
  const model = { ...site.setting.model, prices };
  const needed = neededSpans(tree, withModel(site, model)).filter(({ span }) => bareSize(span) !== parameter);
  const share = serialCycles(tree, model) / source;
  const trial = { share, leastInstances: LEAST_INSTANCES.plain, short: { name: parameter, longest } };
  const admission = admissionOf(tree, withModel(site, model), trial);
  const admitted = widest(admission);
  if (!admitted) return undefined;
  const most = admitted.ranges.get(parameter)!.most ?? longest;
  const condition = [atMost(parameter, most), ...conditionOfSpans(needed)];
  return { parameter, most, gain, condition, admission, notes, tree: withThreadThresholds(tree, model) };
}

/** The versions for sizes at which `tree` leaves the work to the source, the one that gains most first. */
export function shortVersions(tree: ScheduleTree, admission: Admission, root: PlanSite): Version[] {
  const { model } = root.setting;
  if (model.root.get(heaviestIn(model.root))!.iterators.length < 3) return [];
  const sizes = doubtfulSizes(root);
  const spans = neededSpans(tree, root, sizes);
  return sizes
    .flatMap((size) => {
      const counts = spans.filter(({ span }) => bareSize(span) === size).map(({ count }) => count);
      const least = Math.max(...counts, widest(admission)?.ranges.get(size)?.least ?? 0);
      return (least > 1 && versionFor(size, least - 1, root)) || [];
    })
    .sort((a, b) => b.gain - a.gain)
    .slice(0, MAX_VERSIONS);
}
