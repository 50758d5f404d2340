/** Turns errors into RFC 9457 problems. */
import { STATUS_CODES } from "node:http";
import { InputError } from "../ir/source.js";
import { RequestError } from "../api/validation.js";
import type { Problem } from "./schemas.js";

export function problem(status: number, detail: string): Problem {
  return { type: "about:blank", title: STATUS_CODES[status] ?? "Error", status, detail };
}

/** The service will not do the work, or has given it up. The message never quotes the request. */
export class Refusal extends Error {
  override readonly name: string = "Refusal";
  constructor(
    readonly status: number,
    detail: string,
  ) {
    super(detail);
  }
}

export function problemOf(error: unknown): Problem {
  if (error instanceof Refusal) return problem(error.status, error.message);
  if (error instanceof RequestError) return { ...problem(400, error.message), pointer: error.pointer };
  if (error instanceof InputError) {
    const { file, line, column } = error.place;
    return { ...problem(400, `${file}:${line}:${column}: ${error.message}`), file, line, column };
  }
  return problem(500, "the optimizer failed; please report it");
}

export function isExpected(error: unknown): boolean {
  return error instanceof Refusal || error instanceof RequestError || error instanceof InputError;
}

/** What may be logged of an error. Its message may quote the source, so only its name and its stack frames are. */
export function withoutMessage(error: unknown): object {
  if (!(error instanceof Error)) return { name: typeof error };
  // The stack starts with the message as it first was, which may have had more lines than it has now.
  const lines = (error.stack ?? "").split("\n").slice(error.message.split("\n").length);
  const frames = lines.filter((line) => line.startsWith("    at "));
  return { name: error.name, code: (error as NodeJS.ErrnoException).code, frames: frames.map((frame) => frame.trim()) };
}
