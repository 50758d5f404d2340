/** The printers of the exchange formats. docs/formats.md says what becomes of what. */
import { printSkeleton } from "./skeleton.js";
import { timesIn, withTimes } from "../frontend/formats/isl/model.js";
import { printIslTree } from "../frontend/formats/isl/print-tree.js";
import type { Relations } from "../frontend/formats/isl/relations.js";
import { underAssumption } from "../frontend/formats/jscop/rows.js";
import { rewriteJscop, writeJscop } from "../frontend/formats/jscop/write.js";
import { writeScopJson } from "../frontend/formats/json/write.js";
import { describeAsRelations } from "../frontend/formats/json/relations.js";
import type { Coordinates } from "../frontend/formats/openscop/read.js";
import { markedLoops } from "../frontend/formats/openscop/loops.js";
import { rewriteOpenScop, writeOpenScop, type OpenScopOutput } from "../frontend/formats/openscop/write.js";
import type { ScheduleTree } from "../ir/schedule-tree.js";
import type { Scop } from "../ir/scop.js";
import { InputError, type Span } from "../ir/source.js";
import { TooComplex, withBudget } from "../polyhedral/budget.js";
import type { Job } from "./request.js";
import { budgetsOf } from "./budgets.js";
import type { Printer } from "./emit.js";
import type { Entry, Modelled } from "./exchange-input.js";
import type { RegionResult } from "./finish.js";

export interface Finished extends Entry {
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

function changed(finished: readonly Finished[]): Finished[] {
  return finished.filter(({ result }) => result.status === "optimized");
}

/** Bodies without types can still be given loops in C. */
export const LOOPS: Pick<Printer, "printOrders"> = {
  printOrders: (job, finished) => finished.map((done) => loopsText(done, job)).join("\n"),
};

export const JSON_SCOP: Printer = {
  print: (_, results) => ({ code: writeScopJson(results.map(({ scop }) => scop)) }),
};

export const JSCOP: Printer = {
  print: (_, results) => ({
    code: writeJscop(describeAsRelations(results.map(({ scop }) => scop)).map(({ relations }) => relations)),
  }),
  printOrders({ text, language }, finished, entries) {
    if (language !== "jscop") return writeJscop(finished.map(reordered));
    const all = entries.map(({ jscop }) => jscop!);
    return rewriteJscop(text, all, new Map(changed(finished).map((done) => [done.jscop!, reordered(done)])));
  },
};

export const OPENSCOP: Printer = {
  print(job, results) {
    const placed = describeAsRelations(results.map(({ scop }) => scop)).map((each) => ({
      ...each,
      coordinates: job.language === "c" ? coordinatesIn(job, each.relations.span) : undefined,
    }));
    return { code: writeOpenScop(placed) };
  },
  printOrders({ text, language }, finished) {
    if (language !== "openscop") return writeOpenScop(finished.map(openScopOutput));
    return rewriteOpenScop(text, new Map(changed(finished).map((done) => [done.openScop!, openScopOutput(done)])));
  },
};

export const ISL: Printer = {
  print(_, results) {
    const trees = results.map(({ scop, result: { stages } }) => ({
      scop,
      text: printIslTree(stages?.scop ?? scop, stages?.final ?? scop.schedule),
    }));
    return { code: joinTrees(trees) };
  },
  printOrders: (_, finished) => joinTrees(finished.map(treeText)),
};
