/** A route: its handler, and the description from which openapi.yaml is made. */
import type { TSchema } from "@sinclair/typebox";
import type { FastifyReply, FastifyRequest } from "fastify";
import type { Engine } from "../engine.js";
import type { Jobs } from "../jobs.js";
import type { Metrics } from "../metrics.js";

/** What handlers work with. */
export interface Service {
  readonly engine: Engine;
  readonly jobs: Jobs;
  readonly metrics: Metrics;
  /** In seconds, for a request that waits for its answer. */
  readonly deadline: number;
  isDraining: boolean;
}

export interface Success {
  readonly status: number;
  readonly description: string;
  /** Schemas by media type. */
  readonly content: Readonly<Record<string, TSchema>>;
  /** Descriptions by name. */
  readonly headers?: Readonly<Record<string, string>>;
}

export interface Route {
  readonly method: "GET" | "POST" | "DELETE";
  readonly url: string;
  readonly id: string;
  readonly summary: string;
  /** Needs no token, and counts against no rate. */
  readonly isOpen?: boolean;
  readonly body?: { readonly schema: TSchema; readonly example: object; readonly takesRaw?: boolean };
  readonly success: Success;
  /** Descriptions by status, besides those that follow from the other members. */
  readonly problems?: Readonly<Record<number, string>>;
  readonly handle: (request: FastifyRequest, reply: FastifyReply, service: Service) => unknown;
}

export const JSON_TYPE = "application/json; charset=utf-8";
export const PROBLEM_TYPE = "application/problem+json; charset=utf-8";
