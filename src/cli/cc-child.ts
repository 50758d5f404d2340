/** Optimizes in a process of its own, so that no crash, endless search or lack of memory can take a build with it. */
import { spawn } from "node:child_process";
import { deserialize, serialize } from "node:v8";
import { endingOf } from "../toolchain/launcher/children.js";
import type { ClosedRequest } from "../toolchain/launcher/request.js";
import type { Computed } from "./result-cache.js";
import { ANSWER_DESCRIPTOR, CHILD_ARGUMENT } from "./roles.js";

const DEADLINE_SECONDS = 300;

export async function optimizeInChild(request: ClosedRequest, interruption: AbortSignal): Promise<Computed> {
  const child = spawn(process.execPath, [...process.execArgv, process.argv[1]!, CHILD_ARGUMENT], {
    // It makes no connection, and Node 20 takes a tenth of a second to load certificates.
    env: { ...process.env, NODE_EXTRA_CA_CERTS: undefined },
    stdio: ["pipe", "ignore", "ignore", "pipe"],
  });
  const ended = endingOf(child);
  interruption.addEventListener("abort", () => child.kill("SIGKILL"));
  let isLate = false;
  const timer = setTimeout(() => {
    isLate = true;
    child.kill("SIGKILL");
  }, DEADLINE_SECONDS * 1000);
  const chunks: Buffer[] = [];
  child.stdio[ANSWER_DESCRIPTOR]?.on("data", (chunk: Buffer) => chunks.push(chunk));
  child.stdin?.on("error", () => undefined).end(serialize(request));
  const { signal, status, error } = await ended;
  clearTimeout(timer);
  if (isLate) throw new Error(`the optimizer still runs after ${DEADLINE_SECONDS} s`);
  if (status !== 0) throw new Error(error?.message ?? `the optimizer ends with ${signal ?? status}`);
  const answer = deserialize(Buffer.concat(chunks)) as Computed | string;
  if (typeof answer === "string") throw new Error(answer);
  return answer;
}
