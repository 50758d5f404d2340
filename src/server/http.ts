/** The HTTP side: routes, request ids, the log, and a problem for everything that goes wrong. */
import { fastify, LogController } from "fastify";
import type { FastifyBaseLogger, FastifyError, FastifyInstance, FastifyReply, FastifyRequest } from "fastify";
import { randomUUID } from "node:crypto";
import { guardsOf, type AccessSettings } from "./access.js";
import { addBodyParsers, boundHeldBodies } from "./bodies.js";
import { describeApi } from "./describe.js";
import { addDocsPage } from "./docs-page.js";
import { LIMITS } from "./limits.js";
import { lingerAfterEarlyAnswers } from "./lingering.js";
import { addExplorerPage } from "./page.js";
import { isExpected, problem, problemOf, Refusal, withoutMessage } from "./problem.js";
import { ROUTES } from "./routes/index.js";
import { PROBLEM_TYPE, type Service } from "./routes/route.js";
import type { Problem } from "./schemas.js";

export interface HttpSettings extends AccessSettings {
  readonly bodyLimit: number;
  /** In place of the limit on the bodies of all open requests. */
  readonly heldBytes?: number;
  /** In place of the time for which the rest of a refused body is read. */
  readonly discardMs?: number;
  readonly logger: FastifyBaseLogger;
}

const RETRY_AFTER_SECONDS = 1;
const METHODS = ["GET", "POST", "DELETE"] as const;
/** Probes come every few seconds, and are logged only where they fail. */
const PROBES = new Set(["/healthz", "/readyz", "/metrics"]);

function sendProblem(reply: FastifyReply, found: Problem): FastifyReply {
  return reply.code(found.status).type(PROBLEM_TYPE).send(found);
}

function sendNoRoute(request: FastifyRequest, reply: FastifyReply): FastifyReply {
  const url = request.url.split("?")[0]!;
  const allowed = METHODS.filter((method) => method !== request.method && request.server.findRoute({ method, url }));
  if (allowed.length === 0 || !ROUTES.some((route) => url.startsWith(route.url.split(":")[0]!)))
    return sendProblem(reply, problem(404, "there is no such route; GET /openapi.yaml lists them"));
  return sendProblem(reply.header("allow", allowed.join(", ")), problem(405, `${url} takes ${allowed.join(" or ")}`));
}

function httpProblemOf(error: unknown, { bodyLimit }: HttpSettings): Problem {
  const { statusCode = 500, message } = error as FastifyError;
  if (isExpected(error) || statusCode >= 500) return problemOf(error);
  return problem(statusCode, statusCode === 413 ? `the body is larger than the limit of ${bodyLimit} bytes` : message);
}

/** One line for each request. It names the route, not the URL, whose query can hold macros and file names. */
function record(request: FastifyRequest, reply: FastifyReply, status: number, { metrics }: Service): void {
  const route = request.routeOptions.url ?? "other";
  metrics.requests.observe({ route, status }, reply.elapsedTime / 1000);
  if (status === 200 && PROBES.has(route)) return;
  const milliseconds = Math.round(reply.elapsedTime * 10) / 10;
  request.log.info(
    { method: request.method, route, status, milliseconds, cache: reply.getHeader("x-cache") },
    "request",
  );
}

export async function createHttp(settings: HttpSettings, service: Service): Promise<FastifyInstance> {
  const server = fastify({
    bodyLimit: settings.bodyLimit,
    loggerInstance: settings.logger,
    logController: new LogController({ disableRequestLogging: true }),
    requestTimeout: LIMITS.receiveMs,
    return503OnClosing: false,
    // The plugins load while the threads warm up, which on a throttled machine can take any time.
    pluginTimeout: 0,
    genReqId: ({ headers }) => /^[\w.-]{1,64}$/.exec(String(headers["x-request-id"] ?? ""))?.[0] ?? randomUUID(),
    frameworkErrors: (_error, _request, reply) => void sendProblem(reply, problem(400, "the URL is malformed")),
  });
  lingerAfterEarlyAnswers(server.server, settings.discardMs);
  addBodyParsers(server);
  boundHeldBodies(server, settings.heldBytes ?? LIMITS.queueBytes);

  server.addHook("onRequest", (request, reply, done) => {
    reply.header("x-request-id", request.id).header("x-content-type-options", "nosniff");
    reply.raw.once("close", () => record(request, reply, reply.raw.writableEnded ? reply.statusCode : 499, service));
    done();
  });
  server.addHook("onSend", (_request, reply, payload, done) => {
    if (reply.statusCode === 503) reply.header("retry-after", RETRY_AFTER_SECONDS);
    if (service.isDraining) reply.header("connection", "close");
    done(null, payload);
  });
  server.setNotFoundHandler(sendNoRoute);
  server.setErrorHandler((error, request, reply) => {
    const found = httpProblemOf(error, settings);
    // Fastify would close the connection, for fear of the rest of the body; that is discarded, so it can stay.
    if (found.status === 413) reply.removeHeader("connection");
    // Fastify reads the body also where there is no route.
    if (request.is404 && found.status < 500) return sendNoRoute(request, reply);
    if (found.status === 500) request.log.error({ failure: withoutMessage(error) }, "internal error");
    return sendProblem(reply, found);
  });

  const guards = await guardsOf(server, settings);
  for (const { method, url, isOpen, handle } of ROUTES) {
    server.route({
      method,
      url,
      onRequest: isOpen ? [] : [...guards],
      handler: (request, reply) => {
        if (method === "POST" && service.isDraining) throw new Refusal(503, "the service is shutting down");
        return handle(request, reply, service);
      },
    });
  }
  await addDocsPage(server, describeApi(ROUTES));
  await addExplorerPage(server);
  return server;
}
