import { describe, expect, it } from "vitest";
import { convertBranches } from "../../src/normalize/if-conversion.js";
import { updateOf } from "../../src/analysis/reductions.js";
import { expressionsOf } from "../../src/ir/action.js";
import { isLazy, nodesOf } from "../../src/ir/expression.js";
import { modelOf } from "../analysis/from-c.js";

const ARRAYS =
  "float *restrict a, float *restrict b, float *restrict x, int *restrict p, int *restrict q, float **restrict rows";
const EACH = "for (int i = 1; i < n; i++)";

async function converted(nest: string) {
  const { statements } = convertBranches(
    await modelOf(`int flag; float expf(float); void f(int n, ${ARRAYS}) { ${nest} }`),
  );
  const actions = statements.flatMap(({ body }) => body);
  const nodes = expressionsOf(actions).flatMap((root) => nodesOf(root));
  const form = actions.some(({ kind }) => kind === "if") ? "branch" : nodes.some(isLazy) ? "lazy" : "eager";
  return { statements, nodes, form };
}

describe("if-conversion", () => {
  it.each([
    ["both arms store to one cell", `${EACH} if (a[i] > 0) x[i] = a[i]; else x[i] = 0.1f * a[i];`],
    ["the region stores to the cell anyway", `${EACH} { x[i] += a[i]; if (x[i] < 0) x[i] = 0; }`],
    [
      "two variables change together",
      `${EACH} { float m = 0; int at = 0; for (int j = 0; j < n; j++) if (a[j] > m) { m = a[j]; at = j; } p[i] = at; }`,
    ],
    [
      "two variables swap",
      `${EACH} { float u = a[i], v = b[i]; if (u > v) { float t = u; u = v; v = t; } x[i] = u - 2 * v; }`,
    ],
    ["a load lies between two others", `${EACH} x[i] = a[i - 1] > a[i + 1] ? a[i] : 0;`],
    ["a load lies between the start and another", `${EACH} x[i] = a[i] > 0 ? a[i - 1] : 0;`],
    ["a short circuit guards a safe load", `${EACH} p[i] = q[i] > 0 && q[i - 1] > 0;`],
    ["a truncation can follow the choice", `${EACH} if (a[i] > 255) p[i] = 255; else p[i] = (int)a[i];`],
  ])("leaves no branch where %s", async (_, nest) => {
    expect((await converted(nest)).form).toBe("eager");
  });

  it.each([
    ["a cell is only ever read for certain", `${EACH} if (x[i] < 0) x[i] = 0;`],
    ["the certain stores miss one cell", `for (int i = 2; i < n; i++) x[i] = 0; ${EACH} if (a[i] > 0) x[i] = 1;`],
    ["a load lies past the last certain one", `${EACH} if (a[i] > 0) x[i] = a[i + 1]; else x[i] = 0;`],
    ["a load lies before the start", `${EACH} if (a[i] > 0) x[i] = a[i - 2]; else x[i] = 0;`],
    ["an array is read under the test alone", `${EACH} if (a[i] > 0) x[i] = b[i]; else x[i] = 0;`],
    ["a row is not the certain one", `${EACH} if (rows[i][0] > rows[i - 1][0]) x[i] = rows[i][1]; else x[i] = 0;`],
    ["other threads may set a flag too", `${EACH} if (a[i] > 0) flag = 1;`],
    [
      "a value would double with each test",
      `${EACH} { x[i] = 0; if (p[i]) { ${"if (b[i]) { if (q[i]) x[i] = 1; } else if (a[i]) x[i] = 2;".repeat(30)} } }`,
    ],
    ["a divisor may be zero", `${EACH} if (q[i]) p[i] = 9 / q[i]; else p[i] = 0;`],
    ["a shift may be too far", `${EACH} if (q[i] < 31) p[i] = 1 << q[i]; else p[i] = 0;`],
    ["a truncation may overflow", `${EACH} if (a[i] < 9) p[i] = (int)a[i] + 1; else p[i] = 0;`],
    ["an arm calls the library", `${EACH} if (a[i] > 0) x[i] = expf(a[i]); else x[i] = 0;`],
    ["two elements may be one cell", `${EACH} { x[i] = 0; if (a[i] > 0) { x[i] = 1; x[i] += x[n - i]; } }`],
  ])("keeps the branch where %s", async (_, nest) => {
    expect((await converted(nest)).form).toBe("branch");
  });

  it("makes a signed sum wrap if the source might skip it", async () => {
    const { form, nodes } = await converted(`${EACH} p[i] = q[i] < 9 ? q[i] + 1 : 0;`);
    const sums = nodes.filter((node) => node.kind === "binary" && node.operator === "+");
    expect([form, ...sums.map(({ type }) => type.name)]).toEqual(["eager", "unsigned int"]);
  });

  it("keeps a count a reduction", async () => {
    const { form, statements } = await converted(
      `${EACH} { p[i] = 0; for (int j = 0; j < n; j++) if (a[j] < a[i]) p[i]++; }`,
    );
    expect([form, updateOf(statements[1]!, { reassociate: false })?.operator]).toEqual(["eager", "+"]);
  });

  it("keeps a load that may fault behind its test in a sum", async () => {
    const { form, statements } = await converted(
      `${EACH} { x[i] = 0; for (int j = 0; j < n; j++) if (a[j] < a[i]) x[i] += b[j]; }`,
    );
    expect([form, statements[1]!.accesses.find(({ array }) => array === "b")!.conditional]).toEqual(["lazy", true]);
  });
});
