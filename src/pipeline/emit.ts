/** The last stage: programs as text in the language that the options name. Each back end loads only when needed. */
import { computeDependences } from "../analysis/dependences.js";
import { printFunction, spliceC, type Mapping } from "../codegen/c/index.js";
import { generateAst } from "../codegen/generate.js";
import type { LoopProgram } from "../ir/loop-ast.js";
import type { Region, SourceModel } from "../ir/region.js";
import type { Scop } from "../ir/scop.js";
import type { Threading } from "../ir/threading.js";
import { withBudget } from "../polyhedral/budget.js";
import type { Job } from "../api/request.js";
import type { Target } from "../machine/target.js";
import { contractTemporaries } from "../transform/contract.js";
import { rootOf, type Site } from "../transform/site.js";
import { budgetsOf } from "./budgets.js";
import type { RegionResult } from "./finish.js";

export interface Emitted {
  readonly code: string;
  /** The C file that goes with LLVM IR. */
  readonly host?: string;
  readonly sourceMap?: readonly Mapping[];
}

export interface ScopResult {
  readonly scop: Scop;
  readonly result: RegionResult;
}

function printOptions({ path, options, target }: Job): {
  path: string;
  threading: Threading;
  target: Target;
  vectorBytes?: number;
} {
  const { runtime, schedule, chunkSize, threads } = options;
  return {
    path,
    threading: { runtime, schedule, chunkSize, threads },
    target,
    vectorBytes: options.force ? undefined : target.vectorBytes,
  };
}

/** The regions in an exchange format, where the options name one. */
export async function emitExchange(job: Job, results: readonly ScopResult[]): Promise<Emitted | undefined> {
  switch (job.options.emit) {
    case "scop":
      return {
        code: (await import("../frontend/formats/json/index.js")).writeScopJson(results.map(({ scop }) => scop)),
      };
    case "jscop":
    case "openscop":
    case "isl":
      return { code: await (await import("./exchange.js")).writeExchange(job, results) };
    default:
      return undefined;
  }
}

/** The user's file with the programs in place of their regions. */
export async function emitFile(
  job: Job,
  model: SourceModel,
  programs: ReadonlyMap<Region, LoopProgram>,
): Promise<Emitted> {
  const { text, options } = job;
  if (options.emit === "llvm")
    return (await import("../codegen/llvm/index.js")).spliceLlvm(text, model, programs, printOptions(job));
  if (options.emit === "opencl")
    return (await import("../codegen/opencl/index.js")).spliceOpenCl(text, model, programs, printOptions(job));
  return spliceC(text, model, programs, printOptions(job));
}

/** A SCoP has no source text to fall back on, so its own order is generated too. */
export function withSourceOrder(scop: Scop, optimized: LoopProgram | undefined, job: Job): LoopProgram {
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

/** One function for each SCoP. */
export async function emitFunctions(job: Job, results: readonly ScopResult[]): Promise<Emitted> {
  const programs = results.map(({ scop, result }) => withSourceOrder(scop, result.program, job));
  if (job.options.emit === "llvm")
    return (await import("../codegen/llvm/index.js")).printLlvmFunctions(programs, printOptions(job));
  const print =
    job.options.emit === "opencl" ? (await import("../codegen/opencl/index.js")).printOpenClFunction : printFunction;
  return { code: programs.map((program) => print(program, printOptions(job)).code).join("\n") };
}
