/** Jobs whose input is JSCoP, OpenScop or isl notation. docs/formats.md says what becomes of what. */
import { outputOf } from "../api/outputs.js";
import type { Job } from "./request.js";
import { Unsupported } from "../frontend/formats/isl/relations.js";
import { InputError } from "../ir/source.js";
import { followsOpenmpFlag } from "../ir/threading.js";
import { printConstraints } from "../polyhedral/notation.js";
import { setOf } from "../polyhedral/set.js";
import { printerOf, type Printer } from "./emit.js";
import { readExchange, type Modelled } from "./exchange-input.js";
import type { Finished } from "./exchange-output.js";
import { reorder } from "./exchange-schedule.js";
import { keptInOrder } from "./unchanged.js";
import type { RegionResult } from "./finish.js";
import { checkScheduleTargets } from "./given-schedules.js";
import { optimizeScops, type Answer, type Outcome } from "./stages.js";

/** Without typed bodies there is no code but loops in C, and none at all for JSCoP. */
function checkPrinter({ printOrders }: Printer, { language, path, options }: Job): void {
  const { emit, runtime } = options;
  const refuse = (message: string): never => {
    throw new InputError(message, { file: path, line: 1, column: 1 });
  };
  if (printOrders && !outputOf(options).isCode) return;
  if (language === "jscop")
    refuse(
      "JSCoP has no statement bodies, so no code can be made from it; use --emit jscop for a schedule that Polly imports",
    );
  const cause = language === "isl" ? "isl notation has no statement bodies" : "this OpenScop file declares no types";
  if (!printOrders) refuse(`${cause}, which --emit ${emit} needs; use --emit c for loops`);
  if (!followsOpenmpFlag(runtime) && runtime !== "none")
    refuse(`${cause}, which --runtime ${runtime} needs; use --runtime openmp or none`);
}

async function finish(reading: Modelled, job: Job): Promise<RegionResult> {
  const { model, isFixed, assumption = [] } = reading;
  const message = "the input has neither accesses nor dependences";
  if (isFixed) return keptInOrder({ scop: model.scop }, { code: "unknown-effects", message, span: model.scop.span });
  const result = await reorder(model.scop, job);
  if (result.status !== "optimized" || assumption.length === 0) return result;
  return { ...result, guards: [`subscripts stay in their rows: ${printConstraints(setOf(assumption))}`] };
}

export async function optimizeExchange(job: Job): Promise<Answer> {
  const input = await job.clock.timeAsync("reading", () => readExchange(job));
  if ("typed" in input) return optimizeScops(input.typed, job);
  const printer = await printerOf(job);
  checkPrinter(printer, job);
  const modelled = input.entries.flatMap(({ reading }) => (reading instanceof Unsupported ? [] : [reading.model.scop]));
  checkScheduleTargets(modelled, job);
  const finished: Finished[] = [];
  const outcomes: Outcome[] = [];
  for (const entry of input.entries) {
    const { name, span, reading } = entry;
    if (reading instanceof Unsupported) {
      // Only the file's own format can pass a SCoP through.
      if (outputOf(job.options).rewrites !== job.language) throw reading;
      const remark = { code: "unsupported-scop" as const, message: reading.message, span: reading.span };
      outcomes.push({ function: name, span, status: "rejected", remarks: [remark] });
      continue;
    }
    const result = await finish(reading, job);
    finished.push({ ...entry, reading, result, tree: result.stages!.final });
    outcomes.push({ ...result, function: name, span, scop: reading.model.scop });
  }
  return {
    code: job.clock.time("printing", () => printer.printOrders!(job, finished, input.entries)),
    outcomes,
    entries: input.entries,
  };
}
