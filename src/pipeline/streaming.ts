/** The base in which the stages of a pipeline advance together. It has a Scop, and so a root, of its own. */
import { chainsOf } from "../analysis/chains.js";
import { outputOf } from "../api/outputs.js";
import { isDirected, type Iterator, type Scop, type ScopArray, type Statement } from "../ir/scop.js";
import { inliningPays } from "../machine/inlining.js";
import type { CostModel } from "../machine/model.js";
import { instancesIn } from "../machine/position.js";
import { formPipelines, type Pipelines } from "../normalize/pipeline/index.js";
import { withResult, withWindows, type Window } from "../normalize/pipeline/sizes.js";
import { clearAllocations, markDeadArrays } from "../normalize/pipeline/lifetimes.js";
import { prescribesSizes } from "../plan/options.js";
import { withWritten, type PlanSite } from "../plan/site.js";
import { isConstant } from "../polyhedral/affine.js";
import { attempt } from "../polyhedral/budget.js";
import { streamedSchedule } from "../schedule/stream.js";
import { listed } from "../transform/members.js";
import { budgetsOf } from "./budgets.js";
import { hasGivenSchedule } from "./given-schedules.js";
import { planOptionsOf } from "./plan-options.js";
import { analyze, normalized, plannerFreedom } from "./prepare.js";
import type { Job } from "./request.js";
import type { Bases } from "./search.js";

/** The window of a neighbouring filter may have so many cells. */
const OUTWEIGHING = 40;
const SHORTEST_ROW = 16;
/** The cells of a window whose size is a parameter: up to these it counts as one, and rings hold at least those. */
const WINDOW = { most: 40, least: 17 };

export interface Streaming {
  readonly root: PlanSite;
  readonly bases: Bases;
}

/** Who prescribes loops or sizes means those of the source. */
function allowsStreaming(job: Job): boolean {
  const allowed = planOptionsOf(job, false);
  const isFree = plannerFreedom(job) === "variables" && allowed.tiles && !prescribesSizes(allowed);
  return isFree && job.options.streaming && job.target.heap !== false && !job.target.smallCode;
}

/** Whether regions that take in calls and allocations are worth a look. */
export function allowsPipelines(job: Job): boolean {
  return allowsStreaming(job) && outputOf(job.options).isPlainC === true && !job.options.loopSchedule;
}

/** A quick test. Where it fails, `prepareStreaming` would give nothing. */
export function mayStream(scop: Scop, job: Job): boolean {
  const isOwn = !scop.threaded && !scop.readsFlags && !scop.needsOwnThread && !isDirected(scop);
  return isOwn && chainsOf(scop).length > 0 && allowsStreaming(job) && !hasGivenSchedule(scop, job);
}

/** To the source, an allocation is memory like any other. */
export function withAllocationsInMemory(scop: Scop): Scop {
  const inMemory = (array: ScopArray): ScopArray =>
    array.isAllocated
      ? { ...array, layout: { kind: "nested", base: array.name, suffixes: array.extents.map(() => "") }, liveOut: true }
      : array;
  return { ...scop, arrays: scop.arrays.map(inMemory) };
}

/** A whole image in our buffers would break the bound on their size. The source's own allocation serves better. */
function keepsWholeAllocation({ scop, groups }: Pipelines): boolean {
  const most = Math.max(...scop.arrays.map(({ extents }) => Math.min(2, extents.length)));
  return scop.arrays.some(({ name, isAllocated, extents }) => {
    const users = scop.statements.filter(({ accesses }) => accesses.some(({ array }) => array === name));
    return (
      isAllocated &&
      extents.length >= most &&
      !groups.some(({ statements }) => users.every(({ id }) => statements.includes(id)))
    );
  });
}

/** A nest that takes most of the time and has no part in the pipeline is better off as a region of its own. */
function isOutweighed({ scop, groups }: Pipelines, before: Scop, { position }: PlanSite): boolean {
  const hasPart = (statement: Statement): boolean =>
    !before.statements.includes(statement) || groups.some(({ statements }) => statements.includes(statement.id));
  const weightOf = (some: readonly Statement[]): number =>
    Math.max(...some.map(({ id }) => instancesIn(position.get(id)!)));
  return weightOf(scop.statements) > OUTWEIGHING * weightOf(scop.statements.filter(hasPart));
}

/** Where a window is larger than its bound, the source runs. That costs nothing only if its stages have loops of their own. */
function windowsOf({ isPipeline, span, statements }: Scop, { extents }: CostModel): Window[] {
  const isCalled = ({ span: own }: Iterator): boolean =>
    own.file !== span.file || own.start < span.start || own.start >= span.end;
  if (!isPipeline || !statements.every(({ iterators }) => iterators.every(isCalled))) return [];
  return [...extents.values()].flatMap((loops) =>
    loops.slice(1).flatMap(({ typical, isGuess, span: whole, width: size = whole }) => {
      const most = Math.max(WINDOW.least, isGuess ? 0 : Math.ceil(typical));
      return size && !isConstant(size) && typical <= WINDOW.most ? [{ size, most }] : [];
    }),
  );
}

function notesOn({ groups, inlined, stored }: Pipelines): string[] {
  const said = (names: readonly string[], what: string): string[] =>
    names.length > 0 ? [`${listed([...new Set(names)])} ${new Set(names).size > 1 ? "are" : "is"} ${what}`] : [];
  return [
    ...said(inlined, "computed where read"),
    ...(groups.length > 0 ? ["the stages of a pipeline advance together"] : []),
    ...said(stored, "stored, but not loaded again"),
  ];
}

/** `written` is the root of the source. Undefined where no stage can be fused or inlined. */
export function prepareStreaming(source: Scop, written: PlanSite, job: Job): Streaming | undefined {
  const { model, options } = written.setting;
  const isLong = ({ id }: Statement, depth: number): boolean =>
    (model.extents.get(id)?.[depth]?.typical ?? 0) >= SHORTEST_ROW;
  const prepared = (): Streaming | undefined => {
    const plain = normalized(
      clearAllocations(markDeadArrays(withWindows(withResult(source), windowsOf(source, model)))),
      "variables",
      job,
    );
    const pipelines = formPipelines(plain, { pays: inliningPays(model), isLong, hasThreads: options.threads });
    if (pipelines.groups.length + pipelines.inlined.length === 0 || keepsWholeAllocation(pipelines)) return undefined;
    const root = withWritten(analyze(pipelines.scop, "nothing", job), written);
    const { scop, dependences } = root.setting;
    if (source.isPipeline && isOutweighed(pipelines, plain, root)) return undefined;
    const { tree, fusedLoops } = streamedSchedule(scop, pipelines.groups, dependences);
    return {
      root: { ...root, setting: { ...root.setting, fusedLoops, notes: notesOn(pipelines) } },
      bases: new Map([["streamed", tree]]),
    };
  };
  return attempt(2 * budgetsOf(job).analysis, prepared);
}
