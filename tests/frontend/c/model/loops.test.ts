import { describe, expect, it } from "vitest";
import { printAffine } from "../../../../src/polyhedral/notation.js";
import { piecesOf } from "../../../../src/polyhedral/set.js";
import { assumed, isSet, kernel, scopOf } from "./read.js";

describe("domains", () => {
  it.each([
    ["for (int i = 0; i < n; i++) a[i] = 0;", "0 <= i < n"],
    ["for (int i = n; i >= 1; --i) a[i] = 0;", "1 <= i <= n"],
    ["for (int i = 1; i <= n; i += 3) a[i] = 0;", "i_trip >= 0 and 3i_trip + 1 <= n"],
    ["for (int i = 0; i != n; i++) a[i] = 0;", "0 <= i < n"],
    ["for (int i = 0; i < (n < m ? n : m); i++) a[i] = 0;", "0 <= i < n and i < m"],
    ["for (int i = n > m ? n : m; i < 50; i++) a[i] = 0;", "i >= n and i >= m and i < 50"],
    ["for (int i = m; i >= 0 && i < n; i++) a[i] = 0;", "0 <= m <= i < n"],
    ["for (int i = 0; i < n; i++) { if (i < m) continue; a[i] = 0; }", "0 <= i < n and i >= m"],
    ["for (int i = 0; i < n; i++) if (i > 2 && b[i] > 0) a[i] = 0;", "3 <= i < n"],
    ["for (int i = 0; i < n; i++) if (m != 0) a[i] = 0;", "0 <= i < n and if_m >= 1"],
  ])("%s runs for %s, in one convex piece", async (source, domain) => {
    const [statement] = (await scopOf(kernel(source))).statements;
    expect(isSet(statement!.domain, domain)).toBe(true);
    expect(piecesOf(statement!.domain)).toHaveLength(1);
  });

  it("rounds a negative quotient toward zero", async () => {
    const scop = await scopOf(kernel("for (int i = -n; i < n; i++) if (i / 3 == 0) a[i] = 0;"));
    expect(isSet(scop.statements[0]!.domain, "-n <= i < n and -2 <= i <= 2")).toBe(true);
  });

  it("leaves a test in the statement where the domain would fall into many pieces", async () => {
    const tests = [0, 1, 2, 3, 4].map((k) => `if (i == x[${k}] && j == x[${k + 5}]) a[i] = ${k}; else`).join(" ");
    const { statements } = await scopOf(
      kernel(`for (int i = 0; i < n; i++) for (int j = 0; j < m; j++) ${tests} a[i] = 9;`),
    );
    expect(Math.max(...statements.map(({ domain }) => piecesOf(domain).length))).toBeLessThanOrEqual(6);
    expect(statements.at(-1)!.body[0]!.kind).toBe("if");
  });

  it("schedules a downward loop by the negated counter", async () => {
    const { schedule } = await scopOf(kernel("for (int i = n; i > 0; i--) a[i] = 0;"));
    const member = schedule.kind === "band" ? schedule.members[0] : undefined;
    expect([member?.counter, printAffine(member!.schedule.get("S0")!)]).toEqual(["@i", "-i"]);
  });

  it("assumes that an unsigned bound does not wrap", async () => {
    const scop = await scopOf("void f(unsigned n, double *a) { for (unsigned i = 0; i < n - 1; i++) a[i] = 0; }");
    expect(isSet(assumed(scop), "n >= 1")).toBe(true);
  });
});

describe("statements", () => {
  const shapes = async (body: string) =>
    (await scopOf(kernel(body))).statements.map((statement) => statement.body.map((action) => action.kind).join());

  it("makes one of each assignment in a chain", async () => {
    expect(await shapes("for (int i = 0; i < n; i++) a[i] = b[i] = 1;")).toEqual(["assign", "assign"]);
  });

  it("keeps a condition on data in one statement, whose write may not happen", async () => {
    const [statement, other] = (await scopOf(kernel("for (int i = 0; i < n; i++) if (b[i] > *a) *a = b[i];")))
      .statements;
    expect(other).toBeUndefined();
    expect(statement!.accesses.filter(({ kind }) => kind !== "read").map(({ kind }) => kind)).toEqual(["may-write"]);
  });

  it("turns an inner loop over data into an action, and leaves its counter free for other loops", async () => {
    const body =
      "int j; for (int i = 0; i < n; i++) { for (j = 0; j < x[i]; j++) a[i] += 1; for (j = 0; j < m; j++) b[j] += 1; }";
    expect(await shapes(body)).toEqual(["declare,assign,while", "assign"]);
  });

  it("makes none for counters, index temporaries and row pointers", async () => {
    const body =
      "for (int i = 0; i < n; i++) { int k = i * m; double *p = a + k; for (int j = 0; j < m; j++) *p++ = 0; }";
    expect(await shapes(body)).toEqual(["assign"]);
  });
});

describe("values after the region", () => {
  const loop = "int i; double s = 0; for (i = 0; i < n; i++) s += a[i];";
  const after = async (body: string) => {
    const scop = await scopOf(kernel(body));
    return [scop.exits.map(({ variable }) => variable), scop.arrays.find(({ name }) => name === "s")!.liveOut];
  };

  it("are left out where nothing reads them", async () => {
    expect(await after(`${loop} i = 0; s = 1; a[i] = s;`)).toEqual([[], false]);
  });

  it("are kept where an assignment may be to a private copy", async () => {
    const overwritten = "\n#pragma omp parallel private(i, s)\n{ i = 0; s = 1; }\n";
    expect(await after(`${loop}${overwritten}a[i] = s;`)).toEqual([["i"], true]);
  });

  it("are kept where the type of a cast reads them", async () => {
    expect(await after(`${loop} ((int (*)[i + 1])x)[1][0] = 0;`)).toEqual([["i"], false]);
  });

  it("are kept where a later statement may read them", async () => {
    expect(await after(`${loop} if (m) i = 0, s = 1; a[i] = s;`)).toEqual([["i"], true]);
  });

  it("are kept across a goto", async () => {
    expect(await after(`${loop} if (m) goto end; i = 0; s = 1; end: a[i] = s;`)).toEqual([["i"], true]);
  });
});
