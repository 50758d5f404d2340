/** `--server`: lets a service answer a request. */
import { setTimeout as sleep } from "node:timers/promises";
import { InputError } from "../ir/source.js";
import type { Report } from "../api/report.js";
import { decodeError, openRequest, type OptimizeResult } from "../pipeline/request.js";
import type { ClosedRequest } from "../toolchain/launcher/request.js";
import { systemMessage, UsageError } from "./failure.js";
import type { FileRequest } from "./input.js";

const TIMEOUT_SECONDS = 60;
const ATTEMPTS = 3;
const LONGEST_PAUSE_SECONDS = 5;

interface Reply {
  readonly code?: unknown;
  readonly host?: unknown;
  readonly report?: Partial<Report>;
  readonly detail?: unknown;
  readonly file?: string;
  readonly line?: number;
  readonly column?: number;
}

/** The service reads no disk, so the preprocessor runs here first, to find the headers that must go along. */
export async function closeRequest({ readFile, ...request }: FileRequest): Promise<ClosedRequest> {
  const files = new Map<string, Uint8Array>();
  const recording = (path: string): Uint8Array | undefined => {
    const content = readFile(path);
    if (content) files.set(path, content);
    return content;
  };
  const job = openRequest({ ...request, readFile: recording });
  if (job.language === "c") {
    const { preprocess } = await import("../frontend/c/preprocess/index.js");
    try {
      preprocess({ ...job, ...job.options, dataModel: job.target.dataModel });
    } catch (error) {
      throw decodeError(error);
    }
  }
  return { ...request, options: request.options ?? {}, files: Object.fromEntries(files) };
}

function routeOn(server: string): URL {
  const base = URL.canParse(server) ? new URL(server) : undefined;
  if (!base || !/^https?:$/.test(base.protocol) || base.username || base.password) {
    throw new UsageError("--server needs a URL such as http://127.0.0.1:8080; a token goes in LOOPWRIGHT_TOKEN");
  }
  return new URL(`${base.pathname.replace(/\/*$/, "")}/v1/optimize`, base.origin);
}

async function post(route: URL, body: string, signal: AbortSignal): Promise<Response> {
  const token = process.env.LOOPWRIGHT_TOKEN?.trim();
  if (token && /[^!-~]/.test(token)) throw new Error("LOOPWRIGHT_TOKEN holds a space or a character outside ASCII");
  const headers = { "content-type": "application/json", ...(token && { authorization: `Bearer ${token}` }) };
  for (let attempt = 1; ; attempt++) {
    const response = await fetch(route, { method: "POST", headers, body, signal, redirect: "error" });
    const pause = Number(response.headers.get("retry-after") ?? NaN);
    if (![429, 503].includes(response.status) || attempt === ATTEMPTS || !(pause <= LONGEST_PAUSE_SECONDS))
      return response;
    await response.body?.cancel();
    await sleep(pause * 1000, undefined, { signal });
  }
}

function causeOf(error: unknown): string {
  const cause = (error as Error).cause ?? error;
  const first = (cause instanceof AggregateError ? cause.errors[0] : cause) as Error;
  return systemMessage(first) ?? first.message;
}

function parseReply(text: string): Reply {
  try {
    return (JSON.parse(text) as Reply | null) ?? {};
  } catch {
    return {};
  }
}

/** Throws `InputError` as the library would, and `UsageError` for any fault of the service. */
export async function optimizeRemotely(
  server: string,
  { source, files, ...rest }: ClosedRequest,
  interruption?: AbortSignal,
): Promise<OptimizeResult<Uint8Array>> {
  const route = routeOn(server);
  const encode = (bytes: Uint8Array): string => Buffer.from(bytes).toString("base64");
  const headers = Object.fromEntries(Object.entries(files).map(([path, content]) => [path, encode(content)]));
  const body = JSON.stringify({ ...rest, encoding: "base64", source: encode(source), files: headers });
  const controller = new AbortController();
  const late = new Error(`${TIMEOUT_SECONDS} s have passed`);
  const timer = setTimeout(() => controller.abort(late), TIMEOUT_SECONDS * 1000);
  interruption?.addEventListener("abort", () => controller.abort());
  const [status, reply] = await post(route, body, controller.signal)
    .then(async (response) => [response.status, parseReply(await response.text())] as const)
    .catch((error: unknown) => {
      throw new UsageError(`no answer from ${route.origin}: ${causeOf(error)}`);
    })
    .finally(() => clearTimeout(timer));

  if (status === 200 && typeof reply.code === "string" && Array.isArray(reply.report?.regions)) {
    const companion = typeof reply.host === "string" && { host: Buffer.from(reply.host, "base64") };
    return { code: Buffer.from(reply.code, "base64"), ...companion, report: reply.report as Report };
  }
  const { file, line, column } = reply;
  const detail = typeof reply.detail === "string" ? reply.detail : "its reply is not loopwright's";
  if (status === 400 && file !== undefined && line !== undefined && column !== undefined) {
    throw new InputError(detail.replace(`${file}:${line}:${column}: `, ""), { file, line, column });
  }
  throw new UsageError(`${route.origin} answers ${status}: ${detail}${status === 401 ? "; see LOOPWRIGHT_TOKEN" : ""}`);
}
