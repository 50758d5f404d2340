import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { expect, test } from "vitest";
import { configurationFor, isExcluded, optionsFor } from "../../src/cli/configuration.js";
import { requestFor } from "../../src/cli/input.js";
import { scratchFolder } from "../support/c.js";

/** Frozen: every later version must read it. */
const VERSION_1 = readFileSync(new URL("configuration-v1.json", import.meta.url), "utf8");
const root = scratchFolder({
  "loopwright.json": `\uFEFF${VERSION_1.replaceAll("\n", "\r\n")}`,
  "src/deep/fast-a.c": "",
  "module/.git": "",
});
const fast = join(root, "src/deep/fast-a.c");

test("options, overrides and flags apply in this order", async () => {
  const { options } = await requestFor(fast, {
    target: "aarch64",
    size: { n: 5 },
    define: ["A=2"],
    includeDirectory: ["i"],
  });
  expect(options).toMatchObject({
    target: "aarch64",
    fp: "reassociate",
    size: { n: 5, m: 8 },
    defines: ["A=1", "A=2"],
  });
  expect(options!.includeDirectories!.map((folder) => resolve(folder))).toEqual([resolve("i"), join(root, "include")]);
  expect(optionsFor(await configurationFor(fast, {}), join(root, "src/b.c"), {}).fp).toBeUndefined();
});

test("patterns start from its folder, and a folder stands for its contents", async () => {
  const configuration = await configurationFor(fast, {});
  const names = ["third_party/.x/a.c", "a.generated.c", "src/third_party/a.c", "third_party.c"];
  expect(names.map((name) => isExcluded(configuration, join(root, name)))).toEqual([true, true, false, false]);
});

test("none is read under --no-config, or from outside a repository", async () => {
  expect(await configurationFor(fast, { config: false })).toBeUndefined();
  expect(await configurationFor(join(root, "module/a.c"), {})).toBeUndefined();
});

test.each([
  ['{ "version": 1,\n  "options": { "fp": "fast" } }', 2, "expected one of exact, reassociate"],
  ['{ "version": 1,\n\n  "options": { "emit": "llvm" } }', 3, "unknown name"],
  ['{ "version": 2, "future": 1 }', 1, "needs a newer one"],
  ['{ "options": {} }', 1, "version"],
  ['{ "version": 1,\n', 2, ""],
])("%j is refused with its place", async (text, line, message) => {
  const config = join(scratchFolder({ "c.json": text }), "c.json");
  await expect(configurationFor(fast, { config })).rejects.toMatchObject({
    place: { file: config, line },
    message: expect.stringContaining(message),
  });
});
