/**
 * A region for several levels of x86-64, each version planned for its own vectors.
 *
 * Where our functions can ask for instructions, the processor chooses: `--dispatch` says between which levels. Loops
 * that are bound to their function's instructions are planned for those, and for each level that the build's flags may
 * add. Most nests gain nothing, so one level is planned first, and the others only if it gains.
 */
import { isDeepStrictEqual } from "node:util";
import { outputOf } from "../api/outputs.js";
import { compilationOf } from "../codegen/c/source-layout.js";
import type { LoopProgram } from "../ir/loop-ast.js";
import type { Region, SourceModel } from "../ir/region.js";
import type { Scop } from "../ir/scop.js";
import { widestVectorIn, wordsIn } from "../ir/uses.js";
import {
  atLevel,
  AVX2,
  AVX512,
  LEVEL_NAMES,
  levelNamedIn,
  levelOf,
  LEVELS,
  limitsLevel,
  SSE,
  type Level,
} from "../machine/levels.js";
import { costModelOf } from "../machine/model.js";
import { isConstant } from "../polyhedral/affine.js";
import { attempt } from "../polyhedral/budget.js";
import { budgetsOf } from "./budgets.js";
import type { RegionResult } from "./finish.js";
import { optimizeRegion } from "./region.js";
import type { Job } from "./request.js";

/** The result for one level, with the job that it was planned under. */
export interface Planned {
  readonly job: Job;
  readonly result: RegionResult;
}

export interface VersionedResult extends RegionResult {
  /** Set where it was not planned for the job's target alone. The first is the one that the rest describes. */
  readonly byLevel?: readonly Planned[];
}

interface Choice {
  /** The widest first. */
  readonly levels: readonly Level[];
  /** The one to plan first. */
  readonly lead: Level;
  /** The compiler chooses, by the instructions that the function has. */
  readonly isBound?: true;
  /** The target's level alone would keep up with the original loops. */
  readonly isOptional?: true;
  /** The level of the original loops, where it may be lower than a version's. */
  readonly sourceLevel?: Level;
}

/** Fewer instances don't repay a call and the choice. */
const LEAST_INSTANCES = 4096;

function isAlwaysSmall(scop: Scop, job: Job): boolean {
  const extents = attempt(budgetsOf(job).analysis, () => [
    ...costModelOf(scop, job.target, job.options.size).extents.values(),
  ]);
  if (!extents?.flat().every(({ span }) => span && isConstant(span))) return false;
  const counts = extents.map((loops) => loops.reduce((product, { typical }) => product * typical, 1));
  return counts.reduce((a, b) => a + b, 0) < LEAST_INSTANCES;
}

function between(lowest: number, highest: number): Level[] {
  return LEVELS.filter((level) => lowest <= level && level <= highest);
}

function choiceFor(region: Region, own: Level, model: SourceModel, job: Job): Choice {
  const { dispatch, force } = job.options;
  const { mayMoveCode, isCloned, sharesTarget } = compilationOf(region, job.text, model);
  const named = levelNamedIn(region.targets ?? "");
  const widest = (levels: Level[]): Choice => ({ levels, lead: levels[0]! });
  const mayBeNarrower = dispatch !== "none" && !force;
  if (!mayMoveCode || sharesTarget) {
    const highest = named && limitsLevel(region.targets!) ? named : Math.max(own, named ?? own);
    const lowest = mayBeNarrower ? (named ?? Math.min(own, AVX2)) : highest;
    return { ...widest(between(lowest, highest)), isBound: true };
  }
  if (force) return widest([own]);
  const asked = { none: own, auto: own, avx2: AVX2, avx512: AVX512 }[dispatch];
  if (isCloned) {
    const highest = Math.max(own, named ?? own, asked);
    const levels = between(mayBeNarrower ? Math.min(highest, AVX2) : highest, highest);
    return { ...widest(levels), sourceLevel: Math.max(own, named ?? own) as Level };
  }
  if (asked <= own || isAlwaysSmall(region.scop!, job))
    return widest(between(mayBeNarrower ? Math.min(own, AVX2) : own, own));
  return { levels: between(own, asked), lead: Math.max(own, AVX2) as Level, sourceLevel: own, isOptional: true };
}

/** One call serves all versions, so they must take the same from the user's function and leave the same there. */
function canShareCall({ scop: a }: LoopProgram, { scop: b }: LoopProgram): boolean {
  const outsideOf = ({ arrays, exits, parameters }: Scop): unknown[] => [
    arrays.filter(({ layout }) => layout.kind !== "temporary"),
    exits,
    parameters.filter(({ value }) => wordsIn([value]).length > 0),
  ];
  return isDeepStrictEqual(outsideOf(a), outsideOf(b));
}

/** Loops that have no wide vectors of ours leave the width to the compiler, and need none unless that is their gain. */
function registersOf({ job, result }: Planned, own: Level): Level {
  const level = job.target.vectorBytes as Level;
  const widest = level > own ? level : widestVectorIn(result.program!.body);
  return LEVELS.find((one) => one <= Math.min(level, widest)) ?? SSE;
}

/** Where wider vectors than the source's don't help on one thread, they are not worth a version. */
function gainsByThreadsAlone({ scop, body, needsThreads, sizesFor }: LoopProgram): boolean {
  return needsThreads === true && !sizesFor && !scop.threaded && widestVectorIn(body) < SSE;
}

function merged(all: readonly Planned[], own: Level, { isBound }: Choice): VersionedResult {
  const levels = all.map((planned) => registersOf(planned, own));
  const [main, ...others] = all.map(({ result }, at) => ({ ...result.program!, vectorBytes: levels[at]! }));
  const { result } = all[0]!;
  const holder = isBound ? "the function is compiled for" : "the processor has";
  const headOf = (level: Level): string =>
    level > levels[0]! ? `where ${holder} ${LEVEL_NAMES[level]}` : `with ${LEVEL_NAMES[level]} and no more`;
  const notes = all.slice(1).map(({ result: { transformations = [] } }, at) => {
    const differing = transformations.filter(
      (note) => !result.transformations!.includes(note) && !note.startsWith("where "),
    );
    return `${headOf(levels[at + 1]!)}, another version runs (${differing.join(", ") || "the same steps"})`;
  });
  const lead = levels[0]! > SSE ? [`the loops are planned for ${LEVEL_NAMES[levels[0]!]}`] : [];
  const lowest = Math.min(...levels) as Level;
  return {
    ...result,
    program: { ...main!, versions: others, summary: [main!.summary, ...lead, ...notes].join("; ") },
    transformations: [...result.transformations!, ...lead, ...notes],
    guards: [...result.guards!, ...(lowest > SSE ? [`${holder} ${LEVEL_NAMES[lowest]}`] : [])],
    byLevel: all,
  };
}

/** `optimizeNest` plans for the job's own target, and knows what was measured there. */
export async function optimizeVersions(
  region: Region,
  model: SourceModel,
  job: Job,
  optimizeNest: (scop: Scop, job: Job) => Promise<RegionResult>,
): Promise<VersionedResult> {
  const scop = region.scop!;
  const own = outputOf(job.options).isPlainC && !job.target.lacksPosixThreads ? levelOf(job.target) : undefined;
  if (!own) return optimizeNest(scop, job);
  const choice = choiceFor(region, own, model, job);
  const plans = new Map<Level, Planned>();
  const plan = async (level: Level): Promise<Planned> => {
    const isFallback = level < choice.lead && !choice.isBound && !(level === own && job.tuning);
    const at = { ...job, target: atLevel(job.target, level), sourceVectorBytes: choice.sourceLevel, isFallback };
    if (!plans.has(level))
      plans.set(level, { job: at, result: await (level === own ? optimizeNest : optimizeRegion)(scop, at) });
    return plans.get(level)!;
  };
  // A measurement outranks what the cost model expects of wider vectors.
  const isTuned = job.tuning !== undefined && choice.levels.includes(own) && (await plan(own)).result.tuned;
  const lead = await plan(isTuned ? own : choice.lead);
  const remarks = (plans.get(own)?.result.remarks ?? []).filter(({ code }) => code === "stale-tuning");
  const isOwn = lead === plans.get(own);
  const noted = (result: VersionedResult): VersionedResult =>
    isOwn ? result : { ...result, remarks: [...result.remarks, ...remarks] };
  if (!lead.result.program) return noted(lead.result);
  if (choice.isOptional && gainsByThreadsAlone(lead.result.program)) return optimizeNest(scop, job);

  const all = [lead];
  const fits = ({ result }: Planned): boolean => !!result.program && canShareCall(lead.result.program!, result.program);
  for (const level of choice.levels.filter((one) => one < lead.job.target.vectorBytes)) {
    if (registersOf(all.at(-1)!, own) <= level) continue;
    if (!fits(await plan(level))) break;
    all.push(await plan(level));
  }
  for (const level of choice.levels.filter((one) => !isTuned && one > lead.job.target.vectorBytes))
    if (fits(await plan(level))) all.push(await plan(level));
  const isPlain = isOwn && choice.levels.length === 1 && !choice.isBound;
  return isPlain ? lead.result : noted(merged(all, own, choice));
}
