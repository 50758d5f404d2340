/** The last stage: the results as text, by the printer that the options name. Each loads only when it is needed. */
import { computeDependences } from "../analysis/dependences.js";
import type { OutputName } from "../api/outputs.js";
import type { Job } from "./request.js";
import type { BackEnd, BackEndOptions, Printed } from "../codegen/back-end.js";
import { generateAst } from "./generate.js";
import type { LoopProgram } from "../ir/loop-ast.js";
import type { Region, SourceModel } from "../ir/region.js";
import type { Scop } from "../ir/scop.js";
import { withBudget } from "../polyhedral/budget.js";
import { contractTemporaries } from "../transform/contract.js";
import { rootOf, type Site } from "../transform/site.js";
import { budgetsOf } from "./budgets.js";
import type { Entry } from "./exchange-input.js";
import type { Finished } from "./exchange-output.js";
import type { RegionResult } from "./finish.js";

export interface ScopResult {
  readonly scop: Scop;
  readonly result: RegionResult;
}

/** A C file as it was read, and the programs for its regions. */
export interface Rewritten extends Pick<BackEndOptions, "probes" | "constantVersions"> {
  readonly model: SourceModel;
  readonly programs: ReadonlyMap<Region, LoopProgram>;
}

export interface Printer {
  /** For Scops with typed bodies. */
  print(job: Job, results: readonly ScopResult[], file?: Rewritten): Printed;
  /** For those without, where it can write a new order alone. */
  printOrders?(job: Job, finished: readonly Finished[], entries: readonly Entry[]): string;
}

const PRINTERS: Readonly<Record<OutputName, (job: Job) => Promise<Printer>>> = {
  c: async ({ language }) => ({
    ...codeBy((await import("../codegen/c/index.js")).C),
    ...(language !== "c" && (await import("./exchange-output.js")).LOOPS),
  }),
  llvm: async () => codeBy((await import("../codegen/llvm/index.js")).LLVM),
  opencl: async () => codeBy((await import("../codegen/opencl/index.js")).OPENCL),
  scop: async () => (await import("./exchange-output.js")).JSON_SCOP,
  jscop: async () => (await import("./exchange-output.js")).JSCOP,
  openscop: async () => (await import("./exchange-output.js")).OPENSCOP,
  isl: async () => (await import("./exchange-output.js")).ISL,
};

export function printerOf(job: Job): Promise<Printer> {
  return PRINTERS[job.options.emit](job);
}

export function backEndOptionsOf({ path, options, target }: Job): BackEndOptions {
  const { runtime, schedule, chunkSize, threads, force } = options;
  const threading = { runtime, schedule, chunkSize, threads };
  return { path, threading, target, vectorBytes: force ? undefined : target.vectorBytes };
}

function codeBy(backEnd: BackEnd): Printer {
  return {
    print(job, results, file) {
      if (file) {
        const { model, programs, ...more } = file;
        return backEnd.splice(job.text, model, programs, { ...backEndOptionsOf(job), ...more });
      }
      const programs = results.map(({ scop, result }) => withSourceOrder(scop, result.program, job));
      return backEnd.printFunctions(programs, backEndOptionsOf(job));
    },
  };
}

/** A SCoP has no source text to fall back on, so its own order is generated too. */
function withSourceOrder(scop: Scop, optimized: LoopProgram | undefined, job: Job): LoopProgram {
  return withBudget(budgetsOf(job).build, () => {
    const hasTemporaries = scop.arrays.some(({ layout }) => layout.kind === "temporary");
    const root = (): Site => rootOf(scop, computeDependences(scop, { reassociate: false }));
    const { body, buffers } = generateAst(
      scop,
      hasTemporaries ? contractTemporaries(scop.schedule, root()) : scop.schedule,
      {},
    );
    if (!optimized) return { scop, body, buffers, summary: "the given order" };
    // The source order's size counts, since that of a version is 0 where the version does not run.
    const byName = new Map([...optimized.buffers, ...buffers].map((buffer) => [buffer.name, buffer]));
    return { ...optimized, buffers: [...byName.values()], fallback: body };
  });
}
