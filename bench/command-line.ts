/** What the benchmarks' command lines share. */
import { CommanderError, InvalidArgumentError, type Command } from "commander";
import { messageOf } from "./command.js";

export function wholeNumber(least: number): (text: string) => number {
  return (text) => {
    if (!/^\d+$/.test(text) || Number(text) < least)
      throw new InvalidArgumentError(`Expected a whole number from ${least}.`);
    return Number(text);
  };
}

/** Ends with status 2 where the command, which must have `exitOverride`, cannot do its work. */
export async function runCommand(command: Command): Promise<void> {
  try {
    await command.parseAsync();
  } catch (error) {
    if (!(error instanceof CommanderError)) console.error(`bench: ${messageOf(error)}`);
    process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? 0 : 2;
  }
}
