import { expect, test, vi } from "vitest";
import { taskOf } from "../../src/server/task.js";
import { PRESETS } from "../../src/machine/targets.js";

test("the key tells apart all that can change an answer, and nothing else", () => {
  const base = { source: "eA==", files: { a: "", b: "" }, options: { size: { n: 1, m: 2 } } };
  const keyOf = (more: object, operation = "optimize" as const) => taskOf(operation, { ...base, ...more }).key;
  const withOptions = (options: object) => keyOf({ options: { ...base.options, ...options } });
  const same = [
    keyOf({}),
    keyOf({ files: { b: "", a: "" }, encoding: "text" }),
    withOptions({ size: { m: 2, n: 1 }, force: false, target: "x86-64-v3" }),
  ];
  expect(new Set(same).size).toBe(1);
  const different = [
    keyOf({}),
    keyOf({}, "dependences"),
    ...[{ source: "" }, { path: "b.c" }, { files: { a: "x", b: "" } }, { encoding: "base64" }].map((more) =>
      keyOf(more),
    ),
    keyOf({ machine: PRESETS.armv7 }),
    keyOf({ machine: { ...PRESETS.armv7, cores: 9 } }),
    keyOf({ tuning: { version: 1, entries: [] } }),
    ...[{ target: "aarch64" }, { fp: "reassociate" }, { defines: ["N"] }, { size: { n: 2 } }].map(withOptions),
  ];
  expect(new Set(different).size).toBe(different.length);
});

test("two builds with one version number share no key", async () => {
  const keys = [];
  for (const build of ["a", "b"]) {
    vi.resetModules();
    vi.stubGlobal("LOOPWRIGHT_BUILD", build);
    keys.push((await import("../../src/server/task.js")).taskOf("optimize", { source: "" }).key);
  }
  vi.unstubAllGlobals();
  expect(keys[0]).not.toBe(keys[1]);
});
