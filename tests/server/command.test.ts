import { copyFileSync, cpSync, rmSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { crashDrill } from "../../bench/service/crash.js";
import { serve, stop, stopAll } from "../../bench/service/processes.js";
import { scratchFolder } from "../support/c.js";
import { COMMAND as BUILT, loopwright } from "../support/command.js";
import { hasTool } from "../support/tools.js";
import { clientOf, gate, SCRIPTED_THREAD, until } from "./harness.js";

// A copy of the command, inside the package so that it finds its dependencies.
const copy = `${join(BUILT, "../..")}-scripted`;
const COMMAND = join(copy, "cli/main.js");
beforeAll(() => {
  cpSync(join(BUILT, "../.."), copy, { recursive: true, filter: (path) => !path.endsWith("/web") });
  copyFileSync(SCRIPTED_THREAD, join(copy, "server/thread.js"));
  return () => rmSync(copy, { recursive: true });
});
afterAll(stopAll);

test("serve listens on loopback, takes tokens from a file and the environment, and drains on SIGTERM", async () => {
  const file = join(scratchFolder({ tokens: "\uFEFFone\r\n\r\ntwo" }), "tokens");
  const { child, url } = await serve(COMMAND, ["--workers", "1", "--token-file", file], {
    LOOPWRIGHT_TOKENS: "three, four",
  });
  expect(new URL(url).hostname).toBe("127.0.0.1");
  const { get, optimize } = clientOf(url);
  const bearing = (token: string) => ({ headers: { authorization: `Bearer ${token}` } });
  const replies = await Promise.all(["one", "two", "four", "five"].map((token) => get("/metrics", bearing(token))));
  expect(replies.map(({ status }) => status)).toEqual([200, 200, 200, 401]);

  const second = await loopwright(["serve", "--workers", "1", "--port", new URL(url).port]);
  expect(second).toMatchObject({ status: 2, stderr: expect.stringContaining("address already in use") });

  const { source, open } = gate();
  const request = optimize({ source }, bearing("one"));
  await until(async () => expect((await get("/metrics", bearing("one"))).body).toContain('{outcome="miss"} 1'));
  const stopped = stop(child, "SIGTERM");
  await until(async () => expect((await get("/readyz")).status).toBe(503));
  open();
  expect([await stopped, (await request).status]).toEqual([0, 200]);
});

test.each([
  [["serve", "--token-file", "empty"], "empty holds no token"],
  [["serve", "--token-file", "absent"], "cannot read absent"],
  [["serve", "--cors-origin", "example.com"], "such as https://example.com"],
  [["worker", "--redis", "secret@localhost"], "starts with redis://"],
])("%j is refused", async (args, message) => {
  const { status, stderr } = await loopwright(args, { cwd: scratchFolder({ empty: "\n" }) });
  expect([status, stderr]).toEqual([2, expect.stringContaining(message)]);
  expect(stderr).not.toContain("secret");
});

test.skipIf(!hasTool("redis-server"))("killing one of two workers in a job, and then Redis, loses no job", async () => {
  // Each job after the first lasts until the worker is dead, so the kill cannot come too late.
  const { file, open } = gate();
  const outcome = await crashDrill(COMMAND, scratchFolder(), 30, {
    sourceOf: (number) => `echo ${number === 0 ? COMMAND : file} ${number}`,
    isResultOf: (number, { code }) => code === String(number),
    onKilled: open,
  });
  expect(outcome).toMatchObject({ accepted: 30, done: 30, wasPending: true });
});
