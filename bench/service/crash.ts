/** Submits jobs to two workers, kills one of them in the middle of a job, and kills and restarts Redis. */
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import type { WireResult } from "../../src/server/schemas.js";
import { post } from "./client.js";
import { scaling } from "./inputs.js";
import { serve, startRedis, stop, work } from "./processes.js";

const PATIENCE_MS = 100_000;

/** Stops the worker at the start of a job, and kills it if it is still in one by its log. */
async function killInAJob({ child, lines }: Awaited<ReturnType<typeof work>>, after: number): Promise<void> {
  const open = new Set<string>();
  let started = 0;
  await new Promise<void>((resolve) => {
    lines.on("line", (line) => {
      const { msg, job } = JSON.parse(line);
      if (msg === "job finished") open.delete(job);
      if (msg !== "job started") return;
      open.add(job);
      if (++started < after) return;
      child.kill("SIGSTOP");
      setTimeout(() => (open.size > 0 ? resolve() : child.kill("SIGCONT")), 50);
    });
    child.kill("SIGCONT");
  });
  await stop(child);
}

interface Workload {
  readonly sourceOf: (number: number) => string;
  /** Tells the result for a number from any other. */
  readonly isResultOf: (number: number, result: WireResult) => boolean;
  /** Called once the worker is dead. */
  readonly onKilled?: () => void;
}

const NESTS: Workload = {
  sourceOf: scaling,
  isResultOf: (number, { report: { regions } }) =>
    regions[0]?.function === `scale${number}` && regions[0].status === "optimized",
};

export async function crashDrill(command: string, folder: string, count: number, workload = NESTS) {
  const { sourceOf, isResultOf, onKilled } = workload;
  const redis = await startRedis(folder);
  const [{ url }, victim, survivor] = await Promise.all([
    serve(command, ["--redis", redis.url, "--workers", "1"]),
    work(command, redis.url, ["--workers", "1"]),
    work(command, redis.url, ["--workers", "1"]),
  ]);
  // Signals set the order of events, so that it is the same on a fast machine and on a busy one.
  for (const { child } of [victim, survivor]) child.kill("SIGSTOP");
  const numbers = new Map<string, number>();
  for (let number = 0; number < count; number++) {
    const submit = () => post(url, "/v1/jobs", { source: sourceOf(number) });
    let reply = await submit();
    // A server on a busy machine may take its Redis for away.
    for (let left = 20; reply.status === 503 && left > 0; left--) reply = await sleep(1000).then(submit);
    if (reply.status === 202) numbers.set(reply.body.id, number);
  }
  const accepted = numbers.size;
  await killInAJob(victim, 2);
  onKilled?.();
  const start = performance.now();
  const statusOf = async (id: string) => (await fetch(`${url}/v1/jobs/${id}`)).json();
  const wasPending = (await statusOf([...numbers.keys()].at(-1)!)).status !== "done";
  const resumed = once(survivor.lines, "line");
  survivor.child.kill("SIGCONT");
  await resumed;
  await redis.kill();
  await sleep(1000);
  await redis.restart();

  let done = 0;
  for (const [id, number] of numbers) {
    let job = await statusOf(id);
    while (["queued", "running", 503].includes(job.status) && performance.now() - start < PATIENCE_MS) {
      await sleep(200);
      job = await statusOf(id);
    }
    if (job.result && isResultOf(number, job.result)) done++;
  }
  return { accepted, done, wasPending, seconds: (performance.now() - start) / 1000 };
}
