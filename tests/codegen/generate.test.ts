import { describe, expect, test } from "vitest";
import { printFunction } from "../../src/codegen/c/function.js";
import { generateAst } from "../../src/pipeline/generate.js";
import { readScopJson } from "../../src/frontend/formats/json/read.js";
import { LP64 } from "../../src/ir/types.js";
import { compileAndRun, findGcc } from "../support/c.js";

const gcc = findGcc();
const floor = Math.floor;
const mod = (a: number, b: number) => a - b * floor(a / b);

/** Each statement is given twice: in isl's notation, and as functions that the test enumerates. */
const CASES = {
  "a skew with a stride": [
    [
      "0 <= i < n and 0 <= j <= i",
      "2i + 3j, j",
      (i, j, n) => i >= 0 && i < n && j >= 0 && j <= i,
      (i, j) => [2 * i + 3 * j, j],
    ],
  ],
  "a diamond of determinant two": [
    [
      "0 <= i < n and -3 <= j < n",
      "i + j, i - j",
      (i, j, n) => i >= 0 && i < n && j >= -3 && j < n,
      (i, j) => [i + j, i - j],
    ],
  ],
  "tiles over negative values": [
    [
      "-n <= i < n and 0 <= j < 3",
      "floor((i + j) / 4), j, -i",
      (i, j, n) => i >= -n && i < n && j >= 0 && j < 3,
      (i, j) => [floor((i + j) / 4), j, -i],
    ],
  ],
  "a union with a hole and a remainder": [
    [
      "0 <= i < n and 0 <= j < n and (j < i or (j > i and j mod 3 = 1))",
      "j, i",
      (i, j, n) => i >= 0 && i < n && j >= 0 && j < n && (j < i || (j > i && mod(j, 3) === 1)),
      (i, j) => [j, i],
    ],
  ],
  "shifted statements with unrelated bounds": [
    ["0 <= i < n and 0 <= j < 5", "i, j, 0", (i, j, n) => i >= 0 && i < n && j >= 0 && j < 5, (i, j) => [i, j, 0]],
    [
      "0 <= i < 4 and i <= j < n",
      "i + 2, j - 1, 1",
      (i, j, n) => i >= 0 && i < 4 && j >= i && j < n,
      (i, j) => [i + 2, j - 1, 1],
    ],
    ["0 <= i < n and j = n - i", "i, j, 2", (i, j, n) => i >= 0 && i < n && j === n - i, (i, j) => [i, j, 2]],
  ],
};
const SIZES = [-1, 0, 1, 2, 7, 12];

function enumerated(statements, n: number) {
  const points = [];
  for (const [id, [, , holds, time]] of statements.entries()) {
    for (let i = -15; i <= 15; i++)
      for (let j = -15; j <= 15; j++) if (holds(i, j, n)) points.push({ id, i, j, time: time(i, j) });
  }
  points.sort((a, b) => a.time.map((value, at) => value - b.time[at]).find((gap) => gap !== 0) ?? 0);
  return points.reduce((hash, { id, i, j }) => (Math.imul(hash, 31) + 10000 * id + 100 * i + j) >>> 0, 1);
}

describe.skipIf(!gcc)("generated loops run each instance once, in the schedule's order", () => {
  test.each(Object.entries(CASES))("%s", async (_, statements) => {
    const document = {
      name: "scan",
      parameters: ["n"],
      arrays: [{ name: "hash", type: "unsigned int", extents: ["1"] }],
      statements: statements.map(([domain, schedule], id) => ({
        domain: `{ S${id}[i, j] : ${domain} }`,
        schedule: `{ S${id}[i, j] -> [${schedule}] }`,
        body: `hash[0] = hash[0] * 31 + ${10000 * id} + 100 * i + j;`,
      })),
    };
    const [scop] = await readScopJson(JSON.stringify(document), "scan.json", LP64);
    const program = { scop, ...generateAst(scop, scop.schedule, {}), summary: "as given" };
    const calls = SIZES.map((n) => `{ unsigned hash = 1; scan(${n}, &hash); printf("%u\\n", hash); }`).join("\n");
    const source = `#include <stdio.h>\n${printFunction(program, { threading: { runtime: "none" } }).code}\nint main(void) { ${calls} }`;
    expect(await compileAndRun(gcc!, source)).toBe(SIZES.map((n) => `${enumerated(statements, n)}\n`).join(""));
  });
});
