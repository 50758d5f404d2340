/**
 * Applies a profile. An entry belongs to the nest with its text: first in its function, and then anywhere in the source,
 * so lines may move and functions may be renamed. Twins pair up in their order.
 */
import type { RecordedNest, RecordedSizes } from "../api/profile.js";
import { outputOf } from "../api/outputs.js";
import { toByteText, toText } from "../bytes.js";
import type { ConstantSizes } from "../codegen/back-end.js";
import { groupBy } from "../ir/groups.js";
import type { Region, SourceModel } from "../ir/region.js";
import type { Remark } from "../ir/remark.js";
import { labelOf } from "../ir/parameter-label.js";
import { isDirected, type Parameter, type Scop } from "../ir/scop.js";
import { textDigestOf } from "../ir/text-digest.js";
import { sizesWorthFixing } from "../plan/constant-sizes.js";
import { attempt } from "../polyhedral/budget.js";
import { budgetsOf } from "./budgets.js";
import type { RegionResult } from "./finish.js";
import { isClearlyBeaten } from "./replanning.js";
import type { Job } from "./request.js";

/** Up to this length, a loop may need another plan than a long one. */
const SHORT = 31;
const MOST_VERSIONS = 3;

export function nestDigestOf({ span }: Pick<Region, "span">, { path, text }: Job): string {
  return textDigestOf(span.file === path ? text.slice(span.start, span.end) : "");
}

/** Empty without a profile. */
export function entriesOf(regions: readonly Region[], job: Job): Map<Region, RecordedNest> {
  const left = new Set(job.profile);
  const found = new Map<Region, RecordedNest>();
  const digests = new Map(left.size === 0 ? [] : regions.map((region) => [region, nestDigestOf(region, job)]));
  for (const byFunction of [true, false]) {
    const keyOf = (owner: string, digest: string): string => (byFunction ? `${owner} ${digest}` : digest);
    const candidates = groupBy(left, (entry) => keyOf(toByteText(entry.function), entry.digest));
    for (const [region, digest] of digests) {
      const entry = found.has(region) ? undefined : candidates.get(keyOf(region.function, digest))?.shift();
      if (entry && left.delete(entry)) found.set(region, entry);
    }
  }
  return found;
}

/** By the names of the parameters. */
function sizesIn(entry: RecordedNest | undefined, { parameters }: Scop): RecordedSizes[] {
  const names = new Map(parameters.map((parameter) => [toText(labelOf(parameter)), parameter.name]));
  return (entry?.use === "hot" ? (entry.sizes ?? []) : []).map(({ values, recurring }) => ({
    values: Object.fromEntries(
      Object.entries(values).flatMap(([label, value]) => (names.has(label) ? [[names.get(label)!, value]] : [])),
    ),
    recurring: recurring.flatMap((label) => names.get(label) ?? []),
  }));
}

/** Those that took most time. No option for a size can be negative. */
export function heaviestSizesOf(entry: RecordedNest | undefined, scop: Scop): Record<string, number> {
  return Object.fromEntries(Object.entries(sizesIn(entry, scop)[0]?.values ?? {}).filter(([, value]) => value >= 0));
}

/**
 * The sizes to plan for. One that is short in some calls and much longer in others stays unknown, so that the
 * planner provides for both.
 */
function usualSizesOf(entry: RecordedNest | undefined, scop: Scop): Record<string, number> {
  const all = sizesIn(entry, scop);
  const isSettled = ([name, usual]: [string, number]): boolean => {
    const seen = all.map(({ values }) => values[name] ?? usual);
    return Math.min(...seen) > SHORT || Math.max(...seen) <= 2 * Math.max(1, Math.min(...seen));
  };
  return Object.fromEntries(Object.entries(heaviestSizesOf(entry, scop)).filter(isSettled));
}

/** The job for one nest. Sizes in the options win over the recorded ones. */
export function withSizesOf(entry: RecordedNest | undefined, scop: Scop, job: Job): Job {
  const usual = usualSizesOf(entry, scop);
  if (Object.keys(usual).length === 0) return job;
  const given = job.options.size;
  const size = Object.assign(Object.create(null) as Record<string, number>, usual, given);
  for (const one of scop.parameters) if (labelOf(one) in given) size[one.name] = given[labelOf(one)]!;
  return { ...job, options: { ...job.options, size }, recorded: { hasConstantVersions: false } };
}

/** Directives that would mean something else in a second copy. */
const UNCOPYABLE = /^[ \t]*#(?![ \t]*(?:if|el|endif|pragma))/m;

/** Short sizes that recur, where the compiler does not know them yet. It cannot carry them into a team's function. */
function constantSizesOf(entry: RecordedNest | undefined, scop: Scop, model: SourceModel, job: Job): ConstantSizes[] {
  const text = job.text.slice(scop.span.start, scop.span.end);
  if (
    UNCOPYABLE.test(text) ||
    !outputOf(job.options).isPlainC ||
    job.target.smallCode ||
    scop.threaded ||
    isDirected(scop)
  )
    return [];
  const versions = sizesIn(entry, scop).map(({ values, recurring }) => {
    const isOpen = ({ name, value, typical }: Parameter): boolean => {
      const source = value.kind === "convert" ? value.operand : value;
      if (source.kind !== "captured" || !recurring.includes(name) || values[name] === undefined) return false;
      return typical !== values[name] || !model.mayBeMacro(source.text);
    };
    const open = new Map(scop.parameters.filter(isOpen).map(({ name }) => [name, values[name]!]));
    return attempt(budgetsOf(job).analysis, () => sizesWorthFixing(scop, open)) ?? new Map<string, number>();
  });
  const distinct = new Map(versions.filter(({ size }) => size > 0).map((sizes) => [JSON.stringify([...sizes]), sizes]));
  // One that fixes more sizes would never be reached after one that fixes some of them.
  return [...distinct.values()].slice(0, MOST_VERSIONS).sort((a, b) => b.size - a.size);
}

function versionNote(sizes: ConstantSizes, { parameters }: Scop): string {
  const facts = parameters.flatMap((one) => (sizes.has(one.name) ? `${labelOf(one)} is ${sizes.get(one.name)}` : []));
  return `where ${facts.join(" and ")}, the source runs in a version with ${facts.length > 1 ? "those constants" : "that constant"}`;
}

export interface RecordedResult extends RegionResult {
  readonly constantVersions?: readonly ConstantSizes[];
  /** Set where the nest would be otherwise without the profile. */
  readonly followsProfile?: true;
}

type Optimizer = (scop: Scop, job: Job) => Promise<RegionResult>;

/** The plan for the recorded sizes, or else the one that the nest gets without them. */
async function planFor(
  { plain }: RecordedNest,
  scop: Scop,
  sized: Job,
  job: Job,
  optimizeNest: Optimizer,
): Promise<RecordedResult> {
  const proven = plain === "ran" ? await optimizeNest(scop, job) : undefined;
  if (proven?.recipe && (proven.tuned || !(await isClearlyBeaten(proven.recipe, scop, sized)))) return proven;
  const planned = await optimizeNest(scop, sized);
  if (planned.program) return { ...planned, followsProfile: true };
  return proven ?? (plain === "idle" ? optimizeNest(scop, job) : planned);
}

export async function optimizeRecorded(
  entry: RecordedNest | undefined,
  scop: Scop,
  { model, job }: { readonly model: SourceModel; readonly job: Job },
  optimizeNest: Optimizer,
): Promise<RecordedResult> {
  const constantVersions = entry ? constantSizesOf(entry, scop, model, job) : [];
  const sized = withSizesOf(entry, scop, job);
  const recorded = { hasConstantVersions: constantVersions.length > 0 };
  const result = await (sized === job
    ? optimizeNest(scop, job)
    : planFor(entry!, scop, { ...sized, recorded }, job, optimizeNest));
  if (constantVersions.length === 0) return result;
  const notes = constantVersions.map((sizes) => (result.program ? "otherwise, " : "") + versionNote(sizes, scop));
  return {
    ...result,
    status: "optimized",
    constantVersions,
    followsProfile: true,
    estimate: result.program && result.estimate,
    transformations: [...(result.transformations ?? []), ...notes],
    remarks: result.remarks.filter(({ code }) => code !== "no-gain"),
  };
}

export function leftCold({ span }: Scop): RegionResult {
  return { status: "unchanged", remarks: [{ code: "cold", message: "the profile shows hardly any time in it", span }] };
}

export function staleRemark({ span }: Region): Remark {
  return {
    code: "stale-profile",
    message: "the profile is ignored for this nest, which is new or has changed since",
    span,
    suggestion: "record the profile again",
  };
}
