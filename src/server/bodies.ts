/** Reads the bodies of requests: JSON, or a raw source under any media type that a plain `curl` sends. */
import type { FastifyInstance, FastifyRequest } from "fastify";
import { Buffer, isUtf8 } from "node:buffer";
import type { OperationName } from "./operations.js";
import { Refusal } from "./problem.js";
import { rawRequest, type Query } from "./query.js";
import { taskOf, type Task } from "./task.js";

const RAW_TYPES = /^(?:$|text\/|application\/(?:octet-stream|x-www-form-urlencoded)\s*(?:;|$))/i;

/** As received: a body in chunks has no Content-Length. */
const sizes = new WeakMap<FastifyRequest, number>();

function unsupported({ headers }: FastifyRequest): Refusal | undefined {
  if ((headers["content-encoding"] ?? "identity") === "identity") return undefined;
  return new Refusal(415, "send the body without a Content-Encoding");
}

/**
 * Bounds the bodies of all open requests. The pool's queue counts computations, so it sees neither the rest of a batch
 * nor the requests that have joined another. One request is always admitted, whatever its size.
 */
export function boundHeldBodies(server: FastifyInstance, limit: number): void {
  let held = 0;
  server.addHook("preHandler", (request, reply, done) => {
    const bytes = sizes.get(request) ?? 0;
    if (bytes === 0 || request.raw.socket.destroyed) return done();
    if (held > 0 && held + bytes > limit) return done(new Refusal(503, "the queue is full; try again later"));
    held += bytes;
    reply.raw.once("close", () => (held -= bytes));
    done();
  });
}

export function addBodyParsers(server: FastifyInstance): void {
  const parseJson = server.getDefaultJsonParser("error", "ignore");
  server.removeAllContentTypeParsers();
  server.addContentTypeParser<Buffer>("application/json", { parseAs: "buffer" }, (request, body, done) => {
    if (request.method !== "POST") return done(null);
    sizes.set(request, body.length);
    const refusal = unsupported(request);
    if (refusal) return done(refusal);
    if (!isUtf8(body)) return done(new Refusal(400, "JSON must be UTF-8; send other bytes with the encoding base64"));
    void parseJson(request, body.toString(), done);
  });
  server.addContentTypeParser<Buffer>("*", { parseAs: "buffer" }, (request, body, done) => {
    if (request.method !== "POST") return done(null);
    sizes.set(request, body.length);
    if (RAW_TYPES.test(request.headers["content-type"] ?? "")) return done(unsupported(request) ?? null, body);
    done(new Refusal(415, "send a request as application/json, or a source alone as text/plain"));
  });
}

export function jsonFrom({ body, query }: FastifyRequest): unknown {
  if (Buffer.isBuffer(body)) throw new Refusal(415, "send the body with Content-Type: application/json");
  if (Object.keys(query as Query).length > 0)
    throw new Refusal(400, "a JSON request takes its options in the body, not in the query string");
  return body;
}

export function taskFrom(operation: OperationName, request: FastifyRequest): Task {
  const { body, query } = request;
  if (!Buffer.isBuffer(body)) return taskOf(operation, jsonFrom(request));
  // No SCoP starts like this: it is a request whose media type was forgotten.
  if (/^\s*\{\s*"(?:source|scop|options|files|path|encoding)"\s*:/.test(body.toString("latin1", 0, 64)))
    throw new Refusal(415, "send a JSON request with Content-Type: application/json");
  return taskOf(operation, rawRequest(body, query as Query));
}
