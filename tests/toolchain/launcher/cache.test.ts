import { createHash } from "node:crypto";
import { readdirSync, readFileSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { lookUp, store } from "../../../src/toolchain/launcher/cache.js";
import { scratchFolder } from "../../support/c.js";

const result = { code: Buffer.from(`caf\xe9${"x".repeat(1000)}`, "latin1"), report: { regions: [] } };
const key = (number: number) => `0${createHash("sha256").update(String(number)).digest("hex").slice(1)}`;
const pathOf = (folder: string, number: number) => join(folder, "v1", "0", key(number));

test("an entry comes back with its bytes, and a damaged or misplaced one is a miss", () => {
  const cache = { folder: scratchFolder(), limitBytes: 2 ** 20 };
  store(cache, key(1), result);
  expect(lookUp(cache, key(1))).toEqual(result);
  const content = readFileSync(pathOf(cache.folder, 1), "utf8");
  writeFileSync(pathOf(cache.folder, 2), content);
  expect(lookUp(cache, key(2))).toBeUndefined();
  for (const damaged of ["", content.slice(0, 500), content.replace("xxx", "xyx")]) {
    writeFileSync(pathOf(cache.folder, 1), damaged);
    expect(lookUp(cache, key(1))).toBeUndefined();
  }
});

test("past its limit it drops what was used longest ago, and no file of another's", () => {
  const cache = { folder: scratchFolder({ "v1/0/notes.txt": "x".repeat(9000) }), limitBytes: 16 * 3500 };
  for (const number of [1, 2, 3]) {
    store(cache, key(number), result);
    utimesSync(pathOf(cache.folder, number), number, number);
  }
  lookUp(cache, key(1));
  store(cache, key(4), result);
  expect(readdirSync(join(cache.folder, "v1/0")).sort()).toEqual([key(1), key(3), key(4), "notes.txt"].sort());
});

test("a folder that cannot be written is an empty cache", () => {
  const cache = { folder: join(scratchFolder({ file: "" }), "file"), limitBytes: 2 ** 20 };
  store(cache, key(1), result);
  expect(lookUp(cache, key(1))).toBeUndefined();
});
