/** A checked request on its way to a thread, and what comes back. */
import type { TSchema } from "@sinclair/typebox";
import { TypeCompiler, type TypeCheck } from "@sinclair/typebox/compiler";
import { LRUCache } from "lru-cache";
import { Buffer } from "node:buffer";
import { createHash } from "node:crypto";
import { resolveOptions, type Options } from "../api/options.js";
import { checkTuning } from "../pipeline/tuning-format.js";
import { checkAgainst, RequestError, serializeScop } from "../api/validation.js";
import { BUILD } from "../version.js";
import { DEFAULT_TARGET } from "../machine/targets.js";
import { OPERATIONS, type OperationName } from "./operations.js";
import { MiB } from "./limits.js";
import { problemOf } from "./problem.js";
import type { WireRequest } from "./schemas.js";

export interface Task {
  readonly operation: OperationName;
  /** A `WireRequest` as JSON, which crosses to a thread or to Redis in one copy. */
  readonly request: string;
  /** Equal for tasks that have the same answer. */
  readonly key: string;
}

export interface Answer {
  /** 200 with a result, or the status of a problem. */
  readonly status: number;
  /** JSON in UTF-8. */
  readonly body: Uint8Array;
}

const encoder = new TextEncoder();

/** The bytes have a buffer of their own, so a stored answer keeps no more alive than its size. */
export function answerOf(status: number, value: object): Answer {
  return { status, body: encoder.encode(JSON.stringify(value)) };
}

export function failureOf(error: unknown): Answer {
  const found = problemOf(error);
  return answerOf(found.status, found);
}

/** The JSON object of `members` with the answer as its `result` or `problem`. The answer is not parsed again. */
export function wrapAnswer(members: object, { status, body }: Answer): Buffer {
  const opening = JSON.stringify({ ...members, [status === 200 ? "result" : "problem"]: 0 }).slice(0, -"0}".length);
  return Buffer.concat([Buffer.from(opening), body, Buffer.from("}")]);
}

function sorted<Value>(record: Readonly<Record<string, Value>>): Record<string, Value> {
  return Object.fromEntries(Object.entries(record).sort(([a], [b]) => (a < b ? -1 : 1)));
}

/** Node's decoder skips what it does not know, which would silently change the source. */
function checkBase64(text: string, pointer: string): void {
  if (!/^[A-Za-z0-9+/]*={0,2}$/.test(text) || text.length % 4 !== 0)
    throw new RequestError(pointer, "expected base64 with padding and without line breaks");
}

const quickChecks = new Map<TSchema, TypeCheck<TSchema>>();

function checkRequest(schema: TSchema, body: unknown): WireRequest {
  // Its own check knows versions, and words its faults better.
  const tuning = (body as { tuning?: unknown } | null | undefined)?.tuning;
  if (tuning !== undefined) checkTuning(tuning, "/tuning");
  if (!quickChecks.has(schema)) quickChecks.set(schema, TypeCompiler.Compile(schema));
  const request = (quickChecks.get(schema)!.Check(body) ? body : checkAgainst(schema, body, "")) as WireRequest;
  if ("source" in request === "scop" in request) throw new RequestError("", "expected either source or scop");
  if (request.encoding === "base64") {
    if (request.source === undefined) throw new RequestError("/encoding", "only a source can be in base64");
    checkBase64(request.source, "/source");
    for (const [name, content] of Object.entries(request.files ?? {}))
      checkBase64(content, `/files/${name.replaceAll("~", "~0").replaceAll("/", "~1")}`);
  }
  return request;
}

/** A build sends the same options with every file, and resolving them costs more than the rest of a cached request. */
const knownSettings = new LRUCache<string, string>({
  maxSize: MiB,
  sizeCalculation: (_digest, given) => given.length + 256,
});

function digestOf(text: string): string {
  return createHash("sha256").update(text).digest("hex");
}

function settingsDigest(options: Options, machine: WireRequest["machine"]): string {
  const resolved = resolveOptions(options);
  const target = resolved.target === "native" ? (machine ? sorted({ ...machine }) : DEFAULT_TARGET) : resolved.target;
  return digestOf(JSON.stringify([BUILD, { ...resolved, size: sorted(resolved.size), target }]));
}

/** The order of members does not enter the key, nor does whether a default is spelled out. Throws `RequestError`. */
export function taskOf(operation: OperationName, body: unknown): Task {
  const request = checkRequest(OPERATIONS[operation].request, body);
  const { options = {}, machine, files = {}, encoding = "text", ...rest } = request;
  const settings = JSON.stringify({ options, machine });
  const digest = knownSettings.get(settings) ?? settingsDigest(options, machine);
  knownSettings.set(settings, digest);
  const content = serializeScop(sorted({ ...rest, encoding, files: sorted(files) }));
  return {
    operation,
    request: `${settings.slice(0, -1)},${content.slice(1)}`,
    key: digestOf(operation + digest + content),
  };
}
