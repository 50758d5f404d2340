import { spawn, type ChildProcessWithoutNullStreams } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { connect, type AddressInfo } from "node:net";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { optimizeRemotely } from "../../src/cli/client.js";
import { findGcc, scratchFolder } from "../support/c.js";
import { COMMAND, loopwright } from "../support/command.js";
import { cc, ENVIRONMENT, SCALE, usesThreads } from "../support/launcher.js";

describe("with a service", () => {
  const env = { ...ENVIRONMENT, LOOPWRIGHT_TOKEN: "a-token-for-the-test" };
  const cwd = scratchFolder({
    "src/a.c": Buffer.from(`/* caf\xe9 */\n#include "../t.h"\n${SCALE.replace("double", "T")}`, "latin1"),
    "t.h": "#include <u.h>\n",
    "inc/u.h": "typedef float T;",
  });
  let server: ChildProcessWithoutNullStreams;
  let url: string;
  beforeAll(async () => {
    const options = { env: { ...process.env, ...env, LOOPWRIGHT_TOKENS: env.LOOPWRIGHT_TOKEN } };
    server = spawn(process.execPath, [COMMAND, "serve", "--port", "0", "--workers", "1"], options);
    let log = "";
    server.stdout.on("data", (chunk) => (log += chunk));
    url = await vi.waitUntil(() => /http:\/\/127.0.0.1:\d+/.exec(log)?.[0] ?? "", { timeout: 60_000 });
  });
  afterAll(() => void server.kill("SIGKILL"));

  test("optimize sends its headers and its machine, and writes the same bytes as alone", async () => {
    const optimize = (...flags: string[]) =>
      loopwright(["optimize", "src/a.c", "-Iinc", "--threads", "2", ...flags], { cwd, env, encoding: "latin1" });
    const served = await optimize("--server", url);
    expect(served.stdout).toContain("lw_thrd_run(");
    expect(served).toEqual(await optimize());
  });

  test.skipIf(!findGcc())("cc compiles what it answers, and the original if it refuses", async () => {
    const args = ["--server", url, "gcc", "-fopenmp", "-Iinc", "-c", "src/a.c"];
    expect([(await cc(cwd, args, env)).stderr, await usesThreads(cwd, "a.o")]).toEqual(["", true]);
    const refused = await cc(cwd, args, { LOOPWRIGHT_TOKEN: "wrong" });
    expect(refused).toMatchObject({ status: 0, stderr: expect.stringMatching(/warning: .* answers 401/) });
    expect(await usesThreads(cwd, "a.o")).toBe(false);
  });
});

test("the client waits out a full queue, and refuses a stranger's reply or none", async () => {
  const replies = [
    [503, "{}"],
    [200, '{"code":"eA==","report":{"regions":[]}}'],
    [200, "<html>"],
    [400, '{"detail":"a.c:1:2: bad","file":"a.c","line":1,"column":2}'],
  ] as const;
  const paths: string[] = [];
  const mock = createServer((request, response) => {
    const [status, body] = replies[paths.push(request.url!) - 1]!;
    response.writeHead(status, { "retry-after": "0", connection: "close" }).end(body);
  }).listen(0, "127.0.0.1");
  await once(mock, "listening");
  const { port } = mock.address() as AddressInfo;
  const ask = (at = port) =>
    optimizeRemotely(`http://127.0.0.1:${at}/behind/proxy/`, {
      source: new Uint8Array(),
      path: "a.c",
      files: {},
      options: {},
    });
  expect((await ask()).code).toEqual(Buffer.from("x"));
  await expect(ask()).rejects.toThrow("its reply is not loopwright's");
  await expect(ask()).rejects.toMatchObject({ message: "bad", place: { line: 1, column: 2 } });
  expect(paths[0]).toBe("/behind/proxy/v1/optimize");
  // Nothing listens on a client's port, and no other test can take it as it could a closed one.
  const holder = connect({ port, host: "127.0.0.1", localAddress: "127.0.0.1" });
  await once(holder, "connect");
  await expect(ask(holder.localPort)).rejects.toThrow("connection refused");
  holder.destroy();
  await once(mock.close(), "close");
});
