import { once } from "node:events";
import { connect, createServer, type AddressInfo, type Socket } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { Queue } from "bullmq";
import { Redis } from "ioredis";
import { afterAll, afterEach, describe, expect, test } from "vitest";
import { startRedis, stopAll } from "../../bench/service/processes.js";
import { Store } from "../../src/server/redis/store.js";
import { startWorker } from "../../src/server/redis/worker.js";
import { scratchFolder } from "../support/c.js";
import { hasTool } from "../support/tools.js";
import { gate, recordingLogger, SETTINGS, startService, until } from "./harness.js";

const hasRedis = hasTool("redis-server");

const cleanUps: (() => unknown)[] = [];
afterEach(async () => {
  for (const cleanUp of cleanUps.splice(0)) await cleanUp();
});
afterAll(stopAll);

function clientOf(url: string) {
  const client = new Redis(url);
  cleanUps.push(() => client.disconnect());
  return client;
}

/** Like a name or a virtual address: `moveTo` bears on new connections only. `silence` stops the open ones. */
async function movableAddress(port: number) {
  const sockets: Socket[] = [];
  const server = createServer((near) => {
    const far = connect(port, "127.0.0.1");
    near.pipe(far).pipe(near);
    for (const socket of [near, far]) sockets.push(socket.setNoDelay().on("error", () => undefined));
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return {
    url: `redis://127.0.0.1:${(server.address() as AddressInfo).port}`,
    moveTo: (other: number) => void (port = other),
    silence: () => sockets.forEach((socket) => socket.unpipe()),
  };
}

/** What a log says of Redis, with the first word of each cause. */
function outagesIn(log: string[]) {
  const lines = log.map((line) => JSON.parse(line)).filter(({ msg }) => /Redis|the queue/.test(msg));
  return lines.map(({ msg, cause }) => (cause ? `${msg}: ${cause.split(" ")[0]}` : msg));
}

async function deployment(settings = {}, started?: Awaited<ReturnType<typeof startRedis>>) {
  const redis = started ?? (await startRedis(scratchFolder()));
  const service = await startService({ redis: redis.url, ...settings });
  cleanUps.push(service.drain);
  const addWorker = async (more = {}) => {
    const { log, logger } = recordingLogger();
    const { drain } = await startWorker({ ...SETTINGS, redis: redis.url, logger, ...settings, ...more });
    cleanUps.push(drain);
    return { drain, log, started: () => log.filter((line) => line.includes("job started")).length };
  };
  const untilReady = () => until(async () => expect((await service.get("/readyz")).status).toBe(200));
  return { ...service, redis, addWorker, untilReady, connect: () => clientOf(redis.url) };
}

describe.skipIf(!hasRedis)("with Redis", () => {
  test("jobs wait for a worker, which shares its cache with every server", async () => {
    const { submit, get, post, untilJob, optimize, addWorker } = await deployment({ queueLimit: 1 });
    const job = await submit("fine");
    expect((await get(job)).body.status).toBe("queued");
    expect((await post("/v1/jobs", { source: "more" })).status).toBe(503);
    await addWorker();
    const { result } = await untilJob(job, "done");
    expect(await optimize({ source: "fine" })).toMatchObject({ body: result, headers: { "x-cache": "hit" } });
    const { body } = await optimize({ source: "other" });
    expect((await untilJob(await submit("other"), "done")).result).toEqual(body);
  });

  test("a stuck or greedy thread costs a worker one job", async () => {
    const { submit, untilJob, addWorker } = await deployment({ memoryLimit: 40 });
    const strict = await addWorker({ jobDeadline: 0.1, drainTimeout: 60 });
    expect((await untilJob(await submit("hang"), "failed")).problem.status).toBe(504);
    await strict.drain();
    await addWorker();
    const [greedy, fine] = [await submit("hog 5000000"), await submit("fine")];
    expect((await untilJob(greedy, "failed")).problem.status).toBe(422);
    await untilJob(fine, "done");
  });

  test("the lock on a job is renewed while its thread is busy", async () => {
    const { submit, addWorker, connect } = await deployment();
    const [client, worker] = [connect(), await addWorker({ lockMs: 4000 })];
    const lock = `loopwright:queue-v1:${(await submit("hang")).split("/").at(-1)}:lock`;
    await until(() => expect(worker.started()).toBe(1));
    const first = await client.pexpiretime(lock);
    await until(async () => expect(await client.pexpiretime(lock)).toBeGreaterThan(first));
  });

  test("a cancelled job leaves the queue, or frees its worker", async () => {
    const { submit, call, get, untilJob, untilMetric, addWorker } = await deployment({ jobDeadline: 1000 });
    const worker = await addWorker();
    const [running, queued] = [await submit("hang 1"), await submit("hang 2")];
    await until(() => expect(worker.started()).toBe(1));
    for (const job of [queued, running]) expect((await call("DELETE", job)).body.status).toBe("cancelled");
    await untilJob(await submit("fine"), "done");
    await untilMetric("jobs_unfinished", 0);
    expect([(await get(running)).body.status, worker.started()]).toEqual(["cancelled", 2]);
  });

  test("a draining worker finishes its job, and one that runs out of time leaves it to another", async () => {
    const { submit, untilJob, addWorker } = await deployment();
    const { source, open } = gate();
    const hasty = await addWorker({ lockMs: 1000 });
    const job = await submit(source);
    await until(() => expect(hasty.started()).toBe(1));
    await hasty.drain();
    const patient = await addWorker({ lockMs: 1000, drainTimeout: 60 });
    await until(() => expect(patient.started()).toBe(1));
    const drained = patient.drain();
    await sleep(100);
    open();
    await drained;
    await untilJob(job, "done");
  });

  test("while Redis is away the service is not ready and takes no jobs, but answers requests", async () => {
    const { redis, get, post, optimize, submit, untilJob, addWorker } = await deployment();
    const job = await submit("before");
    await redis.kill();
    const late = await startService({ redis: redis.url });
    cleanUps.push(late.drain);
    await addWorker();
    const replies = [
      await get("/readyz"),
      await late.get("/readyz"),
      await post("/v1/jobs", { source: "" }),
      await get(job),
    ];
    expect(replies.map(({ status }) => status)).toEqual([503, 503, 503, 503]);
    for (const { status } of [await optimize({ source: "fine" }), await get("/metrics")]) expect(status).toBe(200);
    await redis.restart();
    await until(async () => expect((await late.get("/readyz")).status).toBe(200));
    await late.untilJob(job, "done");
    await untilJob(job, "done");
  });

  test.each([
    ["OOM", "CONFIG SET maxmemory 1", "CONFIG SET maxmemory 0"],
    ["NOREPLICAS", "CONFIG SET min-replicas-to-write 1", "CONFIG SET min-replicas-to-write 0"],
    ["ERR", "ACL SETUSER default -xadd", "ACL SETUSER default +xadd"],
    ["WRONGTYPE", "SET loopwright:queue-v1:wait x", "DEL loopwright:queue-v1:wait"],
  ])("while Redis refuses jobs with %s, the service is not ready and says why once", async (cause, spoil, mend) => {
    const { get, post, optimize, connect, untilReady, log } = await deployment();
    const client = connect();
    const send = (command: string) => client.call(...(command.split(" ") as [string]));
    await untilReady();
    await send(spoil);
    const replies = [await get("/readyz"), await post("/v1/jobs", { source: "secret" }), await get("/readyz")];
    expect([...replies, await optimize({ source: "fine" })].map(({ status }) => status)).toEqual([503, 503, 503, 200]);
    await send(mend);
    await untilReady();
    expect(outagesIn(log)).toEqual([`Redis refuses jobs: ${cause}`, "Redis is back"]);
    expect(log.join("")).not.toContain("secret");
  });

  test("a worker waits while Redis is full, and polls are answered", async () => {
    const { get, submit, untilJob, connect, addWorker } = await deployment();
    const [client, job] = [connect(), await submit("fine")];
    await client.config("SET", "maxmemory", 1);
    const { log } = await addWorker();
    await until(() => expect(outagesIn(log)).toEqual(["Redis refuses jobs: OOM"]));
    expect((await get(job)).body.status).toBe("queued");
    await client.config("SET", "maxmemory", 0);
    await untilJob(job, "done");
    expect(outagesIn(log)).toEqual(["Redis refuses jobs: OOM", "Redis is back"]);
  });

  test("after a failover, the server and the worker go on with the new primary, and no job is lost", async () => {
    const [old, next] = [await startRedis(scratchFolder()), await startRedis(scratchFolder())];
    const [demoted, promoted, address] = [clientOf(old.url), clientOf(next.url), await movableAddress(old.port)];
    for (const client of [demoted, promoted]) await client.config("SET", "repl-diskless-sync-delay", 0);
    await promoted.replicaof("127.0.0.1", old.port);
    const { get, submit, untilJob, untilReady, addWorker, log } = await deployment({ redis: address.url }, old);
    const [worker, idle, { source, open }] = [await addWorker(), await addWorker(), gate()];
    const running = await submit(source);
    await untilJob(running, "running");
    await until(async () => expect(await promoted.llen("loopwright:queue-v1:active")).toBe(1));

    await promoted.replicaof("NO", "ONE");
    await demoted.replicaof("127.0.0.1", next.port);
    open();
    for (let probe = 0; probe < 3; probe++) expect((await get("/readyz")).status).toBe(503);
    for (const { log } of [worker, idle]) await until(() => expect(outagesIn(log)).toHaveLength(1));
    address.moveTo(next.port);
    await untilReady();
    for (const job of [running, await submit("after")]) await untilJob(job, "done");
    expect(worker.started() + idle.started()).toBe(2);
    for (const lines of [log, worker.log, idle.log])
      await until(() => expect(outagesIn(lines)).toEqual(["Redis refuses jobs: READONLY", "Redis is back"]));
  });

  test("a server leaves a connection that has gone silent", async () => {
    const redis = await startRedis(scratchFolder());
    const address = await movableAddress(redis.port);
    const { get, untilReady } = await deployment({ redis: address.url, redisTimeoutMs: 1000 }, redis);
    await untilReady();
    address.silence();
    expect((await get("/readyz")).status).toBe(503);
    await untilReady();
  });

  test("stored values are bounded in bytes, expire, and keep their first value", async () => {
    const client = clientOf((await startRedis(scratchFolder())).url);
    const store = new Store(client, "test", { bytes: 35_000, milliseconds: 60_000 });
    for (const name of "abcdee") await store.put(name, Buffer.alloc(10_000, name));
    await store.put("e", Buffer.from("second"));
    expect(await Promise.all([..."abcde"].map((name) => store.has(name)))).toEqual([false, false, true, true, true]);
    expect(await store.get("e")).toEqual(Buffer.alloc(10_000, "e"));
    const brief = new Store(client, "brief", { bytes: 35_000, milliseconds: 50 });
    await brief.put("a", Buffer.from("x"));
    await until(async () => expect(await brief.has("a")).toBe(false));
  });

  test("version 1 of the stored forms is still read", async () => {
    const { connect, get, untilJob, addWorker } = await deployment();
    const [connection, ids] = [connect(), ["a", "b", "c"].map((digit) => digit.repeat(36))];
    await connection.set(`loopwright:job-v1:${ids[0]}`, '200{"code":"int x;","report":{"regions":[]}}');
    await connection.set(`loopwright:job-v1:${ids[1]}`, "cancelled");
    const data = {
      operation: "optimize",
      request: '{"options":{},"encoding":"text","files":{},"source":""}',
      requestId: "r",
    };
    await new Queue("queue-v1", { connection, prefix: "loopwright" }).add("optimize", data, { jobId: ids[2] });
    await addWorker();
    expect((await get(`/v1/jobs/${ids[0]}`)).body).toMatchObject({ status: "done", result: { code: "int x;" } });
    expect((await get(`/v1/jobs/${ids[1]}`)).body.status).toBe("cancelled");
    await untilJob(`/v1/jobs/${ids[2]}`, "done");
  });
});
