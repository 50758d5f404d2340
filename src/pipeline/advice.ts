/**
 * Tries the ways out that the remarks of a nest suggest. A trial applies their edits and options, reads the function
 * again and plans the nest. Where that meets another obstacle with a remedy, it joins the trial. What gains becomes a
 * suggestion with its estimate, and what does not is withdrawn.
 */
import type { TriedSuggestion } from "../api/report.js";
import type { Estimate } from "../api/report/gains.js";
import { toByteText } from "../bytes.js";
import { sourceFile, spanIn } from "../frontend/model/source-file.js";
import { edited, inTextOrder, offsetAfter, offsetBefore, type Edit } from "../ir/edits.js";
import type { SourceModel } from "../ir/region.js";
import type { Remark } from "../ir/remark.js";
import { encloses, InputError, type Span } from "../ir/source.js";
import { jobFor, readSource } from "./model.js";
import type { Job } from "./request.js";
import type { Outcome } from "./stages.js";

/** A smaller factor is within the error of the cost model. */
const TELLING_GAIN = 1.2;
const MOST_ROUNDS = 4;
const BUDGET_FACTOR = 4;

type Planner = (model: SourceModel, job: Job) => Promise<readonly Outcome[]>;

/** A suggestion that can be tried. */
type Way = Required<Pick<Remark, "suggestion" | "remedy">>;

interface Case {
  readonly nest: Outcome;
  readonly model: SourceModel;
  /** Its options have the sizes that are known of the nest. */
  readonly job: Job;
  readonly plan: Planner;
}

function isWay(remark: Remark): remark is Remark & Way {
  return remark.suggestion !== undefined && remark.remedy !== undefined;
}

function optionsOf(ways: readonly Way[]): TriedSuggestion["options"] {
  return Object.assign({}, ...ways.map(({ remedy }) => remedy.options)) as TriedSuggestion["options"];
}

function editsOf(ways: readonly Way[]): Edit[] | undefined {
  return inTextOrder(ways.flatMap(({ remedy }) => remedy.edits ?? []));
}

/** What becomes of the nest, with the places and edits of its remarks in the text as it is. */
async function trial({ nest, model, job, plan }: Case, ways: readonly Way[]): Promise<Outcome | undefined> {
  const edits = editsOf(ways);
  if (!edits || edits.some(({ file }) => file !== job.path)) return undefined;
  const { compilerFlags = [], ...options } = optionsOf(ways);
  const flags = [...job.options.compilerFlags, ...compilerFlags];
  const changed = {
    ...job,
    text: edited(job.text, edits),
    options: { ...job.options, ...options, compilerFlags: flags },
  };
  const isSame = edits.length === 0 && compilerFlags.length === 0;
  const read = isSame
    ? model
    : await readSource(changed, nest.function).catch((error: unknown) => {
        if (!(error instanceof InputError)) throw error;
      });
  const start = offsetAfter(nest.span.start, edits);
  const last = offsetAfter(nest.span.end - 1, edits);
  const holdsNest = ({ span, scop }: Pick<Outcome, "span" | "scop">): boolean =>
    span.file === job.path && (scop ? span.start <= start && last < span.end : span.start === start);
  const region = read?.regions.find(holdsNest);
  if (!read || !region) return undefined;
  const [outcome] = await plan(
    { ...read, pipelines: undefined, regions: [{ ...region, parts: undefined }] },
    jobFor(read, changed),
  );
  const file = sourceFile(job.path, job.text);
  const back = <Some extends Pick<Span, "file" | "start" | "end">>(place: Some): Some =>
    place.file === job.path
      ? { ...place, ...spanIn(file, offsetBefore(place.start, edits), offsetBefore(place.end, edits)) }
      : place;
  const remarks = outcome!.remarks.map(({ span, related, remedy, ...remark }) => ({
    ...remark,
    span: back(span),
    related: related?.map(back),
    remedy: remedy && { ...remedy, edits: remedy.edits?.map(back) },
  }));
  return { ...outcome!, remarks };
}

/** The ways out that are options, each to be tried by itself. */
function optionalWays({ remarks, scop, parallel }: Outcome, { options, target }: Job): Way[] {
  const isDeep = scop?.statements.some(({ iterators }) => iterators.length > 1);
  const lacksThreads =
    options.runtime === "none" && options.compilerFlags.includes("-fno-openmp") && target.heap !== false;
  const workBudget = BUDGET_FACTOR * options.workBudget;
  return [
    ...remarks.filter(isWay).slice(0, 1),
    ...(isDeep && lacksThreads && !parallel
      ? [
          {
            suggestion: "allow threads, by compiling with -fopenmp",
            remedy: { options: { runtime: "auto", compilerFlags: ["-fopenmp"] } },
          } as const,
        ]
      : []),
    ...(remarks.some(({ code }) => code === "too-complex")
      ? [{ suggestion: `allow more work with --work-budget ${workBudget}`, remedy: { options: { workBudget } } }]
      : []),
  ];
}

/** The remarks with those that trials have brought to light, and the nest without them all, where that is modelled. */
async function pastObstacles(given: Case): Promise<{ obstacles: Remark[]; result?: Outcome }> {
  const obstacles = [...given.nest.remarks];
  for (let round = 0; round < MOST_ROUNDS && obstacles.filter(isWay).length === obstacles.length; round++) {
    const result = await trial(given, obstacles.filter(isWay));
    if (result?.status !== "rejected") return { obstacles, result };
    const isKnown = ({ span, message }: Remark): boolean =>
      obstacles.some((known) => known.span.start === span.start && known.message === message);
    const further = result.remarks.filter((remark) => !isKnown(remark) && remark.code !== "empty-nest");
    if (further.length === 0) return { obstacles, result };
    obstacles.push(...further);
  }
  return { obstacles };
}

function speedupOf(outcome: Outcome | undefined): number {
  return (outcome?.status === "optimized" && outcome.estimate?.speedup) || 1;
}

/** `present` is the speed-up that the nest has as it is. */
async function advised(given: Case, present: number): Promise<Outcome> {
  const { nest, job } = given;
  const isRejected = nest.status === "rejected";
  const { obstacles, result } = isRejected ? await pastObstacles(given) : { obstacles: [], result: nest };
  const remarks = isRejected ? obstacles : nest.remarks;
  if (!result) return { ...nest, remarks, suggestions: [] };
  const needed = obstacles.filter(isWay);
  const tried = new Set(needed.map(({ suggestion }) => suggestion));
  const suggestions: TriedSuggestion[] = [];
  const file = sourceFile(job.path, job.text);
  const offer = (ways: readonly Way[], estimate: Estimate): void => {
    const texts = [...new Set(ways.map(({ suggestion }) => suggestion))];
    suggestions.push({
      message: texts.join("; and "),
      reasons: remarks.flatMap(({ suggestion = "" }, at) => (texts.includes(suggestion) ? at : [])),
      edits: editsOf(ways)!.map(({ start, end, text }) => ({ span: spanIn(file, start, end), text })),
      options: optionsOf(ways),
      estimate,
    });
  };
  if (isRejected && speedupOf(result) >= TELLING_GAIN * present) offer(needed, result.estimate!);
  for (const way of result.status === "rejected" ? [] : optionalWays(result, job)) {
    const better = await trial(given, [...needed, way]);
    if (better) tried.add(way.suggestion);
    if (speedupOf(better) >= TELLING_GAIN * Math.max(present, speedupOf(result)))
      offer([...needed, way], better!.estimate!);
  }
  const judged = ({ suggestion, ...remark }: Remark, at: number): Remark =>
    suggestion !== undefined && tried.has(suggestion) && !suggestions.some(({ reasons }) => reasons.includes(at))
      ? { ...remark, notes: [...(remark.notes ?? []), `tried, with no gain to expect: ${suggestion}`] }
      : { ...remark, suggestion };
  return { ...nest, remarks: remarks.map(judged), suggestions };
}

/** A trial follows neither a tuning nor a profile, which know only the nest as it is. It keeps the recorded sizes. */
function jobOfTrials({ function: owner, estimate }: Outcome, job: Job): Job {
  const known = Object.entries(estimate?.sizes ?? {}).filter(([name]) => !estimate!.guessed.includes(name));
  const recorded = (estimate ? [] : (job.profile ?? []))
    .filter((entry) => toByteText(entry.function) === owner)
    .sort((a, b) => (a.share ?? 0) - (b.share ?? 0))
    .flatMap(({ sizes = [] }) => Object.entries(sizes[0]?.values ?? {}))
    .map(([name, value]) => [toByteText(name), value] as const);
  const sizes = Object.fromEntries([...recorded, ...known].filter(([, value]) => value >= 0));
  const size = Object.assign(Object.create(null) as Record<string, number>, sizes, job.options.size);
  return { ...job, options: { ...job.options, size }, tuning: undefined, profile: undefined, crew: undefined };
}

function isCold({ function: owner, remarks }: Outcome, { profile = [] }: Job): boolean {
  const entries = profile.filter((entry) => toByteText(entry.function) === owner);
  const isIdle = entries.length > 0 && entries.every(({ use, share }) => use !== "hot" && !share);
  return isIdle || remarks.some(({ code }) => code === "cold");
}

/** Of a rejected nest, that of the best nest in it. Its threads don't count, since its guessed sizes are far too large. */
function presentSpeedupOf(nest: Outcome, outcomes: readonly Outcome[]): number {
  if (nest.status !== "rejected") return speedupOf(nest);
  const inner = outcomes.filter(({ span, status }) => status === "optimized" && encloses(nest.span, span));
  return Math.max(1, ...inner.map((one) => one.estimate?.speedupOnOneThread ?? speedupOf(one)));
}

/** What frees a nest frees the loops inside it. */
function sharingAdvice(inner: Outcome, { suggestions = [] }: Outcome): Outcome {
  const reasons = inner.remarks.map((_, at) => at);
  return { ...inner, suggestions: suggestions.map((one) => ({ ...one, reasons })) };
}

/** Outer nests come first. */
export async function withAdvice(
  outcomes: readonly Outcome[],
  model: SourceModel,
  job: Job,
  plan: Planner,
): Promise<Outcome[]> {
  const all: Outcome[] = [];
  for (const nest of outcomes) {
    const isRejected = nest.status === "rejected";
    const freeing = all.find(
      ({ status, span, suggestions }) => status === "rejected" && suggestions?.length && encloses(span, nest.span),
    );
    if (isRejected && freeing) all.push(sharingAdvice(nest, freeing));
    else if (isCold(nest, job) || nest.span.file !== job.path) all.push(nest);
    else all.push(await advised({ nest, model, job: jobOfTrials(nest, job), plan }, presentSpeedupOf(nest, outcomes)));
  }
  return all;
}
