import { readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { parse } from "yaml";
import { exploding, manyStatements, PAST_A_LIMIT, PRODUCT, scaling } from "../../bench/service/inputs.js";
import { optimize } from "../../src/index.js";
import { PRESETS } from "../../src/machine/targets.js";
import { VERSION } from "../../src/version.js";
import { run, scratchFolder } from "../support/c.js";
import { COMMAND } from "../support/command.js";
import { hasTool } from "../support/tools.js";
import { startService, until } from "./harness.js";

const SOURCE = `void secret_name(int n, real a[n][n]) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) a[i][j] *= 2; /* été */
}
`;
const LATIN_1 = Buffer.from(`typedef float real;\r\n${SOURCE}`, "latin1");

const hasCurl = hasTool("curl");

let service: Awaited<ReturnType<typeof startService>>;
beforeAll(async () => void (service = await startService({ threadFile: join(COMMAND, "../../server/thread.js") })));

test("a source with its headers gets what the library gives", async () => {
  const request = {
    source: `#include "real.h"\n${SOURCE}`,
    files: { "inc/real.h": "typedef float real;" },
    options: { includeDirectories: ["inc"], force: true },
  };
  const { body } = await service.optimize(request);
  expect(body.report.regions).toMatchObject([{ status: "optimized", line: 3 }]);
  expect(body).toEqual(await optimize(request));
});

test("each example in openapi.yaml works, and so does the SCoP of one", async () => {
  const { paths } = parse((await service.get("/openapi.yaml")).body);
  const posts = Object.keys(paths).filter((path) => paths[path].post);
  expect(posts).toEqual(expect.arrayContaining(["/v1/optimize", "/v1/dependences", "/v1/batch", "/v1/jobs"]));
  const exampleOf = (path: string) => paths[path].post.requestBody.content["application/json"].example;
  for (const path of posts) expect((await service.post(path, exampleOf(path))).status, path).toBeLessThan(300);
  const written = await service.optimize({ ...exampleOf("/v1/optimize"), options: { emit: "scop" } });
  const scop = JSON.parse(written.body.code);
  expect((await service.optimize({ scop, options: { force: true } })).body.code).toMatch(/void scale\w*\(/);
});

test("bytes in base64 come back as bytes, the host file of LLVM IR too", async () => {
  const request = { encoding: "base64", source: LATIN_1.toString("base64"), options: { emit: "llvm", force: true } };
  const { body } = await service.optimize(request);
  expect(body.encoding).toBe("base64");
  expect(Buffer.from(body.code, "base64").toString()).toMatch(/^define /m);
  expect(Buffer.from(body.host, "base64").toString("latin1")).toContain("/* été */");
});

test.skipIf(!hasCurl)("curl with no flags but the file gets the code, in the file's own encoding", async () => {
  const cwd = scratchFolder({ "k.c": LATIN_1 });
  const args = ["-s", "--noproxy", "*", "--data-binary", "@k.c", `${service.base}/v1/optimize`];
  const { code } = await optimize({ source: LATIN_1 });
  expect(Buffer.from(code)).not.toEqual(LATIN_1);
  expect((await run("curl", args, { cwd, encoding: "latin1" })).stdout).toBe(Buffer.from(code).toString("latin1"));
});

test("a raw post takes its options from the query, and is the same request as in JSON", async () => {
  const query = "path=k.c&force&tileSizes=24,40&size=n=900&defines=real=float&defines=F(a,b)=a&parallel=false";
  const options = { force: true, tileSizes: [24, 40], size: { n: 900 }, defines: ["real=float", "F(a,b)=a"] };
  const source = `\uFEFF${SOURCE}`;
  const json = await service.optimize({ source, path: "k.c", options: { ...options, parallel: false } });
  const raw = (headers = {}) => service.call("POST", `/v1/optimize?${query}`, { body: Buffer.from(source), headers });
  expect(await raw()).toMatchObject({ body: json.body.code, headers: { "x-cache": "hit" } });
  expect((await raw({ accept: "application/json" })).body).toEqual(json.body);
});

test("the target is x86-64-v3, unless the request names or describes another", async () => {
  const codeFor = async (more: object) => (await service.optimize({ source: PRODUCT, ...more })).body.code;
  const [plain, wide] = [await codeFor({}), await codeFor({ options: { target: "x86-64-v4" } })];
  expect(wide).not.toBe(plain);
  expect(await codeFor({ machine: PRESETS["x86-64-v3"] })).toBe(plain);
  expect(await codeFor({ machine: PRESETS["x86-64-v4"] })).toBe(wide);
  for (const machine of Object.values(PRESETS))
    expect((await service.optimize({ source: "", machine })).status).toBe(200);
});

test("a tuning comes as data, and a newer one is refused by its version", async () => {
  const read = (name: string) => readFileSync(new URL(`../pipeline/${name}`, import.meta.url), "utf8");
  const source = read("tuning-v1.c").split("\n\n")[0];
  const tuned = await service.optimize({ source, tuning: JSON.parse(read("tuning-v1.json")) });
  expect(tuned.body).toMatchObject({ report: { regions: [{ tuned: true, tileSizes: [24, 40] }] } });
  const newer = await service.optimize({ source, tuning: { version: 2 } });
  expect(newer.body).toMatchObject({ status: 400, pointer: "/tuning/version" });
});

test("a header on the server's disk is not read", async () => {
  const folder = scratchFolder({ "real.h": "typedef float real;\n#error from the disk\n" });
  const source = `#include "${join(folder, "real.h")}"\n#include "real.h"\n${SOURCE}`;
  const { body } = await service.optimize({
    source,
    path: join(folder, "a.c"),
    options: { includeDirectories: [folder] },
  });
  expect(body.report.regions[0].reasons[0].message).toContain("real is declared in no file");
  expect(JSON.stringify(body)).not.toContain("from the disk");
});

test("in a batch, each request has its own result or problem", async () => {
  const requests = [{ source: scaling(7) }, { source: "/*" }, { sauce: "" }, { source: scaling(7) }];
  const { results } = (await service.post("/v1/batch", { requests })).body;
  const result = (await service.optimize(requests[0])).body;
  expect(results).toMatchObject([{ result }, { problem: { line: 1 } }, { problem: { pointer: "/sauce" } }, { result }]);
  expect((await service.post("/v1/batch", { requests: [] })).body).toEqual({ results: [] });
  const tooMany = await service.post("/v1/batch", { requests: Array(257).fill({ source: "" }) });
  expect(tooMany.body).toMatchObject({ status: 400, pointer: "/requests", detail: expect.stringContaining("256") });
});

test("a job ends with its result or its problem", async () => {
  const done = await service.untilJob(await service.submit(scaling(8)), "done");
  expect(done.result.report.regions).toMatchObject([{ function: "scale8", status: "optimized" }]);
  expect((await service.untilJob(await service.submit("\n/*"), "failed")).problem).toMatchObject({ line: 2 });
});

test("an answer with statistics, which hold times, is not cached", async () => {
  const request = { source: scaling(9), options: { statistics: true } };
  await service.optimize(request);
  expect((await service.optimize(request)).headers["x-cache"]).toBe("miss");
});

test.each([
  [{ source: "int x;\n /* open", path: "é.c" }, 400, { file: "é.c", line: 2, column: 2 }],
  [{ source: "", options: { tileSizes: ["8"] } }, 400, { pointer: "/options/tileSizes/0" }],
  [{ source: "", files: { "a.h": 1 } }, 400, { pointer: "/files/a.h" }],
  [{ source: "", files: { "i/a.h": "int x;" }, encoding: "base64" }, 400, { pointer: "/files/i~1a.h" }],
  [{ source: "", machine: { ...PRESETS.armv7, name: "*/ x" } }, 400, { pointer: "/machine/name" }],
  [{ source: "", machine: { ...PRESETS.armv7, vectorBytes: 0 } }, 400, { pointer: "/machine/vectorBytes" }],
  [{ source: "", host: {} }, 400, { pointer: "/host" }],
  [{ source: "", scop: {} }, 400, { detail: "the request: expected either source or scop" }],
  [{ scop: { name: "f", arrays: 1, statements: [] } }, 400, { detail: "/scop: arrays: expected array" }],
  [`{"scop": {"name": ${"[".repeat(40_000)}${"]".repeat(40_000)}}}`, 400, { pointer: "/scop" }],
  [{}, 400, { detail: "the request: expected either source or scop" }],
  ["[]", 400, { detail: "the request: expected object" }],
  ['{"source": ', 400, { title: "Bad Request" }],
  [{ source: " ".repeat(1_000_000) }, 413, { detail: "the body is larger than the limit of 1000000 bytes" }],
])("bad request %# gets a problem that says where", async (request, status, members) => {
  expect(await service.optimize(request)).toMatchObject({ status, body: { status, ...members } });
});

test.each([
  ["?forse", {}, "int x;", { status: 400, pointer: "/options/forse" }],
  ["?tileSizes=8,x", {}, "int x;", { status: 400, pointer: "/options/tileSizes/1" }],
  ["?size=n", {}, "int x;", { status: 400, pointer: "/options/size/n" }],
  ["?force", { "content-type": "application/json" }, '{"source": ""}', { status: 400 }],
  ["", { "content-type": "application/json" }, '{"source": "\xe9"}', { detail: expect.stringContaining("base64") }],
  ["", { "content-type": "application/x-www-form-urlencoded" }, '{"source": ""}', { status: 415 }],
  ["", { "content-type": "multipart/form-data; boundary=x" }, "int x;", { status: 415 }],
  ["", { "content-encoding": "gzip" }, "int x;", { status: 415 }],
])("bad post %# gets a problem", async (query, headers, text, problem) => {
  const body = Buffer.from(text, "latin1");
  expect((await service.call("POST", `/v1/optimize${query}`, { body, headers })).body).toMatchObject(problem);
});

test("other methods, routes and URLs get problems too", async () => {
  expect(await service.get("/v1/optimize")).toMatchObject({ body: { status: 405 }, headers: { allow: "POST" } });
  expect((await service.post("/v1/jobs/x", {})).headers.allow).toBe("GET, DELETE");
  expect((await service.get("/v2/optimize")).body).toMatchObject({ status: 404 });
  expect((await service.get("/v1/%zz")).body).toMatchObject({ status: 400 });
});

test.each(Object.entries(PAST_A_LIMIT))(
  "%s: refused with its place, and the next request succeeds",
  async (name, request) => {
    expect((await service.optimize(request)).body).toMatchObject({ status: 400, line: expect.any(Number) });
    expect((await service.optimize({ source: `${scaling(1)}// ${name}` })).body.report.regions[0].status).toBe(
      "optimized",
    );
  },
);

test.each([
  ["whose sets explode", exploding(), "too-complex"],
  ["with too many statements", manyStatements(401), "region-too-large"],
  ["in a function too long to be parsed", manyStatements(5000).replace("a[i] +", "a[i] + ,"), "region-too-large"],
])("a nest %s comes back as it was, with the reason", async (_name, source, reason) => {
  const { code, report } = (await service.optimize({ source })).body;
  expect(code).toBe(source);
  expect(report.regions[0].reasons[0].code).toBe(reason);
});

test("probes, the version and metrics answer, and no label comes from a request", async () => {
  for (const path of ["/healthz", "/readyz"]) expect((await service.get(path)).body).toEqual({ status: "ok" });
  expect((await service.get("/version")).body).toEqual({ version: VERSION });
  await service.optimize({ source: scaling(10) });
  for (const path of ["/made-up", "/v1/jobs/made-up", "/docs/static/made-up"])
    expect((await service.get(path)).status).toBe(404);
  expect(await service.metric('regions_total{status="optimized"}')).toBeGreaterThan(0);
  expect(await service.metric('http_request_duration_seconds_count{route="/v1/jobs/:id",status="404"}')).toBe(1);
  expect((await service.get("/metrics")).body).not.toContain("made-up");
});

test("/docs takes everything from the service itself", async () => {
  const page = await service.get("/docs");
  expect(page.headers["content-security-policy"]).toMatch(/^default-src 'self';/);
  const links = [...page.body.matchAll(/(?:src|href)="([^"]*)"/g)].map(([, link]) => link);
  expect(links).toContain("/docs/static/swagger-ui-bundle.js");
  for (const link of links) {
    expect(link).toMatch(/^\/docs\//);
    expect((await service.get(link)).status).toBe(200);
  }
  expect((await service.get("/docs/json")).body).toEqual(parse((await service.get("/openapi.yaml")).body));
});

test("logs carry the request's id, and none of its text", async () => {
  const named = await service.optimize(
    { source: "#error secret\n", path: "secret.c" },
    { headers: { "x-request-id": "ci-7" } },
  );
  await service.optimize('{"secret');
  await service.get("/secret");
  const body = SOURCE;
  const last = await service.call("POST", "/v1/optimize?defines=secret", {
    body,
    headers: { "x-request-id": "secret text" },
  });
  expect(named.headers["x-request-id"]).toBe("ci-7");
  for (const { headers } of [named, last])
    await until(() => expect(service.log.join("")).toContain(`"reqId":"${headers["x-request-id"]}"`));
  expect(service.log.join("")).not.toContain("secret");
});
