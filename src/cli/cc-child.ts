/** Optimizes in a process of its own, so that no crash, endless search or lack of memory can take a build with it. */
import { fork } from "node:child_process";
import { InputError, positionText } from "../ir/source.js";
import { endingOf } from "../toolchain/launcher/children.js";
import type { ClosedRequest } from "../toolchain/launcher/request.js";
import { CHILD_ARGUMENT } from "./cc.js";
import { computeHere, type Computed } from "./result-cache.js";

const DEADLINE_SECONDS = 300;

type Message = Computed | string;

export function describeError(error: unknown): string {
  if (error instanceof InputError) return `${positionText(error.place)}: ${error.message}`;
  return error instanceof Error ? error.message : String(error);
}

export function answerParent(): void {
  process.once("message", (request: ClosedRequest) => {
    void computeHere(request)
      .catch(describeError)
      .then((message) => process.send!(message, () => process.exit()));
  });
}

export async function optimizeInChild(request: ClosedRequest, interruption: AbortSignal): Promise<Computed> {
  const child = fork(process.argv[1]!, [CHILD_ARGUMENT], {
    // It makes no connection, and Node 20 takes a tenth of a second to load certificates.
    env: { ...process.env, NODE_EXTRA_CA_CERTS: undefined },
    stdio: ["ignore", "ignore", "ignore", "ipc"],
    serialization: "advanced",
  });
  const ended = endingOf(child);
  interruption.addEventListener("abort", () => child.kill("SIGKILL"));
  let message: Message | undefined;
  const timer = setTimeout(() => {
    message = `the optimizer still runs after ${DEADLINE_SECONDS} s`;
    child.kill("SIGKILL");
  }, DEADLINE_SECONDS * 1000);
  child.once("message", (answer: Message) => (message = answer));
  child.send(request, () => undefined);
  const { signal, status, error } = await ended;
  clearTimeout(timer);
  if (typeof message === "object") return message;
  throw new Error(message ?? error?.message ?? `the optimizer ends with ${signal ?? status}`);
}
