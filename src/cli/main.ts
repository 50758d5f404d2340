#!/usr/bin/env node
import { setFlagsFromString } from "node:v8";
import { reportFailure } from "./failure.js";
import { createProgram } from "./program.js";

// In a run of a second, V8 spends more on optimizing lukewarm functions than they repay. The flag is Node 20's.
if (process.versions.node.startsWith("20.")) setFlagsFromString("--interrupt-budget=1000000");

// A reader that has seen enough, such as `head`, closes the pipe; that is no failure.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  process.exit(error.code === "EPIPE" ? process.exitCode : reportFailure(error));
});

try {
  await createProgram().parseAsync();
} catch (error) {
  process.exitCode = reportFailure(error);
}
