/** What the service computes. An entry here is all it takes for a route `POST /v1/NAME` with the pool and the cache. */
import type { TSchema } from "@sinclair/typebox";
import { DependenceReportSchema, reportDependences } from "../pipeline/dependence-report.js";
import type { OptimizeRequest } from "../pipeline/request.js";
import { InspectionSchema, InspectRequestSchema, RequestSchema, ResultSchema } from "./schemas.js";

export interface Operation {
  readonly summary: string;
  /** `RequestSchema`, or one with more members. */
  readonly request: TSchema;
  readonly result: TSchema;
  /** Runs on a thread of the pool. Members of the result that are bytes go out in base64. */
  readonly run: (request: OptimizeRequest) => Promise<object>;
}

export const OPERATIONS = {
  optimize: {
    summary: "Optimize the loop nests of a C file, or SCoPs.",
    request: RequestSchema,
    result: ResultSchema,
    run: async (request) => (await import("../index.js")).optimize(request),
  },
  dependences: {
    summary: "List the dependences of each loop nest.",
    request: RequestSchema,
    result: DependenceReportSchema,
    run: reportDependences,
  },
  inspect: {
    summary: "Optimize, and give all that the explorer shows: a source map, dependences, trees and a picture.",
    request: InspectRequestSchema,
    result: InspectionSchema,
    run: async (request) => (await import("../pipeline/inspect.js")).inspect(request),
  },
} as const satisfies Record<string, Operation>;

export type OperationName = keyof typeof OPERATIONS;
