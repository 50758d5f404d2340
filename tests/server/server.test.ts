import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { Value } from "@sinclair/typebox/value";
import { pino } from "pino";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { ProblemSchema, ResultSchema } from "../../src/server/schemas.js";
import { createServer } from "../../src/server/server.js";
import { scratchFolder } from "../support/c.js";
import { COMMAND, loopwright } from "../support/command.js";

const SOURCE = `void secret_name(int n, real a[n][n]) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) a[i][j] *= 2; /* été */
}
`;

function start() {
  const log: string[] = [];
  const server = createServer({ bodyLimit: 100_000, logger: pino({}, { write: (line) => void log.push(line) }) });
  const post = (payload: string | object, type = "application/json") =>
    server.inject({ method: "POST", url: "/v1/optimize", payload, headers: { "content-type": type } });
  return { server, post, log };
}

test("a source with its headers comes back optimized, in the documented form", async () => {
  const files = { "inc/real.h": "typedef float real;" };
  const options = { includeDirectories: ["inc"], force: true };
  const result = (await start().post({ source: `#include "real.h"\n${SOURCE}`, files, options })).json();
  expect([...Value.Errors(ResultSchema, result)]).toEqual([]);
  expect(result.report.regions).toMatchObject([{ status: "optimized", line: 3 }]);
  expect(result.code).toContain("/* été */");
});

test("the example in openapi.yaml works, and so does its SCoP", async () => {
  const { server, post } = start();
  const api = parse((await server.inject("/openapi.yaml")).body);
  const { example } = api.paths["/v1/optimize"].post.requestBody.content["application/json"];
  const scop = JSON.parse((await post({ ...example, options: { emit: "scop" } })).json().code);
  expect((await post({ scop, options: { force: true } })).json().code).toMatch(/void scale\w*\(/);
});

test("a header on the server's disk is not read", async () => {
  const folder = scratchFolder({ "real.h": "typedef float real;\n#error from the disk\n" });
  const source = `#include "${join(folder, "real.h")}"\n#include "real.h"\n${SOURCE}`;
  const { body } = await start().post({ source, path: join(folder, "a.c"), options: { includeDirectories: [folder] } });
  expect(body).not.toMatch(/from the disk|"optimized"/);
});

test.each([
  [{ source: "int x;\n /* open", path: "é.c" }, 400, { file: "é.c", line: 2, column: 2 }],
  [{ source: "", options: { tileSizes: ["8"] } }, 400, { pointer: "/options/tileSizes/0" }],
  [{ source: "", files: { "a.h": 1 } }, 400, { pointer: "/files/a.h" }],
  [{ source: "", host: {} }, 400, { pointer: "/host" }],
  [{ source: "", scop: {} }, 400, { detail: "the request: expected either source or scop" }],
  [{ scop: { name: "f", arrays: 1, statements: [] } }, 400, { detail: "/scop: arrays: expected array" }],
  [`{"scop": {"name": ${"[".repeat(40_000)}${"]".repeat(40_000)}}}`, 400, { pointer: "/scop" }],
  [{}, 400, { detail: "the request: expected either source or scop" }],
  ["[]", 400, { detail: "the request: expected object" }],
  ['{"source": ', 400, { title: "Bad Request" }],
  [{ source: " ".repeat(100_000) }, 413, { detail: "the body is larger than the limit of 100000 bytes" }],
])("bad request %# gets a problem that says where", async (payload, status, members) => {
  const response = await start().post(payload);
  expect([response.statusCode, response.headers["content-type"]]).toEqual([
    status,
    "application/problem+json; charset=utf-8",
  ]);
  expect(response.json()).toMatchObject({ status, ...members });
  expect(Value.Check(ProblemSchema, response.json())).toBe(true);
});

test("other media types, methods and routes get problems too", async () => {
  const { server, post } = start();
  expect((await post("int x;", "text/plain")).json()).toMatchObject({ status: 415 });
  expect(await server.inject("/v1/optimize")).toMatchObject({ statusCode: 405, headers: { allow: "POST" } });
  expect((await server.inject("/v2/optimize")).json()).toMatchObject({ status: 404 });
});

test("logs hold no source text, not even after an internal error", async () => {
  const { server, post, log } = start();
  server.get("/fail", () => Promise.reject(new Error("secret\n    at secret")));
  await post({ source: `typedef float real;\n${SOURCE}`, path: "secret.c" });
  await post({ source: "#error secret\n" });
  await post('{"secret');
  const failure = await server.inject("/fail");
  expect(failure.statusCode).toBe(500);
  expect(log.join("")).toContain("internal error");
  expect(log.join("") + failure.body).not.toContain("secret");
});

test("serve listens on loopback, refuses a taken port, and ends cleanly on SIGTERM", async () => {
  const child = spawn(process.execPath, [COMMAND, "serve", "--port", "0"]);
  try {
    const [line] = await once(createInterface(child.stdout), "line");
    const url = new URL(/http:\S+/.exec(JSON.parse(line).msg)![0]);
    expect(url.hostname).toBe("127.0.0.1");
    const body = JSON.stringify({ source: readFileSync(new URL("../../examples/matmul.c", import.meta.url), "utf8") });
    const headers = { "content-type": "application/json" };
    const response = await fetch(new URL("/v1/optimize", url), { method: "POST", headers, body });
    expect(await response.json()).toMatchObject({ report: { regions: [{ status: "optimized" }] } });
    const second = await loopwright(["serve", "--port", url.port]);
    expect(second).toMatchObject({ status: 2, stderr: expect.stringContaining("address already in use") });
  } finally {
    child.kill("SIGTERM");
  }
  expect(await once(child, "exit")).toEqual([0, null]);
});

test("a tuning comes as data, and a newer one is refused by its version", async () => {
  const read = (name: string) => readFileSync(new URL(`../pipeline/${name}`, import.meta.url), "utf8");
  const [{ post }, source] = [start(), read("tuning-v1.c").split("\n\n")[0]];
  const tuned = await post({ source, tuning: JSON.parse(read("tuning-v1.json")) as object });
  expect(tuned.json()).toMatchObject({ report: { regions: [{ tuned: true, tileSizes: [24, 40] }] } });
  const newer = await post({ source, tuning: { version: 2 } });
  expect(newer.json()).toMatchObject({ status: 400, pointer: "/tuning/version" });
});
