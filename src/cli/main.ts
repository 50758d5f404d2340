#!/usr/bin/env node
/** A build starts `cc` for every file, so its common forms are served before commander and the schemas are loaded. */
import { CHILD_ARGUMENT, THREAD_ARGUMENT } from "./roles.js";

async function run([name, ...words]: readonly string[]): Promise<void> {
  if (name === CHILD_ARGUMENT) return (await import("./cc-worker.js")).answerParent();
  if (name === THREAD_ARGUMENT) return (await import("./cc-worker.js")).helpFirstThread();
  const cc = name === "cc" ? await import("./cc.js") : undefined;
  const call = cc?.readPlainCall(words);
  if (!call) return (await import("./start.js")).start();
  await cc!.runCc(call.command, call.flags);
  // All is written, and taking the heap apart would cost each file some milliseconds.
  process.exit();
}

void run(process.argv.slice(2));
