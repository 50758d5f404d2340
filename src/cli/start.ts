/** Parses the command line and runs its command. */
import { setFlagsFromString } from "node:v8";
import { expandAliases } from "./aliases.js";
import { CHILD_ARGUMENT } from "./cc.js";
import { reportFailure, unwritable } from "./failure.js";
import { createProgram } from "./program.js";

export async function start(): Promise<void> {
  // In a run of a second, V8 spends more on optimizing lukewarm functions than they repay. The flag is Node 20's.
  if (process.versions.node.startsWith("20.")) setFlagsFromString("--interrupt-budget=1000000");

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
    if (process.send && args[0] === CHILD_ARGUMENT) return (await import("./cc-child.js")).answerParent();
    const program = createProgram(args);
    await program.parseAsync(expandAliases(args, program), { from: "user" });
  } catch (error) {
    process.exitCode = reportFailure(error);
  }
}
