/** Turns whatever stopped a command into a message and an exit status. */
import { CommanderError } from "commander";
import { getSystemErrorMap } from "node:util";
import { InputError, positionText } from "../ir/source.js";
import { CannotVerify } from "../toolchain/verdict.js";
import { RequestError } from "../api/validation.js";
import { linesAsText } from "./printable.js";

export const EXIT = { done: 0, finding: 1, badInput: 2, internal: 70 } as const;

export class UsageError extends Error {
  override readonly name: string = "UsageError";
}

/** The operating system's words for an error, such as "permission denied". */
export function systemMessage(error: unknown): string | undefined {
  return getSystemErrorMap().get((error as NodeJS.ErrnoException | undefined)?.errno ?? 0)?.[1];
}

export function unwritable(path: string, error: unknown): UsageError {
  return new UsageError(`cannot write ${path}: ${systemMessage(error) ?? (error as Error).message}`);
}

function say(text: string): void {
  process.stderr.write(linesAsText(text.split("\n")));
}

export function reportFailure(error: unknown): number {
  // Commander has printed its own message.
  if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.done : EXIT.badInput;
  if (error instanceof InputError) {
    say(`${positionText(error.place)}: error: ${error.message}`);
    return EXIT.badInput;
  }
  if (error instanceof RequestError) {
    const name = /^\/options\/(\w+)/
      .exec(error.pointer)?.[1]
      ?.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
    say(`loopwright: error: ${name === undefined ? error.message : `--${name}: ${error.problem}`}`);
    return EXIT.badInput;
  }
  if (error instanceof UsageError || error instanceof CannotVerify || systemMessage(error) !== undefined) {
    say(`loopwright: error: ${(error as Error).message}`);
    return EXIT.badInput;
  }
  say(`loopwright: internal error, please report it:\n${error instanceof Error ? error.stack : String(error)}`);
  return EXIT.internal;
}
