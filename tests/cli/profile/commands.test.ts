/** From a recorded run to a build with its profile. */
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { coldFunctionsIn } from "../../../src/cli/profile/file.js";
import { findGcc, run, scratchFolder } from "../../support/c.js";
import { loopwright } from "../../support/command.js";
import { cc, SCALE } from "../../support/launcher.js";

const gcc = findGcc();
const FLAGS = ["-O2", "-ffp-contract=off", "-Wall", "-Werror"];
const MAIN = `#include <stdio.h>
void add(int n, double (*a)[n], double (*b)[n]) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) a[i][j] += b[i][j] /* </pre><script> */;
}
void unused(int n, double a[n][n]) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) a[i][j] -= 1;
}
static double a[600][600] = {{1}}, b[600][600] = {{2}};
int main(void) {
  for (int round = 0; round < 100; round++) add(600, a, b), fflush(stdout);
  for (int round = 0; round < 30; round++) add(600, a, a), fflush(stdout);
  for (int round = 0; round < 1000; round++) add(2, (void *)a, (void *)b), fflush(stdout);
  printf("%a\\n", a[0][0]);
}
`;
const cwd = scratchFolder({
  "src/m<a>in.c": MAIN,
  "src/cold.c": SCALE,
  "src/none.c": "#define FOREVER for (;;)\nint none;\n",
  "build/.keep": "",
});
const build = join(cwd, "build");
const SOURCES = ["../src/m<a>in.c", "../src/cold.c", "../src/none.c"];
let printed = "";

beforeAll(async () => {
  if (!gcc) return;
  expect(await cc(build, ["--profile-generate", gcc, ...FLAGS, ...SOURCES])).toMatchObject({ status: 0, stderr: "" });
  const early = await loopwright(["profile", "build"], { cwd });
  expect(early).toMatchObject({ status: 2, stderr: "loopwright: error: build holds no run; run the program first\n" });
  await run(join(build, "a.out"));
  printed = (await run(join(build, "a.out"))).stdout;
}, 100_000);

test.skipIf(!gcc)("each failed test of a guard is counted, with its numbers, over all runs", async () => {
  const { stdout } = await loopwright(["profile", "build", "--format", "json"], { cwd });
  const { version, regions } = JSON.parse(stdout);
  expect([version, regions[0].function, regions[0].file, regions[0].calls]).toEqual([1, "add", "src/m<a>in.c", 2260]);
  expect(regions[0].sizes[0]).toMatchObject({ values: { n: 600 }, recurring: ["n"] });
  expect(regions[0].fastPath).toMatchObject({
    calls: 200,
    failures: [
      { kind: "overlap", calls: 60, demand: expect.stringMatching(/^[ab] does not overlap [ab]$/), sizes: { n: 600 } },
      { kind: "size", calls: 2000, demand: expect.stringMatching(/\bn >= \d+/), sizes: { n: 2 } },
    ],
  });
  expect(regions.reduce((sum: number, { share }: { share: number }) => sum + share, 0)).toBeLessThan(1.0001);
  expect(existsSync(join(build, "loopwright-profile.json"))).toBe(true);
});

test.skipIf(!gcc)("the text and the page show the hot nest first, and the user's text stays text", async () => {
  const { stdout } = await loopwright(["profile", "build", "--html", "page.html"], { cwd });
  expect(stdout).toMatch(/^2 runs took .*\n\n *[\d.]+% {2}src\/m<a>in.c:3:3: loop nest in add: optimized/);
  expect(stdout).toContain("the fast path ran in 200 calls");
  expect(stdout).toMatch(/the original loops ran in 2,000 calls.*\n +for example with n = 2\b/);
  // Most of its time is in the fast path, and no profile would help the calls with n = 2.
  expect(stdout).not.toContain("try: build with --profile-use");
  const page = readFileSync(join(cwd, "page.html"), "utf8");
  expect(page).toMatch(/<svg[^]*<rect[^]*a\[i\]\[j\] \+= b\[i\]\[j\]/);
  expect(page).not.toMatch(/<script|<a>/);
});

test.skipIf(!gcc)("a build with the profile leaves cold nests and files alone, and prints the same", async () => {
  await loopwright(["profile", "build", "-o", "hot.json"], { cwd });
  const stored = readFileSync(join(cwd, "hot.json"), "utf8");
  expect(JSON.parse(stored).sources.map(({ file }: { file: string }) => file)).toEqual([
    "src/cold.c",
    "src/m<a>in.c",
    "src/none.c",
  ]);
  expect(stored).not.toContain(cwd);

  writeFileSync(join(cwd, "loopwright.json"), '{"version": 1, "profile": "hot.json"}');
  const { stdout, stderr } = await cc(build, ["--report", "-", gcc!, ...FLAGS, "-MMD", "-c", ...SOURCES]);
  const [hot, cold, none] = stdout.split("\n", 3).map((line) => JSON.parse(line));
  expect([stderr, cold.cause.code, none.cause.code]).toEqual(["", "cold", "cold"]);
  expect(hot.regions.slice(0, 2)).toMatchObject([{ status: "optimized" }, { reasons: [{ code: "cold" }] }]);
  for (const name of ["cold.d", "m<a>in.d"]) expect(readFileSync(join(build, name), "utf8")).toContain("hot.json:");
  await run(gcc!, ["cold.o", "m<a>in.o", "-o", "fast"], { cwd: build });
  expect((await run(join(build, "fast"))).stdout).toBe(printed);
});

test.skipIf(!gcc)("a build that nobody watches passes over cold functions, and gives the same object", async () => {
  const watched = readFileSync(join(build, "m<a>in.o"));
  expect(await cc(build, [gcc!, ...FLAGS, "-c", SOURCES[0]!])).toMatchObject({ status: 0, stderr: "" });
  expect(readFileSync(join(build, "m<a>in.o")).equals(watched)).toBe(true);
  const coldIn = (text: string) =>
    coldFunctionsIn(join(cwd, "src/m<a>in.c"), Buffer.from(text), { profileUse: join(cwd, "hot.json") });
  expect(await coldIn(MAIN)).toContain("unused");
  expect(await coldIn(MAIN)).not.toContain("add");
  expect(await coldIn(MAIN.replace("-= 1", "-= 2"))).toEqual([]);
});

test.skipIf(!gcc)("a damaged profile stops the launcher before the compiler, with its place", async () => {
  const folder = scratchFolder({ "a.c": SCALE, "p.json": '{"version": 1,\n "sources": [{"file": 3}]}' });
  const { status, stderr } = await cc(folder, ["--profile-use", "p.json", gcc!, "-O2", "-c", "a.c"]);
  expect([status, existsSync(join(folder, "a.o"))]).toEqual([2, false]);
  expect(stderr).toMatch(/^p\.json:2:\d+: error: /);
  const explained = await loopwright(["explain", "a.c", "--profile-use", "p.json", "--", gcc!], { cwd: folder });
  expect([explained.status, explained.stderr.match(/: error: /g)?.length]).toEqual([2, 1]);
});

test.skipIf(!gcc)("runs of an earlier build are left out, and --reset deletes them", async () => {
  const rebuilt = await cc(build, ["--profile-generate", "--no-config", gcc!, ...FLAGS, "-DCHANGED", ...SOURCES]);
  expect(rebuilt.stderr).toBe("");
  expect((await loopwright(["profile"], { cwd })).stderr).toContain("is of an earlier build");
  await loopwright(["profile", "--reset"], { cwd });
  expect((await loopwright(["profile"], { cwd })).stderr).toContain("holds no run");
});

test.skipIf(!gcc)("a hot nest gets suggestions that were tried at its recorded sizes", async () => {
  const source = `#include <stdio.h>
static float a[700][700] = {{1}};
void halve(int n, float (*b)[n]) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) {
      if (b[i][j] < 0) puts("negative");
      b[i][j] *= 0.999f;
    }
}
int main(void) { for (int round = 0; round < 60; round++) halve(700, a), fflush(stdout); }
`;
  const folder = scratchFolder({ "a.c": source, "forced.h": "" });
  await cc(folder, ["--profile-generate", gcc!, ...FLAGS, "-include", "forced.h", "a.c"]);
  await run(join(folder, "a.out"));
  const { regions } = JSON.parse((await loopwright(["profile", "--format", "json"], { cwd: folder })).stdout);
  const [{ edits, estimate }] = regions[0].suggestions;
  expect(source.slice(edits[0].start, edits[0].end)).toBe('if (b[i][j] < 0) puts("negative");');
  expect(estimate).toMatchObject({ sizes: { n: 700 }, guessed: [] });

  // Once the nests are gone, so is their time.
  writeFileSync(join(folder, "a.c"), "int main(void) {}\n");
  await cc(folder, ["--profile-generate", gcc!, ...FLAGS, "a.c"]);
  expect((await loopwright(["profile"], { cwd: folder })).stderr).toContain("is of an earlier build");
});
