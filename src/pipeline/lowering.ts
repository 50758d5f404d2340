/** The passes on a finished loop AST, for every back end: DSP pairing, then code motion. */
import { hoistTeams } from "../codegen/lower/threads.js";
import { pairProducts } from "../codegen/passes/dsp/index.js";
import { mergeConditions } from "../codegen/passes/motion/conditions.js";
import { hoistUniformWork } from "../codegen/passes/motion/hoist.js";
import { sliceChains } from "../codegen/passes/motion/slicing.js";
import { settleSelections } from "../codegen/passes/selections.js";
import type { LoopProgram, Node } from "../ir/loop-ast.js";
import { hasBarriers } from "../ir/threading.js";
import type { Passes } from "../api/report.js";
import type { Job } from "../api/request.js";
import { fenceProducts } from "../codegen/passes/fence-products.js";

export interface Moved {
  readonly body: readonly Node[];
  readonly passes: Passes;
}

/** Where the nodes are the code of one work-item, `workItems` are the counters that tell it from the others. */
export function moveCode(nodes: readonly Node[], { options, target }: Job, workItems?: ReadonlySet<string>): Moved {
  const order = options.slicing === "auto" ? (target.chains ?? "none") : options.slicing;
  const hoisted = options.hoist ? hoistUniformWork(nodes, workItems) : { body: nodes, count: 0 };
  const merged = options.mergeConditions ? mergeConditions(hoisted.body) : { ...hoisted, count: 0 };
  const sliced =
    order === "none" ? { ...merged, count: 0 } : sliceChains(merged.body, order, options.slicing !== "auto");
  return {
    body: settleSelections(sliced.body, options.emit !== "opencl"),
    passes: { pairs: 0, hoisted: hoisted.count, mergedConditions: merged.count, slicedChains: sliced.count },
  };
}

export function mayUsePairing({ options }: Job): boolean {
  return options.pairing && options.emit !== "opencl";
}

/** `notes` are sentences for the report; the program's summary has them too. */
export function lower(
  program: LoopProgram,
  job: Job,
): { program: LoopProgram; passes: Passes; notes: readonly string[] } {
  const nodes = hasBarriers(job.options.runtime) ? hoistTeams(program.body) : program.body;
  const { body, pairs, notes } = mayUsePairing(job)
    ? pairProducts(nodes, program.scop, job.target, job.options.emit === "llvm" ? "llvm" : "c")
    : { body: nodes, pairs: 0, notes: [] };
  const moves = { hoist: false, mergeConditions: false };
  const moved = moveCode(body, program.scop.readsFlags ? { ...job, options: { ...job.options, ...moves } } : job);
  return {
    program: { ...program, body: fenceProducts(moved.body), summary: [program.summary, ...notes].join("; ") },
    passes: { ...moved.passes, pairs },
    notes,
  };
}
