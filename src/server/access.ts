/** Who may call the service, and how often: CORS, rate limits and bearer tokens, each from its Fastify plugin. */
import bearerAuth from "@fastify/bearer-auth";
import cors from "@fastify/cors";
import rateLimit from "@fastify/rate-limit";
import type { FastifyInstance, onRequestHookHandler } from "fastify";
import { Refusal } from "./problem.js";

export interface AccessSettings {
  /** Without any, everybody may call. */
  readonly tokens: readonly string[];
  /** The origins whose pages may call; `*` stands for all. */
  readonly corsOrigin: readonly string[];
  /** Requests in a minute from one address; 0 lifts the limit. */
  readonly rateLimit: number;
}

/** Gives the hooks for the routes that are not open. The rate comes first, so that it also bounds guesses at tokens. */
export async function guardsOf(server: FastifyInstance, settings: AccessSettings): Promise<onRequestHookHandler[]> {
  const guards: onRequestHookHandler[] = [];
  if (settings.corsOrigin.length > 0) {
    await server.register(cors, {
      origin: settings.corsOrigin.includes("*") ? "*" : [...settings.corsOrigin],
      methods: ["GET", "POST", "DELETE"],
      exposedHeaders: ["location", "retry-after", "x-cache", "x-request-id"],
      strictPreflight: false,
    });
  }
  if (settings.rateLimit > 0) {
    await server.register(rateLimit, {
      global: false,
      max: settings.rateLimit,
      timeWindow: 60_000,
      errorResponseBuilder: (_request, { max, after }) =>
        new Refusal(429, `the limit is ${max} requests a minute; try again in ${after}`),
    });
    guards.push(server.rateLimit() as onRequestHookHandler);
  }
  if (settings.tokens.length > 0) {
    const keys = new Set(settings.tokens);
    // Under "rfc6749" the scheme's name may be in any case, as HTTP has it.
    await server.register(bearerAuth, {
      keys,
      addHook: false,
      specCompliance: "rfc6749",
      verifyErrorLogLevel: "debug",
    });
    guards.push((request, reply, done) =>
      server.verifyBearerAuth!(request, reply, (error) => {
        if (!error) return done();
        reply.header("www-authenticate", "Bearer");
        done(new Refusal(401, "send one of the service's tokens, as Authorization: Bearer TOKEN"));
      }),
    );
  }
  return guards;
}
