import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { exploding } from "../../bench/service/inputs.js";
import { serve, stop, stopAll } from "../../bench/service/processes.js";
import { scratchFolder } from "../support/c.js";
import { COMMAND, loopwright } from "../support/command.js";
import { clientOf, until } from "./harness.js";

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

  const request = optimize({ source: exploding() }, bearing("one"));
  await until(async () => expect((await get("/metrics", bearing("one"))).body).toContain('{outcome="miss"} 1'));
  expect([await stop(child, "SIGTERM"), (await request).status]).toEqual([0, 200]);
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
