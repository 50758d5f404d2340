/** A thread of the pool that misbehaves as the first word of the source says. Each answer but an echo has a code of its own. */
import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { watchMemoryFor } from "../../src/server/memory-watch.js";
import { STARTED, STOP } from "../../src/server/thread-protocol.js";

export default function serve(assignment) {
  if (!assignment) return undefined;
  const { task, flags } = assignment;
  Atomics.store(flags, STARTED, 1);
  watchMemoryFor(assignment);
  const [action, argument, echo] = JSON.parse(task.request).source.split(" ");
  if (action === "spin") for (;;);
  if (action === "hang") Atomics.wait(flags, STARTED, 1);
  // Far past the tests' limit and short of V8's cap, however late the pool looks.
  if (action === "hog")
    for (const kept = []; ;) if (8 * argument * kept.length < 2 ** 27) kept.push(new Array(Number(argument)).fill(0.5));
  if (action === "hog-outside")
    for (const kept = Buffer.alloc(2 ** 27); kept[0] === 0;) Atomics.wait(flags, STARTED, 1, 10);
  if (action === "litter") for (const end = Date.now() + 500; Date.now() < end;) new Array(1e6).fill(0.5);
  if (action === "exit") process.exit(1);
  if (action === "throw") throw new Error(`${argument}\n    at ${argument}`);
  if (action === "await" || action === "echo")
    while (!existsSync(argument) && Atomics.wait(flags, STOP, 0, 10) === "timed-out");
  if (action === "echo") Atomics.wait(flags, STOP, 0, 50);
  const code = action === "echo" ? echo : randomUUID() + (action === "pad" ? " ".repeat(Number(argument)) : "");
  const body = new TextEncoder().encode(JSON.stringify({ code, report: { regions: [] } }));
  return { status: 200, body, isRepeatable: action !== "vary", statuses: [] };
}
