import { expect, test } from "vitest";
import { reindexingsOf } from "../../src/ir/reindexed.js";
import type { Scop } from "../../src/ir/scop.js";
import { normalize, type Freedom } from "../../src/normalize/index.js";
import { modelOf } from "../analysis/from-c.js";
import { normalized } from "./normalized.js";

const SOURCE = `void f(int n, int m, const float *a, const float *w, float *b, float *c) {
#pragma scop
  for (int x = 0; x < n; x++) {
    float sum = 0;
    for (int k = 0; k < 5; k++) sum += w[k] * a[x + k < n ? x + k : n - 1];
    b[x] = sum;
  }
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) c[i + j] += a[i] * w[j];
#pragma endscop
}`;

function outlineOf(scop: Scop) {
  return {
    expanded: scop.arrays.filter(({ expands }) => expands).length,
    statements: scop.statements.length,
    changes: reindexingsOf(scop).length,
  };
}

test.each<[Freedom, ReturnType<typeof outlineOf>]>([
  ["nothing", { expanded: 0, statements: 4, changes: 0 }],
  ["bodies", { expanded: 1, statements: 4, changes: 0 }],
  ["statements", { expanded: 0, statements: 3, changes: 0 }],
  ["domains", { expanded: 0, statements: 4, changes: 0 }],
  ["variables", { expanded: 0, statements: 4, changes: 1 }],
])("the freedom %s admits its normalizations and those of the freedoms before it", async (freedom, outline) => {
  expect(outlineOf(normalized(await modelOf(SOURCE), freedom))).toEqual(outline);
});

test("a normalization that runs out of work is left out", async () => {
  const source = await modelOf(SOURCE);
  expect(normalize(source, "variables", { reassociate: false, typicalInstance: () => new Map() }, 0)).toBe(source);
});
