import { describe, expect, test } from "vitest";
import { certify } from "../../../../src/check/certificate.js";
import { routesOf } from "../../../../src/frontend/formats/isl/routes.js";
import { parseIslSchedule } from "../../../../src/frontend/formats/isl/parse-tree.js";
import { printIslTree } from "../../../../src/frontend/formats/isl/print-tree.js";
import { readScopJson } from "../../../../src/frontend/formats/json/read.js";
import { subtreesOf, type ScheduleTree } from "../../../../src/ir/schedule-tree.js";
import { iteratorNames, statementNamed, type Scop } from "../../../../src/ir/scop.js";
import { LP64 } from "../../../../src/ir/types.js";
import { runStages } from "../../../../src/pipeline/stages.js";
import { evaluate } from "../../../../src/polyhedral/affine.js";
import { openRequest } from "../../../../src/pipeline/request.js";
import { contains } from "../../../polyhedral/membership.js";
import { askIsl, islCompiler } from "./tools.js";

const [scop] = readScopJson(
  JSON.stringify({
    name: "rows",
    parameters: ["max"],
    arrays: [{ name: "a", type: "double", extents: ["max", "max"] }],
    statements: [
      { domain: "{ S[i] : 0 <= i < max }", body: "a[i][0] = 1;" },
      { domain: "{ S[i, j] : 0 <= i < max and 0 < j < max }", body: "a[i][j] = a[i][0];" },
    ],
  }),
  "rows.json",
  LP64,
) as [Scop];

/** The instances in the order of the tree, with all parameters at `size`. */
function orderOf(of: Scop, tree: ScheduleTree, size: number): string[] {
  const points = (count: number): number[][] =>
    count === 0
      ? [[]]
      : points(count - 1).flatMap((rest) => Array.from({ length: size }, (_, last) => [...rest, last]));
  const timed = routesOf(tree).flatMap(({ statement, condition, times }) => {
    const { domain } = statementNamed(of, statement);
    const names = iteratorNames(statementNamed(of, statement));
    return points(names.length).flatMap((point) => {
      const valueOf = (name: string) => point[names.indexOf(name)] ?? size;
      if (!contains(domain, valueOf) || !contains(condition, valueOf)) return [];
      return [{ name: `${statement}(${point.join()})`, time: times.map((time) => evaluate(time, valueOf)) }];
    });
  });
  timed.sort((a, b) => a.time.map((time, at) => time - b.time[at]!).find(Boolean) ?? 0);
  return timed.map(({ name }) => name);
}

const parsed = (text: string) => parseIslSchedule(text, scop, "given");
const DOMAIN = 'domain: "[max] -> { S0[i] : 0 <= i < max; S1[i, j] : 0 <= i < max and 0 < j < max }"';

describe("a schedule that a user wrote", () => {
  test.each([
    ["{ S0[i] -> [i]; S1[i, j] -> [i, -j] }", "S1(0,2) S1(0,1) S0(0) S1(1,2) S1(1,1) S0(1) S1(2,2) S1(2,1) S0(2)"],
    ["{ S0[x] -> [0, -x]; S1[x, y] -> [1, y] }", "S0(2) S0(1) S0(0) S1(0,1) S1(1,1) S1(2,1) S1(0,2) S1(1,2) S1(2,2)"],
    [
      "{ S0[i] -> [0, i] : i != 1; S0[1] -> [2, 0]; S1[i, j] -> [1, t, j, i] : t mod 2 = 0 and t <= i < t + 2 }",
      "S0(0) S0(2) S1(0,1) S1(1,1) S1(0,2) S1(1,2) S1(2,1) S1(2,2) S0(1)",
    ],
    [
      `${DOMAIN}\nchild:\n  sequence:\n  - filter: "{ S0[i] }"\n  - filter: { S1[i, j] }\n    child:\n      schedule: [{ S1[i, j] -> [(j)] }]`,
      "S0(0) S0(1) S0(2) S1(0,1) S1(1,1) S1(2,1) S1(0,2) S1(1,2) S1(2,2)",
    ],
    [
      `{ ${DOMAIN}, child: { set: [ { filter: "{ S0[i] : i != 1; S1[1, j] }", child: { schedule: "L[{ S0[i] -> [(i)]; S1[i, j] -> [(i)] }]" } },
        { filter: "{ S0[1]; S1[i, j] : i != 1 }", child: { schedule: "[{ S0[i] -> [(0)]; S1[i, j] -> [(-i)] }]" } } ] } }`,
      "S0(0) S1(1,1) S1(1,2) S0(2) S1(2,1) S1(2,2) S0(1) S1(0,1) S1(0,2)",
    ],
  ])("runs each instance once, in its order: %#", (text, order) => {
    expect(orderOf(scop, parsed(text), 3).join(" ")).toBe(order);
    expect(certify(scop, parsed(text), { reassociate: false }) ?? "legal").toMatch(/legal|reverses/);
  });

  test("keeps its flags, and its marks for threads and vectors", () => {
    const text = `${DOMAIN}
child:
  mark: "member 0: parallel; member 1: simd; anything else"
  child:
    schedule: "[max_] -> [{ S0[i] -> [(i)]; S1[i, j] -> [(i)] }, { S0[i] -> [(0)]; S1[i, j] -> [(j + max_)] }]"
    permutable: 1
    coincident: [ 1, 0 ]
    options: "{ unroll[1] }"`;
    expect(parsed(text)).toMatchObject({
      permutable: true,
      members: [
        { coincident: true, mark: { kind: "parallel" } },
        { coincident: false, mark: { kind: "simd" } },
      ],
    });
    expect(parsed(`\xef\xbb\xbf${text.replaceAll("\n", "\r\n")}`)).toEqual(parsed(text));
  });

  test.each([
    ["{ S0[i] -> [i] }", "1:1: the schedule gives some instances of S1 no time"],
    ["{ S0[i] -> [t] : t > i; S1[i, j] -> [i] }", "1:1: the schedule gives an instance of S0 several times"],
    ["{ S0[i] -> [i]; S2[i] -> [i] }", "1:1: 'S2' is no statement; there are S0, S1"],
    ["{ S0[i, j] -> [i] }", "1:1: S0 has 1 iterators, not 2"],
    ["[n] -> { S0[i] -> [n - i]; S1[i, j] -> [i] }", "1:1: 'n' is no parameter; there are max"],
    ["\n{ S0[i] -> [i * i] }", "2:15: a product needs a constant factor"],
    [`${DOMAIN}\nchild:\n  schedule: "[{ S0[i] -> [(k)] }]"`, '3:28: "k" is not declared'],
    [`${DOMAIN}\nchild:\n  sequence:\n  - filter: "{ S0[i] }"`, "4:3: some instances of S1 are left out"],
    [
      `${DOMAIN}\nchild:\n  set:\n  - filter: "{ S0[i] }"\n  - filter: "{ S0[0]; S1[i, j] }"`,
      "4:14: some instances of S0 pass two filters",
    ],
    [`${DOMAIN}\nchild:\n  extension: "{ [] -> T[] }"`, "3:15: a schedule cannot add instances"],
    [`${DOMAIN}\nchild:\n  shedule: "[]"`, "3:13: unknown key 'shedule'"],
    [`${DOMAIN}\nchild: [\n`, "not valid YAML"],
  ])("is refused with its place: %#", (text, message) => {
    const attempt = () => {
      try {
        return parsed(text).kind;
      } catch (error) {
        const { place, message } = error as { place: { line: number; column: number }; message: string };
        return `${place.line}:${place.column}: ${message}`;
      }
    };
    expect(attempt()).toContain(message);
  });
});

const KERNELS = `
void product(int n, double c[n][n], double a[n][n], double b[n][n]) {
  for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) {
    double sum = 0;
    for (int k = 0; k < n; k++) sum += a[i][k] * b[k][j];
    c[i][j] = sum;
  }
}
void paths(int floor, int d[floor][floor]) {
  for (int not = 0; not < floor; not++) for (int i = 0; i < floor; i++) for (int j = 0; j < floor; j++)
    d[i][j] = d[i][j] < d[i][not] + d[not][j] ? d[i][j] : d[i][not] + d[not][j];
}
void sweeps(int n, double a[n], double b[n]) {
  for (int t = 0; t < n; t++) {
    for (int i = 1; i < n - 1; i++) b[i] = a[i - 1] + a[i + 1];
    for (int i = 1; i < n - 1; i++) a[i] = b[i];
  }
}`;

describe("the trees of optimized code", async () => {
  const { code, outcomes } = await runStages(openRequest({ source: KERNELS, options: { force: true, emit: "isl" } }));
  const stages = outcomes.map((outcome) => outcome.stages!);
  const texts = stages.map((each) => printIslTree(each.scop, each.final));

  test("have buffers, choices and filters, and are written one after the other", () => {
    const kinds = stages.flatMap(({ final }) => subtreesOf(final).map(({ kind }) => kind));
    expect(kinds).toEqual(expect.arrayContaining(["promote", "choice", "filter"]));
    expect(code.split("---\n")).toEqual(
      ["product:3", "paths:10", "sweeps:14"].map((name, at) => `# region ${name}\n${texts[at]}`),
    );
  });

  test("read back to the same order", () => {
    for (const [at, each] of stages.entries()) {
      const order = orderOf(each.scop, each.final, 9);
      expect(order.length).toBeGreaterThan(100);
      expect(orderOf(each.scop, parseIslSchedule(texts[at]!, each.scop, "tree"), 9)).toEqual(order);
    }
  });

  test.skipIf(!islCompiler)("are read by isl, and keep their order when it prints them again", async () => {
    const answers = await askIsl([...texts.map((text) => `yaml ${text}`), `tree ${texts[2]}`, "yaml nonsense: 1"]);
    expect(answers.map((answer) => answer === "error")).toEqual([false, false, false, false, true]);
    for (const [at, each] of stages.entries())
      expect(orderOf(each.scop, parseIslSchedule(answers[at]!, each.scop, "isl"), 9)).toEqual(
        orderOf(each.scop, each.final, 9),
      );
  });
});
