/** Measures the service on loopback: `npm run build && npx tsx bench/service/main.ts [PART...]`. */
import autocannon from "autocannon";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { metric, percentile, post } from "./client.js";
import { crashDrill } from "./crash.js";
import { exploding, hardToModel, manyStatements, PAST_A_LIMIT, PRODUCT, scaling } from "./inputs.js";
import { serve, stopAll } from "./processes.js";

const { values, positionals } = parseArgs({ allowPositionals: true, options: { command: { type: "string" } } });
const COMMAND = values.command ?? fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url));

const optimize = (url: string, json: unknown, signal?: AbortSignal) => post(url, "/v1/optimize", json, signal);
const ms = (milliseconds: number) => `${milliseconds.toFixed(milliseconds < 10 ? 1 : 0)} ms`;
const endless = (name: string) => ({ source: Array.from({ length: 100 }, (_, at) => exploding(name + at)).join("") });

async function cached(): Promise<void> {
  const { url } = await serve(COMMAND);
  const request = { source: PRODUCT };
  const bytes = JSON.stringify((await optimize(url, request)).body).length;
  const result = await autocannon({
    url: `${url}/v1/optimize`,
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(request),
    connections: 16,
    duration: 5,
  });
  const rate = Math.round(result["2xx"] / result.duration);
  const failed = result.non2xx + result.errors;
  console.log(`cached: ${rate} requests a second of ${bytes} bytes, p99 ${result.latency.p99} ms, ${failed} failed`);
}

async function health(): Promise<void> {
  const { url } = await serve(COMMAND);
  const workers = await metric(url, "loopwright_workers");
  const leave = new AbortController();
  for (let at = 0; at < 2 * workers; at++) optimize(url, endless(`f${at}_`), leave.signal).catch(() => undefined);
  while ((await metric(url, "loopwright_queue_length")) < workers) await sleep(20);
  const times: number[] = [];
  while (times.length < 1000) {
    const start = performance.now();
    await (await fetch(`${url}/healthz`)).json();
    times.push(performance.now() - start);
    await sleep(1);
  }
  const busy = await metric(url, "loopwright_workers_busy");
  console.log(
    `health: p99 ${ms(percentile(times, 0.99))}, most ${ms(percentile(times, 1))}, ${busy} of ${workers} busy`,
  );
  leave.abort();
  console.log(
    `  a new request just after they all leave: ${ms((await optimize(url, { source: scaling(1) })).milliseconds)}`,
  );
}

async function editor(): Promise<void> {
  const { url } = await serve(COMMAND);
  const times: number[] = [];
  for (let at = 0; at < 20; at++) times.push((await optimize(url, { source: `${PRODUCT}// ${at}\n` })).milliseconds);
  console.log(`editor: a new matrix product takes ${ms(times[0]!)} at first, median ${ms(percentile(times, 0.5))}`);
}

async function limits(): Promise<void> {
  const { url } = await serve(COMMAND);
  const others = {
    "10,000 statements": { source: manyStatements(10_000) },
    "exploding dependences": { source: exploding() },
    "exploding model": { source: hardToModel() },
  };
  for (const [at, [name, request]] of Object.entries({ ...PAST_A_LIMIT, ...others }).entries()) {
    const { status, body, milliseconds } = await optimize(url, request);
    const region = body.report?.regions[0];
    const said = body.detail ?? `${region.status}, ${region.reasons[0]?.code}: ${region.reasons[0]?.message}`;
    const next = await optimize(url, { source: scaling(at) });
    console.log(`limits: ${name}: ${status} in ${ms(milliseconds)} (${said}); the next request gets ${next.status}`);
  }
}

/** Of each ten: three repeated, one each new, dependences, malformed, invalid, a batch, a job, and one abandoned. */
async function mixedRequest(url: string, at: number): Promise<unknown> {
  const sweep = `void f(int n, float *a) { for (int i = 1; i < n; i++) a[i] = a[i - 1] + ${at}; }`;
  const source = at % 100 < 10 ? scaling(at) : sweep;
  switch (at % 10) {
    case 0:
      return optimize(url, { source });
    case 1:
      return post(url, "/v1/dependences", { source });
    case 2:
      return optimize(url, { source: `${source}/* never closed` });
    case 3:
      return optimize(url, { source, options: { [`unknown${at}`]: true } });
    case 4:
      return post(url, "/v1/batch", { requests: [{ source: `int x${at};` }, { source: PRODUCT }] });
    case 5: {
      const { body } = await post(url, "/v1/jobs", { source: `int x${at};` });
      return (await fetch(`${url}/v1/jobs/${body.id}`, { method: at % 20 < 10 ? "GET" : "DELETE" })).json();
    }
    case 6:
      return optimize(url, { source }, AbortSignal.timeout(3)).catch(() => undefined);
    default:
      return optimize(url, { source: scaling(at % 10) });
  }
}

/** The cache is small and jobs expire soon, so both are full early and further growth would be a leak. */
async function memory(): Promise<void> {
  const { url } = await serve(COMMAND, ["--cache-size", "1", "--job-expiry", "2"]);
  const samples: number[] = [];
  let next = 0;
  while (next < 40_000) {
    const end = next + 1000;
    const lane = async () => {
      while (next < end) await mixedRequest(url, next++);
    };
    await Promise.all([lane(), lane(), lane(), lane()]);
    samples.push(Math.round((await metric(url, "process_resident_memory_bytes")) / 2 ** 20));
  }
  console.log(`memory: resident MiB after each 1,000 mixed requests: ${samples.join(" ")}`);
}

async function crash(): Promise<void> {
  const folder = mkdtempSync(join(tmpdir(), "loopwright-redis-"));
  try {
    const { accepted, done, seconds } = await crashDrill(COMMAND, folder, 200);
    console.log(`crash: ${done} of ${accepted} accepted jobs done, the last ${seconds.toFixed(0)} s after the kill`);
  } finally {
    await stopAll();
    rmSync(folder, { recursive: true });
  }
}

const PARTS = new Map(Object.entries({ cached, health, editor, limits, memory, crash }));
for (const name of positionals.length > 0 ? positionals : PARTS.keys()) {
  const part = PARTS.get(name);
  if (!part) throw new Error(`there is no part ${name}; the parts are ${[...PARTS.keys()].join(", ")}`);
  await part().finally(stopAll);
}
