/** Starts services on loopback. Every reply that a test gets is checked against the OpenAPI description. */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { Ajv2020 } from "ajv/dist/2020.js";
import { build } from "esbuild";
import { pino } from "pino";
import { afterAll, expect, vi } from "vitest";
import { parse } from "yaml";
import { openApiDocument } from "../../src/server/openapi.js";
import { createServer, type ServerSettings } from "../../src/server/server.js";
import { scratchFolder } from "../support/c.js";

/** Does what the source says, in place of optimizing it. */
export const SCRIPTED_THREAD = join(scratchFolder(), "thread.mjs");
const entryPoints = [fileURLToPath(new URL("scripted-thread.ts", import.meta.url))];
await build({ entryPoints, outfile: SCRIPTED_THREAD, bundle: true, format: "esm", platform: "node" });

/** Objects are closed here, so that a member that the description lacks is a failure. */
const api = parse(openApiDocument(), (_key, value) =>
  value?.type === "object" && value.properties ? { additionalProperties: false, ...value } : value,
);
const ajv = new Ajv2020({ strict: false }).addSchema(api, "api");

function checkAgainstApi(method: string, url: URL, response: Response, body: unknown) {
  const path = url.pathname.replace(/^\/v1\/jobs\/.+/, "/v1/jobs/{id}");
  if (!api.paths[path]?.[method.toLowerCase()]) return;
  const type = response.headers.get("content-type")!.split(";")[0];
  const steps = ["paths", path, method.toLowerCase(), "responses", `${response.status}`];
  const described = steps.reduce((node, step) => node?.[step], api);
  expect(Object.keys(described?.content ?? {}), `${steps.join(" ")} in openapi.yaml`).toContain(type);
  for (const header of Object.keys(described.headers ?? {})) expect(response.headers.has(header), header).toBe(true);
  const pointer = [...steps, "content", type, "schema"].map((step) => encodeURIComponent(step.replaceAll("/", "~1")));
  const validate = ajv.getSchema(`api#/${pointer.join("/")}`)!;
  expect(validate(body) ? [] : validate.errors).toEqual([]);
}

export function clientOf(base: string) {
  async function call(method: string, path: string, init: RequestInit = {}) {
    const url = new URL(path, base);
    const response = await fetch(url, { method, ...init });
    const bytes = Buffer.from(await response.arrayBuffer());
    const headers = Object.fromEntries(response.headers);
    const body = headers["content-type"]?.includes("json") ? JSON.parse(bytes.toString()) : bytes.toString();
    checkAgainstApi(method, url, response, body);
    return { status: response.status, headers, bytes, body };
  }
  const get = (path: string, init?: RequestInit) => call("GET", path, init);
  const post = (path: string, json: unknown, { headers, ...init }: RequestInit = {}) =>
    call("POST", path, {
      body: typeof json === "string" ? json : JSON.stringify(json),
      headers: { "content-type": "application/json", ...headers },
      ...init,
    });
  /** The value of the sample that starts like this. */
  const metric = async (sample: string) => {
    const line = (await get("/metrics")).body.split("\n").find((line) => line.startsWith(`loopwright_${sample} `));
    return Number(line?.split(" ").at(-1) ?? 0);
  };
  return {
    base,
    call,
    get,
    post,
    metric,
    optimize: (json: unknown, init?: RequestInit) => post("/v1/optimize", json, init),
    submit: async (source: string): Promise<string> => (await post("/v1/jobs", { source })).headers.location,
    untilMetric: (sample: string, value: number) => until(async () => expect(await metric(sample)).toBe(value)),
    untilJob: (location: string, status: string) =>
      until(async () => {
        const { body } = await get(location);
        expect(body.status).toBe(status);
        return body;
      }),
  };
}

export function until<Result>(check: () => Result | Promise<Result>): Promise<Result> {
  return vi.waitFor(check, { timeout: 60_000, interval: 100 });
}

/** A source whose work lasts until `open` is called. */
export function gate() {
  const file = join(scratchFolder(), "open");
  return { file, source: `await ${file}`, open: () => writeFileSync(file, "") };
}

export function recordingLogger() {
  const log: string[] = [];
  return { log, logger: pino({}, { write: (line) => void log.push(line) }) };
}

export const SETTINGS = {
  workers: 1,
  memoryLimit: 512,
  cacheSize: 8,
  queueLimit: 100,
  bodyLimit: 1_000_000,
  deadline: 60,
  jobDeadline: 60,
  jobExpiry: 600,
  drainTimeout: 0,
  tokens: [],
  corsOrigin: [],
  rateLimit: 0,
  redisTimeoutMs: 60_000,
  threadFile: SCRIPTED_THREAD,
};

const drains: (() => Promise<void>)[] = [];
afterAll(() => Promise.all(drains.map((drain) => drain())));

export async function startService(settings: Partial<ServerSettings> = {}) {
  const { log, logger } = recordingLogger();
  const { http, drain } = await createServer({ ...SETTINGS, logger, ...settings });
  drains.push(drain);
  return { ...clientOf(await http.listen({ host: "127.0.0.1", port: 0 })), log, drain, server: http.server };
}
