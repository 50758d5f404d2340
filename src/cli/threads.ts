/** Gives a source with very many loops further threads for its planning. */
import { availableParallelism } from "node:os";
import { parentPort, Worker, workerData } from "node:worker_threads";
import { toByteText } from "../bytes.js";
import type { Crew, Parcel } from "../pipeline/crew.js";
import { answerRequest, type OptimizeResult, type SourceRequest } from "../pipeline/request.js";
import { runStages } from "../pipeline/stages.js";
import type { ClosedRequest } from "../toolchain/launcher/request.js";
import { THREAD_ARGUMENT } from "./roles.js";

/** A thread takes seconds to read the file and to get its code optimized. */
const LOOPS_PER_THREAD = 800;
const MOST_THREADS = 7;

interface Assignment {
  readonly request: ClosedRequest;
  readonly next: Int32Array;
}

/** Besides the first. The other outputs, and a profile, need more of a region than its program. */
export function threadsFor({ source, options = {}, profile, recording }: SourceRequest<Uint8Array>): number {
  if ((options.emit ?? "c") !== "c" || options.advice || options.trees || options.statistics || profile || recording)
    return 0;
  const loops = toByteText(source).match(/\b(?:for|while)\s*\(/g)?.length ?? 0;
  return Math.min(Math.floor(loops / LOOPS_PER_THREAD), availableParallelism() - 1, MOST_THREADS);
}

function optimizeIn(crew: Omit<Crew, "claim">, { request, next }: Assignment): Promise<OptimizeResult<Uint8Array>> {
  return answerRequest(request, (job) =>
    runStages({ ...job, crew: { ...crew, claim: () => Atomics.add(next, 0, 1) } }),
  );
}

/** Each thread runs the command's own script. What a thread fails to plan is planned here. */
export async function optimizeOnThreads(request: ClosedRequest, count: number): Promise<OptimizeResult<Uint8Array>> {
  const assignment: Assignment = { request, next: new Int32Array(new SharedArrayBuffer(4)) };
  const parcels: Parcel[] = [];
  const threads = Array.from({ length: count }, () =>
    new Worker(process.argv[1]!, { argv: [THREAD_ARGUMENT], workerData: assignment, stdout: true })
      .on("message", (parcel: Parcel) => parcels.push(parcel))
      .on("error", () => undefined),
  );
  const ended = Promise.all(threads.map((thread) => new Promise((resolve) => thread.on("exit", resolve))));
  try {
    return await optimizeIn({ finish: () => ended.then(() => parcels) }, assignment);
  } finally {
    for (const thread of threads) void thread.terminate();
  }
}

export async function helpFirstThread(): Promise<void> {
  const send = (parcel: Parcel): void => parentPort!.postMessage(parcel);
  await optimizeIn({ send, finish: () => process.exit() }, workerData as Assignment);
}
