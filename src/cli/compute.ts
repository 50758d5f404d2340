/** Answers a request in this process, and tells whether a cache may keep the result. */
import { optimize } from "../index.js";
import { watchRepeatability } from "../pipeline/repeatable.js";
import type { ClosedRequest } from "../toolchain/launcher/request.js";
import type { Computed } from "./result-cache.js";
import { optimizeOnThreads, threadsFor } from "./threads.js";

export async function computeHere(request: ClosedRequest): Promise<Computed> {
  const isRepeatable = watchRepeatability();
  const threads = threadsFor(request);
  const result = await (threads > 0 ? optimizeOnThreads(request, threads) : optimize(request));
  return { result, isRepeatable: isRepeatable(result.report) };
}
