/** A thread of the pool that misbehaves as the first word of the source says. Each answer has a code of its own. */
import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import process from "node:process";
import { TextEncoder } from "node:util";

const [STARTED, STOP] = [0, 1];

export default function serve(assignment) {
  if (!assignment) return undefined;
  const { task, flags } = assignment;
  Atomics.store(flags, STARTED, 1);
  const [action, argument] = JSON.parse(task.request).source.split(" ");
  if (action === "spin") for (;;);
  if (action === "hog") for (let list = []; ;) list = [list, new Array(1000).fill(0.5)];
  if (action === "exit") process.exit(1);
  if (action === "throw") throw new Error(`${argument}\n    at ${argument}`);
  if (action === "await") while (!existsSync(argument) && Atomics.wait(flags, STOP, 0, 10) === "timed-out");
  const code = randomUUID() + (action === "pad" ? " ".repeat(Number(argument)) : "");
  const body = new TextEncoder().encode(JSON.stringify({ code, report: { regions: [] } }));
  return { status: 200, body, isRepeatable: action !== "vary", statuses: [] };
}
