/** Parses the command line and runs its command. */
import { expandAliases } from "./aliases.js";
import { tuneEngine } from "./engine.js";
import { reportFailure, unwritable } from "./failure.js";
import { createProgram } from "./program.js";

export async function start(): Promise<void> {
  tuneEngine();

  // A reader that has seen enough, such as `head`, closes the pipe. The command goes on, so its exit status stays true
  // and its temporary files are removed.
  let lost: unknown;
  process.stdout.on("error", (error: NodeJS.ErrnoException) => (lost ??= error.code === "EPIPE" ? undefined : error));
  process.stderr.on("error", () => undefined);
  process.once("beforeExit", () => {
    if (lost) process.exitCode = reportFailure(unwritable("standard output", lost));
  });

  try {
    const args = process.argv.slice(2);
    const program = createProgram(args);
    await program.parseAsync(expandAliases(args, program), { from: "user" });
  } catch (error) {
    process.exitCode = reportFailure(error);
  }
}
