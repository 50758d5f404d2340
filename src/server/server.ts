/** The HTTP service. It reads no file for a request, runs nobody's code, and logs no source text. */
import { fastify, type FastifyBaseLogger, type FastifyInstance, type FastifyReply } from "fastify";
import { InputError, optimize, RequestError } from "../index.js";
import { checkTuning } from "../pipeline/tuning-format.js";
import type { OptimizeRequest, OptimizeResult } from "../request.js";
import { checkAgainst } from "../validation.js";
import { openApiDocument } from "./openapi.js";
import { problem, problemOf } from "./problem.js";
import { RequestSchema, type Problem } from "./schemas.js";

export interface ServerSettings {
  readonly bodyLimit: number;
  readonly logger: FastifyBaseLogger;
}

/** For receiving a whole request. */
const REQUEST_TIMEOUT_MS = 60_000;

function sendProblem(reply: FastifyReply, found: Problem): FastifyReply {
  return reply.code(found.status).type("application/problem+json").send(found);
}

/** An error's message may quote the source, so only its name and its stack frames are logged. */
function withoutMessage(error: unknown): object {
  if (!(error instanceof Error)) return { name: typeof error };
  const frames = (error.stack ?? "").split("\n").slice(error.message.split("\n").length);
  return { name: error.name, frames: frames.map((frame) => frame.trim()) };
}

/** A SCoP arrives parsed, so its faults have a path in it, but no line that the caller would know. */
async function answer(body: unknown): Promise<OptimizeResult> {
  // Its own check knows versions, and words its faults better.
  const tuning = (body as { tuning?: unknown } | null | undefined)?.tuning;
  if (tuning !== undefined) checkTuning(tuning, "/tuning");
  const request = checkAgainst(RequestSchema, body, "") as OptimizeRequest;
  try {
    return await optimize(request);
  } catch (error) {
    throw "scop" in request && error instanceof InputError ? new RequestError("/scop", error.message) : error;
  }
}

export function createServer({ bodyLimit, logger }: ServerSettings): FastifyInstance {
  const server = fastify({ bodyLimit, loggerInstance: logger, requestTimeout: REQUEST_TIMEOUT_MS });
  server.removeContentTypeParser("text/plain");

  server.post("/v1/optimize", async (request) => {
    const result = await answer(request.body);
    request.log.info({ statuses: countBy(result.report.regions.map((region) => region.status)) }, "optimized");
    return result;
  });
  server.get("/healthz", () => ({ status: "ok" }));
  server.get("/openapi.yaml", (_request, reply) => reply.type("application/yaml").send(openApiDocument()));

  server.setNotFoundHandler((request, reply) => {
    const url = request.url.split("?")[0]!;
    const allowed = ["GET", "POST"].find((method) => server.hasRoute({ method, url }));
    if (allowed) return sendProblem(reply.header("allow", allowed), problem(405, `${url} takes ${allowed}`));
    return sendProblem(reply, problem(404, "there is no such route; GET /openapi.yaml lists them"));
  });
  server.setErrorHandler((error, request, reply) => {
    const found = problemOf(error, bodyLimit);
    if (found.status >= 500) request.log.error({ failure: withoutMessage(error) }, "internal error");
    return sendProblem(reply, found);
  });
  return server;
}

function countBy(values: readonly string[]): Record<string, number> {
  const counts: Record<string, number> = {};
  for (const value of values) counts[value] = (counts[value] ?? 0) + 1;
  return counts;
}
