import { expect, test } from "vitest";
import { exploding, scaling } from "../../bench/service/inputs.js";
import { optimize } from "../../src/index.js";
import { reportDependences } from "../../src/pipeline/dependence-report.js";
import { parseMap } from "../../src/polyhedral/notation.js";
import { isSubset } from "../../src/polyhedral/set.js";

const SOURCE = `void f(int n, float a[n][n], int *sum, int x[n]) {
  for (int i = 1; i < n; i++)
    for (int j = 0; j < n - 2; j++) a[i][j] = a[i - 1][j + 2];
  g();
  for (int i = 0; i < n; i++) *sum += x[i];
  for (int i = 0; i < n; i++) g();
}
`;

test("each dependence has its kind, its places, its distance and a relation that reads back", async () => {
  const [skewed, sum, opaque] = (await reportDependences({ source: SOURCE })).regions;
  const distance = [
    { min: 1, max: 1 },
    { min: -2, max: -2 },
  ];
  expect(skewed).toMatchObject({
    status: "analyzed",
    statements: [{ id: "S0", iterators: ["i", "j"], line: 3 }],
    dependences: [{ kind: "flow", array: "a", source: { statement: "S0" }, distance }],
  });
  const [{ source, target, relation }] = skewed.dependences;
  expect([source, target].map(({ start, end }) => SOURCE.slice(start, end))).toEqual(["a[i][j]", "a[i - 1][j + 2]"]);
  const expected = "[n] -> { S0[i, j] -> S0[i + 1, j - 2] : 1 <= i < n - 1 and 2 <= j < n - 2 and n < 2147483647 }";
  const [found, wanted] = [relation.replace(/ }$/, " and n < 2147483647 }"), expected].map(
    (text) => parseMap(text).parts[0].set,
  );
  expect([isSubset(found, wanted), isSubset(wanted, found)]).toEqual([true, true]);

  expect(sum.dependences.map(({ kind }) => kind).sort()).toEqual(["anti", "flow", "output"]);
  expect(sum.dependences[0]).toMatchObject({ reduction: "+", distance: [{ min: 1 }] });
  expect(sum.assumptions.join()).toMatch(/overlap/);
  expect(opaque).toMatchObject({ status: "rejected", dependences: [], reasons: [{ line: 6 }] });
});

test.each(["scop", "openscop", "jscop"] as const)("a nest written as %s has the same distances", async (emit) => {
  const source = `${SOURCE.split("  g();")[0]}}\n`;
  const { code } = await optimize({
    source,
    options: { emit, reschedule: false, postOptimizations: false, parallel: false },
  });
  const [fromC, fromText] = [await reportDependences({ source }), await reportDependences({ source: code })];
  const [{ kind, distance }] = fromC.regions[0].dependences;
  expect(fromText.regions).toMatchObject([{ dependences: [{ kind, distance }] }]);
});

test("a schedule tree alone is rejected, since it names no accesses", async () => {
  const { code } = await optimize({ source: scaling(1), options: { emit: "isl" } });
  const { regions } = await reportDependences({ source: code });
  expect(regions).toMatchObject([{ status: "rejected", reasons: [{ code: "unsupported-scop" }] }]);
});

test("a nest that is too hard is rejected, not reported as free of dependences", async () => {
  const { regions } = await reportDependences({ source: exploding() });
  expect(regions).toMatchObject([{ status: "rejected", reasons: [{ code: "too-complex" }] }]);
});
