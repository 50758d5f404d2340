/** The process that optimizes for a launcher. It reads one request, writes the answer and ends. */
import { readFileSync, writeFileSync } from "node:fs";
import { deserialize, serialize } from "node:v8";
import { describeError } from "../ir/source.js";
import type { ClosedRequest } from "../toolchain/launcher/request.js";
import { computeHere } from "./compute.js";
import { tuneEngine } from "./engine.js";
import { ANSWER_DESCRIPTOR } from "./roles.js";

export { helpFirstThread } from "./threads.js";
export { computeHere };

export async function answerParent(): Promise<void> {
  const request = deserialize(readFileSync(0)) as ClosedRequest;
  tuneEngine();
  // The front end throws for each loop that it rejects, and only messages leave this process.
  Error.stackTraceLimit = 0;
  writeFileSync(ANSWER_DESCRIPTOR, serialize(await computeHere(request).catch(describeError)));
  process.exit();
}
