/** Jobs whose input or output is JSCoP, OpenScop or isl notation. docs/formats.md says what becomes of what. */
import { printSkeleton } from "./skeleton.js";
import { followsOpenmpFlag } from "../ir/threading.js";
import { timesIn, withTimes } from "../frontend/formats/isl/model.js";
import { printIslTree } from "../frontend/formats/isl/print-tree.js";
import { Unsupported, type Relations } from "../frontend/formats/isl/relations.js";
import { underAssumption } from "../frontend/formats/jscop/rows.js";
import { rewriteJscop, writeJscop } from "../frontend/formats/jscop/write.js";
import { describeAsRelations } from "../frontend/formats/json/relations.js";
import type { Coordinates } from "../frontend/formats/openscop/read.js";
import { markedLoops } from "../frontend/formats/openscop/loops.js";
import { rewriteOpenScop, writeOpenScop, type OpenScopOutput } from "../frontend/formats/openscop/write.js";
import type { ScheduleTree } from "../ir/schedule-tree.js";
import type { Scop } from "../ir/scop.js";
import { InputError, type Span } from "../ir/source.js";
import { TooComplex, withBudget } from "../polyhedral/budget.js";
import { printConstraints } from "../polyhedral/notation.js";
import { setOf } from "../polyhedral/set.js";
import type { Job } from "../api/request.js";
import { budgetsOf } from "./budgets.js";
import type { ScopResult } from "./emit.js";
import { readExchange, type Entry, type Modelled } from "./exchange-input.js";
import { keptInOrder, reorder } from "./exchange-schedule.js";
import type { RegionResult } from "./finish.js";
import { checkScheduleTargets } from "./given-schedules.js";
import { optimizeScops, type Answer, type Outcome } from "./stages.js";

interface Finished extends Entry {
  readonly reading: Modelled;
  readonly result: RegionResult;
  readonly tree: ScheduleTree;
}

/** A header that `--loop-schedule` understands. isl reads no `---`, so the first tree has none. */
function joinTrees(trees: readonly { readonly scop: Scop; readonly text: string }[]): string {
  const header = ({ name, span }: Scop): string => `# region ${name.replace(/[^!-~]/g, "_")}:${span.line}\n`;
  return trees.map(({ scop, text }) => header(scop) + text).join("---\n");
}

function coordinatesIn({ text, path }: Job, span: Span): Coordinates | undefined {
  if (span.file !== path) return undefined;
  const lines = text.slice(span.start, span.end).split(/\r\n?|\n/);
  const column = lines.at(-1)!.length + (lines.length === 1 ? span.column - 1 : 0);
  return { file: path, start: [span.line, span.column - 1], end: [span.line + lines.length - 1, column] };
}

/** For Scops with bodies: their model as JSCoP or OpenScop, or the schedule trees of their optimized code. */
export function writeExchange(job: Job, results: readonly ScopResult[]): Promise<string> {
  const write = (): string => {
    if (job.options.emit === "isl") {
      const tree = ({ scop, result: { stages } }: ScopResult): string =>
        printIslTree(stages?.scop ?? scop, stages?.final ?? scop.schedule);
      return joinTrees(results.map((each) => ({ scop: each.scop, text: tree(each) })));
    }
    const described = describeAsRelations(results.map(({ scop }) => scop));
    if (job.options.emit === "jscop") return writeJscop(described.map(({ relations }) => relations));
    const placeOf = ({ span }: Relations): Coordinates | undefined =>
      job.language === "c" ? coordinatesIn(job, span) : undefined;
    return writeOpenScop(described.map((each) => ({ ...each, coordinates: placeOf(each.relations) })));
  };
  return Promise.resolve().then(write);
}

function reordered({ reading: { relations, model, assumption = [] }, result, tree }: Finished): Relations {
  if (result.status !== "optimized") return relations;
  return withTimes(relations, underAssumption(relations, timesIn(model, tree), assumption));
}

function openScopOutput(done: Finished): OpenScopOutput {
  return {
    relations: reordered(done),
    loops: markedLoops(done.reading.model, done.tree),
    coordinates: done.coordinates,
  };
}

function treeText({ reading: { model }, tree }: Finished): { scop: Scop; text: string } {
  const pieces = [...model.origins].filter(([, origin]) => origin.times.length > 1);
  return {
    scop: model.scop,
    text: printIslTree(model.scop, tree, new Map(pieces.map(([id, { name }]) => [id, name]))),
  };
}

function loopsText({ reading: { model }, result, tree, coordinates, openScop, span }: Finished, job: Job): string {
  if (openScop && !/^C(\+\+)?$/i.test(openScop.language.text))
    openScop.language.fail("only bodies in C can be given loops; use --emit openscop for a new scattering");
  const bodies = new Map([...model.origins].map(([id, { name, body, macro }]) => [id, body ?? macro ?? name]));
  const place = coordinates
    ? [`for lines ${coordinates.start[0]} to ${coordinates.end[0]} of ${coordinates.file}`]
    : [];
  const summary = [...place, ...(result.transformations?.length ? result.transformations : ["the given order"])].join(
    "; ",
  );
  try {
    return withBudget(budgetsOf(job).build, () =>
      printSkeleton({ scop: model.scop, tree, bodies, summary }, job.options),
    );
  } catch (error) {
    throw error instanceof TooComplex ? new InputError(`too complex: ${error.message}`, span) : error;
  }
}

function write(finished: readonly Finished[], entries: readonly Entry[], job: Job): string {
  const { text, language, options } = job;
  const changed = finished.filter(({ result }) => result.status === "optimized");
  switch (options.emit) {
    case "jscop":
      if (language !== "jscop") return writeJscop(finished.map(reordered));
      return rewriteJscop(
        text,
        entries.map(({ jscop }) => jscop!),
        new Map(changed.map((done) => [done.jscop!, reordered(done)])),
      );
    case "openscop":
      if (language !== "openscop") return writeOpenScop(finished.map(openScopOutput));
      return rewriteOpenScop(text, new Map(changed.map((done) => [done.openScop!, openScopOutput(done)])));
    case "isl":
      return joinTrees(finished.map(treeText));
    default:
      return finished.map((done) => loopsText(done, job)).join("\n");
  }
}

/** Without typed bodies there is no code but loops in C, and none at all for JSCoP. */
function checkEmit({ language, path, options: { emit, runtime } }: Job): void {
  const refuse = (message: string): never => {
    throw new InputError(message, { file: path, line: 1, column: 1 });
  };
  if (emit === "jscop" || emit === "openscop" || emit === "isl") return;
  if (language === "jscop")
    refuse(
      "JSCoP has no statement bodies, so no code can be made from it; use --emit jscop for a schedule that Polly imports",
    );
  const cause = language === "isl" ? "isl notation has no statement bodies" : "this OpenScop file declares no types";
  if (emit !== "c") refuse(`${cause}, which --emit ${emit} needs; use --emit c for loops`);
  if (!followsOpenmpFlag(runtime) && runtime !== "none")
    refuse(`${cause}, which --runtime ${runtime} needs; use --runtime openmp or none`);
}

async function finish(reading: Modelled, job: Job): Promise<RegionResult> {
  const { model, isFixed, assumption = [] } = reading;
  if (isFixed) return keptInOrder(model.scop, "unknown-effects", "the input has neither accesses nor dependences");
  const result = await reorder(model.scop, job);
  if (result.status !== "optimized" || assumption.length === 0) return result;
  return { ...result, guards: [`subscripts stay in their rows: ${printConstraints(setOf(assumption))}`] };
}

export async function optimizeExchange(job: Job): Promise<Answer> {
  const input = await job.clock.timeAsync("reading", () => readExchange(job));
  if ("typed" in input) return optimizeScops(input.typed, job);
  checkEmit(job);
  const modelled = input.entries.flatMap(({ reading }) => (reading instanceof Unsupported ? [] : [reading.model.scop]));
  checkScheduleTargets(modelled, job);
  const finished: Finished[] = [];
  const outcomes: Outcome[] = [];
  for (const entry of input.entries) {
    const { name, span, reading } = entry;
    if (reading instanceof Unsupported) {
      // Only the file's own format can pass a SCoP through.
      if (job.options.emit !== job.language || job.language === "isl") throw reading;
      const remark = { code: "unsupported-scop" as const, message: reading.message, span: reading.span };
      outcomes.push({ function: name, span, status: "rejected", remarks: [remark] });
      continue;
    }
    const result = await finish(reading, job);
    finished.push({ ...entry, reading, result, tree: result.stages!.final });
    outcomes.push({ ...result, function: name, span, scop: reading.model.scop });
  }
  return {
    code: job.clock.time("printing", () => write(finished, input.entries, job)),
    outcomes,
    entries: input.entries,
  };
}
