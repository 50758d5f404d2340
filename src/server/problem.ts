/** Turns errors into RFC 9457 problems. */
import type { FastifyError } from "fastify";
import { STATUS_CODES } from "node:http";
import { InputError } from "../ir/source.js";
import { RequestError } from "../validation.js";
import type { Problem } from "./schemas.js";

export function problem(status: number, detail: string): Problem {
  return { title: STATUS_CODES[status] ?? "Error", status, detail };
}

export function problemOf(error: unknown, bodyLimit: number): Problem {
  if (error instanceof RequestError) return { ...problem(400, error.message), pointer: error.pointer };
  if (error instanceof InputError) {
    const { file, line, column } = error.place;
    return { ...problem(400, `${file}:${line}:${column}: ${error.message}`), file, line, column };
  }
  const { statusCode = 500, message } = error as FastifyError;
  if (statusCode === 413) return problem(413, `the body is larger than the limit of ${bodyLimit} bytes`);
  if (statusCode === 415) return problem(415, "send the body with Content-Type: application/json");
  return statusCode < 500 ? problem(statusCode, message) : problem(500, "the optimizer failed; please report it");
}
