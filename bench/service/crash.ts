/** Submits jobs to two workers, kills one of them in the middle of a job, and kills and restarts Redis. */
import { setTimeout as sleep } from "node:timers/promises";
import { post } from "./client.js";
import { scaling } from "./inputs.js";
import { serve, startRedis, stop, work } from "./processes.js";

const PATIENCE_MS = 100_000;

/** Stops the worker at the start of a job, and kills it if the job's end has not been logged by then. */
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
      setTimeout(() => (open.has(job) ? resolve() : child.kill("SIGCONT")), 50);
    });
  });
  await stop(child);
}

export async function crashDrill(command: string, folder: string, count: number) {
  const redis = await startRedis(folder);
  const { url } = await serve(command, ["--redis", redis.url, "--workers", "1"]);
  const numbers = new Map<string, number>();
  for (let number = 0; number < count; number++) {
    const { status, body } = await post(url, "/v1/jobs", { source: scaling(number) });
    if (status === 202) numbers.set(body.id, number);
  }
  const accepted = numbers.size;
  const workers = [1, 2].map(() => work(command, redis.url, ["--workers", "1"]));
  await Promise.all([Promise.race(workers).then((victim) => killInAJob(victim, 5)), ...workers]);
  const start = performance.now();
  const statusOf = async (id: string) => (await fetch(`${url}/v1/jobs/${id}`)).json();
  const isLastPending = (await statusOf([...numbers.keys()].at(-1)!)).status !== "done";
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
    const region = job.result?.report.regions[0];
    if (region?.function === `scale${number}` && region.status === "optimized") done++;
  }
  return { accepted, done, isLastPending, seconds: (performance.now() - start) / 1000 };
}
