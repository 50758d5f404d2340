import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import type { Tuning } from "../../src/index.js";
import { findGcc, scratchFolder } from "../support/c.js";
import { COMMAND, loopwright } from "../support/command.js";

const gcc = findGcc();
const SOURCE = readFileSync(new URL("../pipeline/tuning-v1.c", import.meta.url), "utf8").split("\n\n")[0]!;
const FROZEN = readFileSync(new URL("../pipeline/tuning-v1.json", import.meta.url), "utf8");
const PRESET = ["--target", "x86-64-v3"];

describe.concurrent("the tuning file", () => {
  test("is found beside the source, can be named, and can be left out", async () => {
    const cwd = scratchFolder({
      "src/a.c": SOURCE,
      "src/a.c.tuning.json": `\uFEFF${FROZEN.replaceAll("\n", "\r\n")}`,
      "b.c": SOURCE,
    });
    const explain = async (...args: string[]) => (await loopwright(["explain", ...PRESET, ...args], { cwd })).stdout;
    expect(await explain("src/a.c")).toContain("tiled by 24 x 40");
    expect(await explain("b.c", "--tuning", "src/a.c.tuning.json")).toContain(", tuned");
    expect(await explain("src/a.c", "--no-tuning")).not.toContain("tuned");
    expect(await loopwright(["explain", "b.c", "--tuning", "none.json"], { cwd })).toMatchObject({ status: 2 });
  });

  test("that is stale makes optimize say so, and succeed", async () => {
    const cwd = scratchFolder({ "a.c": SOURCE, "a.c.tuning.json": FROZEN });
    const { status, stderr } = await loopwright(["optimize", "a.c", "--target", "aarch64"], { cwd });
    expect([status, stderr]).toEqual([
      0,
      "a.c:2:3: remark: the stored tuning is ignored: it was measured for another target [stale-tuning]\n",
    ]);
  });

  test.each([
    ['{"version": 1,\n "entries": [', "2:14: error: not valid JSON"],
    ['{"version": 1,\n "entries": [7]}', "2:14: error: entries[0]: expected object"],
    ['{"version": 3}', "1:13: error: version: version 3 needs a newer loopwright"],
  ])("that is damaged is reported with its place, and not overwritten: %#", async (content, message) => {
    const cwd = scratchFolder({ "a.c": SOURCE, "a.c.tuning.json": content });
    const { status, stderr } = await loopwright(["tune", "a.c"], { cwd });
    expect(status).toBe(2);
    expect(stderr).toContain(`a.c.tuning.json:${message}`);
    expect(readFileSync(join(cwd, "a.c.tuning.json"), "utf8")).toBe(content);
  });
});

test("tune refuses another output than C, and says why", async () => {
  const cwd = scratchFolder({ "a.c": SOURCE });
  const { status, stderr } = await loopwright(["tune", "a.c", "--emit", "opencl"], { cwd });
  expect([status, stderr]).toEqual([2, expect.stringContaining("tune times C output only")]);
});

describe.skipIf(!gcc).concurrent("tune", () => {
  const flags = ["--cc", gcc!, "--size", "n=40"];

  test("stores a winner beside other targets' entries, and optimize then uses it", async () => {
    const cwd = scratchFolder({ "a.c": SOURCE, "a.c.tuning.json": FROZEN });
    const { status, stdout, stderr } = await loopwright(["tune", "a.c", "--budget", "1", ...flags, "--", "-O1"], {
      cwd,
    });
    expect(status).toBe(0);
    expect(stdout).toContain("stored 1 winner in a.c.tuning.json");
    expect(stderr).toMatch(/^\[ *\d+\/1 s\] \* .* the source$/m);
    expect(stderr).not.toMatch(/\r|dropped|DIFFERENT/);
    const { entries } = JSON.parse(readFileSync(join(cwd, "a.c.tuning.json"), "utf8")) as Tuning;
    expect(entries.slice(0, -1)).toEqual((JSON.parse(FROZEN) as Tuning).entries);
    expect(entries.at(-1)).toMatchObject({ function: "transpose", target: { name: "native" } });
    expect((await loopwright(["explain", "a.c"], { cwd })).stdout).toContain(", tuned");
  });

  test("says why a function cannot be timed, and stores nothing", async () => {
    const cwd = scratchFolder({ "a.c": SOURCE.replace("int n,", "int n, void *context,") });
    const { status, stdout } = await loopwright(["tune", "a.c", ...flags], { cwd });
    expect([status, readdirSync(cwd)]).toEqual([2, ["a.c"]]);
    expect(stdout).toContain("not tuned: its parameter context");
  });

  test("keeps the stored entries and leaves no files when it is interrupted", async () => {
    const [cwd, TMPDIR] = [scratchFolder({ "a.c": SOURCE, "a.c.tuning.json": FROZEN }), scratchFolder()];
    const child = spawn(process.execPath, [COMMAND, "tune", "a.c", ...flags], { cwd, env: { ...process.env, TMPDIR } });
    child.stderr.once("data", () => child.kill("SIGINT"));
    expect((await once(child, "exit"))[0]).toBe(130);
    expect(readFileSync(join(cwd, "a.c.tuning.json"), "utf8")).toBe(FROZEN);
    expect(readdirSync(TMPDIR).filter((name) => name.startsWith("loopwright"))).toEqual([]);
  });
});
