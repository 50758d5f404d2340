/** Does one task, on the thread that calls it. */
import { Buffer } from "node:buffer";
import { InputError } from "../ir/source.js";
import { watchRepeatability } from "../pipeline/repeatable.js";
import type { Report } from "../api/report.js";
import type { OptimizeRequest } from "../pipeline/request.js";
import { RequestError } from "../api/validation.js";
import { OPERATIONS } from "./operations.js";
import { isExpected, withoutMessage } from "./problem.js";
import type { WireRequest } from "./schemas.js";
import { answerOf, failureOf, type Answer, type Task } from "./task.js";

export interface Performance extends Answer {
  /** Whether another run would give the same answer, so that it may be cached. */
  readonly isRepeatable: boolean;
  /** The status of each region. */
  readonly statuses: readonly string[];
  /** For the log, after a fault of ours. */
  readonly failure?: object;
}

function libraryRequest({ encoding, files = {}, source, ...rest }: WireRequest): OptimizeRequest {
  const decode = (text: string): string | Uint8Array => (encoding === "base64" ? Buffer.from(text, "base64") : text);
  const headers = Object.fromEntries(Object.entries(files).map(([name, content]) => [name, decode(content)]));
  const input = source === undefined ? {} : { source: decode(source), files: headers };
  return { ...rest, ...input } as OptimizeRequest;
}

function withBase64(result: object): object {
  const encoded = Object.entries(result).flatMap(([name, value]) =>
    value instanceof Uint8Array ? [[name, Buffer.from(value).toString("base64")] as const] : [],
  );
  return encoded.length === 0 ? result : { ...result, ...Object.fromEntries(encoded), encoding: "base64" };
}

export async function perform({ operation, request }: Omit<Task, "key">): Promise<Performance> {
  const wire = JSON.parse(request) as WireRequest;
  const isRepeatable = watchRepeatability();
  try {
    const result: { report?: Report } & object = await OPERATIONS[operation].run(libraryRequest(wire));
    const regions = result.report?.regions ?? [];
    return {
      ...answerOf(200, withBase64(result)),
      isRepeatable: isRepeatable(result.report) && !wire.options?.statistics,
      statuses: regions.map(({ status }) => status),
    };
  } catch (error) {
    if (!isExpected(error))
      return { ...failureOf(error), isRepeatable: false, statuses: [], failure: withoutMessage(error) };
    // A SCoP arrives parsed, so its faults have a path in it, but no line that the caller would know.
    const cause = wire.scop && error instanceof InputError ? new RequestError("/scop", error.message) : error;
    return { ...failureOf(cause), isRepeatable: isRepeatable(), statuses: [] };
  }
}
