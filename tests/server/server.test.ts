/** The pool, the cache, jobs and guards, with threads that misbehave on request. */
import { once } from "node:events";
import { connect } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { beforeAll, describe, expect, test } from "vitest";
import { LIMITS } from "../../src/server/limits.js";
import { withoutMessage } from "../../src/server/problem.js";
import { gate, startService, until } from "./harness.js";

describe("a thread", () => {
  let service: Awaited<ReturnType<typeof startService>>;
  beforeAll(async () => void (service = await startService({ memoryLimit: 40 })));

  test.each([
    ["hog 1000", 422, "limit of 40 MiB"],
    ["hog 5000000", 422, "limit of 40 MiB"],
    ["hog-outside", 422, "limit of 40 MiB"],
    ["exit", 500, "the optimizer failed"],
    ["throw secret", 500, "the optimizer failed"],
  ])("that is told to %s costs that one request", async (source, status, detail) => {
    const { optimize, log } = service;
    log.length = 0;
    for (let round = 0; round < 2; round++) {
      const [failed, behind] = await Promise.all([optimize({ source }), optimize({ source: "vary" })]);
      expect(failed).toMatchObject({ body: { status, detail: expect.stringContaining(detail) } });
      expect([failed.headers["x-cache"], behind.status]).toEqual(["miss", 200]);
    }
    expect(log.join("").includes("internal error")).toBe(status === 500);
    expect(log.join("")).not.toContain("secret");
  });

  test("may make more garbage than its memory limit", async () => {
    expect((await service.optimize({ source: "litter" })).status).toBe(200);
  });

  test("that spins costs one request, at its deadline", async () => {
    // The work behind it is a job, whose own deadline is long enough for a busy machine.
    const { optimize, submit, untilJob } = await startService({ deadline: 0.1 });
    for (let round = 0; round < 2; round++) {
      expect((await optimize({ source: "spin" })).body).toMatchObject({
        status: 504,
        detail: expect.stringContaining("longer than the limit of 0.1 s"),
      });
      await untilJob(await submit("vary"), "done");
    }
  });
});

test("only stack frames of an error are logged, also where its message has been changed", () => {
  const error = new Error("first\nsecret");
  expect(error.stack).toContain("secret");
  error.message = "short";
  expect(JSON.stringify(withoutMessage(error))).toMatch(/^(?!.*secret).*server\.test\.ts/);
});

test("the bodies of open requests are bounded, also where they share one computation", async () => {
  const { optimize, post, get, untilMetric } = await startService({ heldBytes: 25_000 });
  const { source, open } = gate();
  const request = { source: source + " ".repeat(10_000) };
  const accepted = [optimize(request), optimize(request)];
  await untilMetric('cache_lookups_total{outcome="joined"}', 1);
  expect(await optimize(request)).toMatchObject({ status: 503, headers: { "retry-after": "1" } });
  expect([(await post("/v1/batch", { requests: [request] })).status, (await get("/healthz")).status]).toEqual([
    503, 200,
  ]);
  open();
  expect(await Promise.all(accepted)).toMatchObject([{ status: 200 }, { status: 200 }]);
  expect((await optimize({ source: "fine".padEnd(30_000) })).status).toBe(200);
});

test("a client may send all of a body that is too large, and read the refusal afterwards", async () => {
  const { port } = new URL((await startService({ bodyLimit: 100 })).base);
  const socket = connect(Number(port), "127.0.0.1").setEncoding("latin1");
  socket.write("POST /v1/optimize HTTP/1.1\r\nhost: a\r\ncontent-length: 200\r\n\r\n");
  await once(socket, "readable");
  socket.write(`${" ".repeat(200)}GET /healthz HTTP/1.1\r\nhost: a\r\nconnection: close\r\n\r\n`);
  expect((await socket.toArray()).join("").match(/HTTP\/1.1 \d+/g)).toEqual(["HTTP/1.1 413", "HTTP/1.1 200"]);
});

describe("a client that is still sending", () => {
  function post(base: string, path: string, headers: string[]) {
    const socket = connect({ port: Number(new URL(base).port), host: "127.0.0.1", allowHalfOpen: true });
    socket.write([`POST ${path} HTTP/1.1`, "host: a", ...headers, "", ""].join("\r\n"));
    return socket.setEncoding("latin1");
  }
  const chunk = (size: number) => Buffer.from(`${size.toString(16)}\r\n${" ".repeat(size)}\r\n`);

  test("reads each refusal after its last byte, as Python's urllib does", async () => {
    const { base } = await startService({ tokens: ["t"], rateLimit: 4 });
    const [token, body] = ["authorization: Bearer t", chunk(20_000_000)];
    const statusOf = async (path: string, ...headers: string[]) => {
      const length = headers.includes("transfer-encoding: chunked") ? [] : [`content-length: ${body.length + 5}`];
      const socket = post(base, path, ["connection: close", ...length, ...headers]);
      await Promise.all([promisify<Buffer>(socket.write).call(socket, body), once(socket, "readable")]);
      socket.write("0\r\n\r\n");
      return Number((await socket.toArray()).join("").split(" ")[1]);
    };
    expect([
      await statusOf("/v1/optimize", token),
      await statusOf("/v1/optimize", token, "transfer-encoding: chunked"),
      await statusOf("/v1/optimize", token, "content-type: ;"),
      await statusOf("/v1/optimize"),
      await statusOf("/v1/optimize", token),
      await statusOf("/v2/optimize"),
      await statusOf("/v1/%zz"),
    ]).toEqual([413, 413, 415, 401, 429, 404, 400]);
  });

  test.each([
    ["fast", "keep-alive", 2 ** 20, 600_000],
    ["slow", "close", 1, 200],
  ])("is cut off if its %s body has no end", async (_speed, connection, size, discardMs) => {
    const { base } = await startService({ tokens: ["t"], discardMs });
    const socket = post(base, "/v1/optimize", [`connection: ${connection}`, "transfer-encoding: chunked"]);
    let answer = "";
    socket.on("data", (text) => (answer += text)).on("error", () => undefined);
    const piece = chunk(size);
    while (!socket.destroyed && socket.bytesWritten < 2 * LIMITS.discardedBytes) {
      await new Promise((resolve) => socket.write(piece, resolve));
      await sleep(1);
    }
    expect([answer.slice(0, 12), socket.destroyed]).toEqual(["HTTP/1.1 401", true]);
  });
});

test("equal requests share one computation, which outlives the first client and is cached", async () => {
  const { optimize, untilMetric, metric, log } = await startService({ workers: 2 });
  const [{ source, open }, first] = [gate(), new AbortController()];
  const left = optimize({ source }, { signal: first.signal }).catch(() => "left");
  await untilMetric("workers_busy", 1);
  const others = [optimize({ source }), optimize({ options: { fp: "exact" }, source })];
  await untilMetric('cache_lookups_total{outcome="joined"}', 2);
  first.abort();
  await until(() => expect(log.join("")).toContain('"status":499'));
  open();
  const [a, b, c] = [...(await Promise.all(others)), await optimize({ source })];
  expect([await left, ...[a, b, c].map(({ headers }) => headers["x-cache"])]).toEqual([
    "left",
    "joined",
    "joined",
    "hit",
  ]);
  expect([b.body, c.body]).toEqual([a.body, a.body]);
  expect(await metric('work_duration_seconds_count{operation="optimize"}')).toBe(1);
});

test("work stops when its client leaves, also in the queue", async () => {
  const { optimize, untilMetric, metric } = await startService();
  const leave = new AbortController();
  const both = ["hang 1", "hang 2"].map((source) => optimize({ source }, { signal: leave.signal }).catch(() => {}));
  await untilMetric("queue_length", 1);
  leave.abort();
  await Promise.all(both);
  await untilMetric("workers_busy", 0);
  expect(await metric("queue_length")).toBe(0);
  expect((await optimize({ source: "fine" })).status).toBe(200);
});

test("a full queue answers 503, but still serves the cache and the probes", async () => {
  const { optimize, post, get, untilMetric } = await startService({ queueLimit: 1 });
  await optimize({ source: "cached" });
  const { source, open } = gate();
  const accepted = [optimize({ source }), optimize({ source: `${source} again` })];
  await untilMetric("queue_length", 1);
  expect(await optimize({ source: "new" })).toMatchObject({ status: 503, headers: { "retry-after": "1" } });
  expect((await post("/v1/batch", { requests: [{ source: "new" }] })).status).toBe(503);
  expect([(await optimize({ source: "cached" })).status, (await get("/healthz")).status]).toEqual([200, 200]);
  const jobs = [];
  for (const source of ["a", "b", "c"]) jobs.push((await post("/v1/jobs", { source })).status);
  expect(jobs).toEqual([202, 202, 503]);
  open();
  expect(await Promise.all(accepted)).toMatchObject([{ status: 200 }, { status: 200 }]);
  await untilMetric("jobs_unfinished", 0);
});

test("the cache is bounded in bytes, drops the least used, and keeps no answer that may vary", async () => {
  const { optimize, metric } = await startService({ cacheSize: 1 });
  const outcomes = [];
  for (const name of "abacab") outcomes.push((await optimize({ source: `pad 400000 ${name}` })).headers["x-cache"]);
  expect(outcomes).toEqual(["miss", "miss", "hit", "miss", "hit", "miss"]);
  expect(await metric("cache_bytes")).toBeLessThanOrEqual(2 ** 20);
  expect((await optimize({ source: "vary" })).body).not.toEqual((await optimize({ source: "vary" })).body);
});

test("jobs leave a thread free, and can be cancelled while queued or running", async () => {
  const { submit, untilJob, untilMetric, call, get, optimize } = await startService({ workers: 2 });
  const [running, queued] = [await submit("hang 1"), await submit("hang 2")];
  await untilJob(running, "running");
  expect((await optimize({ source: "fine" })).status).toBe(200);
  expect((await get(queued)).body.status).toBe("queued");
  for (const job of [queued, running]) expect((await call("DELETE", job)).body.status).toBe("cancelled");
  await untilMetric("workers_busy", 0);
  const done = await submit("fine");
  await untilJob(done, "done");
  expect((await call("DELETE", done)).body.status).toBe("done");
});

test("a job outlasts the deadline of a request that shares its work, and has its own", async () => {
  const { submit, untilJob, optimize } = await startService({ deadline: 0.1 });
  const { source, open } = gate();
  const job = await submit(source);
  expect((await optimize({ source })).status).toBe(504);
  open();
  await untilJob(job, "done");
  const strict = await startService({ jobDeadline: 0.1 });
  expect((await strict.untilJob(await strict.submit("hang"), "failed")).problem.status).toBe(504);
});

test("a finished job expires", async () => {
  const { submit, get } = await startService({ jobExpiry: 0.05 });
  const job = await submit("fine");
  await until(async () => expect((await get(job)).status).toBe(404));
});

test("draining refuses new work and says so, finishes requests and jobs, and waits for each job's poll", async () => {
  const { optimize, submit, get, untilMetric, drain, server } = await startService({
    drainTimeout: 100,
    lingerMs: 100_000,
  });
  const { source, open } = gate();
  const request = optimize({ source });
  await untilMetric("workers_busy", 1);
  const jobs = [await submit("fine 1"), await submit("fine 2")];
  const drained = drain();
  const probes = [await get("/readyz"), await optimize({ source: "new" }), await get("/healthz")];
  expect(probes.map(({ status }) => status)).toEqual([503, 503, 200]);
  open();
  expect((await request).status).toBe(200);
  await untilMetric("jobs_unfinished", 0);
  for (const job of jobs.toReversed()) {
    await sleep(50);
    expect((await get(job)).body.status).toBe("done");
  }
  await drained;
  expect(server.listening).toBe(false);
});

test("draining does not wait for a poll that never comes", async () => {
  const { submit, untilMetric, drain, server } = await startService({ drainTimeout: 1000, lingerMs: 50 });
  await submit("fine");
  await untilMetric("jobs_unfinished", 0);
  await drain();
  expect(server.listening).toBe(false);
});

test("draining gives up a stuck request at its timeout", async () => {
  const { optimize, untilMetric, drain } = await startService({ drainTimeout: 0.1 });
  const request = optimize({ source: "hang" }).catch(() => "cut off");
  await untilMetric("workers_busy", 1);
  await drain();
  expect(await request).toBe("cut off");
});

test("tokens guard the work and the metrics, but not the probes, and stay out of the log", async () => {
  const { optimize, get, log } = await startService({ tokens: ["secret-1", "secret-2"] });
  const bearing = (authorization: string) => optimize({ source: "fine" }, { headers: { authorization } });
  for (const good of ["Bearer secret-2", "bearer secret-1"]) expect((await bearing(good)).status).toBe(200);
  for (const bad of ["Bearer secret-3", "Bearer ", "secret-1"])
    expect(await bearing(bad)).toMatchObject({ status: 401, headers: { "www-authenticate": "Bearer" } });
  for (const path of ["/metrics", "/v1/jobs/x"]) expect((await get(path)).status).toBe(401);
  for (const path of ["/healthz", "/readyz", "/version", "/docs"]) expect((await get(path)).status).toBe(200);
  expect(log.join("")).not.toContain("secret");
});

test("past the rate, work is refused and probes are not", async () => {
  const { optimize, post, get } = await startService({ rateLimit: 2 });
  const source = "fine";
  expect([(await optimize({ source })).status, (await post("/v1/jobs", { source })).status]).toEqual([200, 202]);
  expect((await optimize({ source })).body).toMatchObject({
    status: 429,
    detail: expect.stringContaining("2 requests"),
  });
  expect((await get("/healthz")).status).toBe(200);
});

test("only the pages of named origins may call, and their preflight needs no token", async () => {
  const allowed = "https://editor.example";
  const [open, closed] = [await startService({ corsOrigin: [allowed], tokens: ["t"] }), await startService()];
  const preflight = async ({ call }: typeof open, origin: string) => {
    const headers = { origin, "access-control-request-method": "POST" };
    return (await call("OPTIONS", "/v1/optimize", { headers })).headers["access-control-allow-origin"];
  };
  expect(await preflight(open, allowed)).toBe(allowed);
  expect([await preflight(open, "https://other.example"), await preflight(closed, allowed)]).toEqual([
    undefined,
    undefined,
  ]);
  const refused = await open.optimize({ source: "" }, { headers: { origin: allowed } });
  expect(refused).toMatchObject({ status: 401, headers: { "access-control-allow-origin": allowed } });
});
