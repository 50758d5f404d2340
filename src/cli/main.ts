#!/usr/bin/env node
/** A build starts `cc` for every file, so its common forms are served before commander and the schemas are loaded. */
import { CHILD_ARGUMENT, readPlainCall, runCc, THREAD_ARGUMENT } from "./cc.js";

const call = readPlainCall(process.argv.slice(2));
if (call) void runCc(call.command, call.flags);
else if (process.argv[2] === CHILD_ARGUMENT) void import("./cc-worker.js").then(({ answerParent }) => answerParent());
else if (process.argv[2] === THREAD_ARGUMENT)
  void import("./cc-worker.js").then(({ helpFirstThread }) => helpFirstThread());
else void import("./start.js").then(({ start }) => start());
