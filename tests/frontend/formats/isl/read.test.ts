import { describe, expect, test } from "vitest";
import { optimize } from "../../../../src/index.js";
import { compile, findGcc, outputOf } from "../../../support/c.js";
import { askIsl, FORCED, islCompiler, refusalOf, savedOnWindows } from "./tools.js";

const gcc = findGcc();
const DOMAIN = 'domain: "[n] -> { S[t, i] : 0 <= t < n and 0 < i < n; Last[] }"\n';
const ACCESSES = `${DOMAIN}schedule: "[n] -> { S[t, i] -> [t, i]; Last[] -> [n, 0] }"
reads: "[n] -> { S[t, i] -> a[j] : i - 1 <= j <= i + 1; Last[] -> a[1] }"
writes: { S[t, i] -> a[i];
  Last[] -> a[0] }
`;
const DEPENDENCES = `${DOMAIN}validity: "{ S[t, i] -> S[t, i + 1]; S[t, i] -> S[t + 1, i]; S[t, i] -> S[t + 1, i - 1]; S[t, i] -> Last[] }"\n`;
/** Its statements are listed against their dependences, and its loop has to count down. */
const BACKWARDS = `domain: "[n] -> { Use[i] : 0 <= i < n; Make[i] : 0 <= i < n }"
validity: "{ Make[i] -> Use[i]; Make[i] -> Make[i - 1] }"\n`;

async function ran(declarations: string, blocks: string[]): Promise<string> {
  const source = `int printf(const char *, ...);\n${declarations}\nint main(void) {\n${blocks.join("\n")}\nreturn 0; }\n`;
  const { program, warnings } = await compile(gcc!, source, ["-O1", "-fopenmp", "-Wall", "-Wextra"]);
  expect(warnings).toBe("");
  return outputOf(program);
}

describe.skipIf(!gcc)("loops from isl notation", () => {
  test("are tiled and run on threads, from accesses as from dependences, and through a printed tree", async () => {
    const blocks = ["for (int t = 0; t < n; t++) for (int i = 1; i < n; i++) S(t, i);\nLast();"];
    for (const source of [ACCESSES, DEPENDENCES]) {
      const { code, report } = await optimize({ source, options: FORCED });
      expect(report.regions).toMatchObject([
        { status: "optimized", parallel: true, tileSizes: expect.arrayContaining([3]) },
      ]);
      const tree = await optimize({ source, options: { ...FORCED, emit: "isl" } });
      blocks.push(code, (await optimize({ source: tree.code })).code);
    }
    const declarations = `static unsigned a[40], hash; static const int n = 29;
#define S(t, i) a[i] = a[i - 1] * 3 + a[i] * 5 + a[i + 1] + t
#define Last() a[0] = a[1]`;
    const framed = blocks.map(
      (block) => `for (int k = 0; k < 40; k++) a[k] = k;\n${block}
hash = 0; for (int k = 0; k < 40; k++) hash = hash * 31 + a[k];\nprintf("%u ", hash);`,
    );
    const hashes = (await ran(declarations, framed)).trim().split(" ");
    expect(hashes).toEqual(Array(5).fill(hashes[0]));
  });

  test("keep the given order where nothing is known of the statements, and respect dependences alone", async () => {
    const map = `[n, min] -> { A[i] -> [i, 1] : 0 <= i < n and i mod 2 = 0; B[i] -> [i, 0] : 0 <= i < min; B[i] -> [9 - i, 2] : min <= i < n }
      # the context, and options for isl
      [n] -> { : n > 0 }
      { [i, j] -> atomic[x] }`;
    const given = await optimize({ source: map, options: FORCED });
    expect(given.report.regions).toMatchObject([{ status: "unchanged", reasons: [{ code: "unknown-effects" }] }]);
    const tree = await optimize({ source: map, options: { emit: "isl" } });
    const again = await optimize({ source: tree.code });
    const backwards = await optimize({
      source: BACKWARDS,
      options: { fusion: "none", parallel: false, prevectorize: false },
    });
    const macros = ["A", "B", "Make", "Use"]
      .map((name) => `#define ${name}(i) printf("${name}%d ", (int)i)`)
      .join("\n");
    const blocks = [given, again, backwards].map(({ code }) => `${code}printf("|");`);
    const [first, second, third] = (await ran(`${macros}\nstatic int n = 7, min = 3, min_ = 3;`, blocks)).split("|");
    expect([first, second]).toEqual(Array(2).fill("B0 A0 B1 B2 A2 B6 A4 B5 B4 A6 B3 "));
    expect(third).toMatch(/^Make6 Make5 Make4 Make3 Make2 Make1 Make0 (Use\d ){7}$/);
  });
});

test.skipIf(!islCompiler)("isl generates code from our trees, also where a statement runs in pieces", async () => {
  const pieces = `domain: "[n] -> { S[i] : 0 <= i < n }"\nschedule: "{ S[i] -> [1, i] : i < 5; S[i] -> [0, -i] : i >= 5 }"`;
  const trees = await Promise.all(
    [ACCESSES, pieces].map((source) => optimize({ source, options: { ...FORCED, emit: "isl" } })),
  );
  const answers = await askIsl(trees.map(({ code }) => `tree ${code}`));
  expect(answers[0]).toContain("Last[]");
  expect(answers[1]).toContain("S[i] -> [0, -i] : 5 <= i < n");
});

test("a file from Windows gives the same loops", async () => {
  const [clean, saved] = await Promise.all(
    [ACCESSES, savedOnWindows(`# café\n${ACCESSES}`)].map((source) => optimize({ source, options: FORCED })),
  );
  expect(saved!.code).toBe(clean!.code);
});

test("a given schedule is followed if it is legal", async () => {
  const statusWith = async (loopSchedule: string) =>
    (await optimize({ source: ACCESSES, options: { loopSchedule } })).report.regions[0]!;
  expect(await statusWith("{ S[t, i] -> [0, 2t + i, t]; Last[] -> [1] }")).toMatchObject({ status: "optimized" });
  const refused = await statusWith("{ S[t, i] -> [0, i, t]; Last[] -> [1] }");
  expect(refused).toMatchObject({ status: "unchanged", reasons: [{ code: "illegal-transformation" }] });
  expect(refused.reasons[0]!.message).toMatch(/of a\[/);
});

test.each([
  [
    `${DEPENDENCES}schedule: "{ S[t, i] -> [0, i, t]; Last[] -> [1] }"`,
    {},
    /^2:12: the schedule breaks a dependence: S\[1, 1\] runs before S\[0, 2\] where n = 3/,
  ],
  ['domain: "{ A[]; B[] }"\nvalidity: "{ A[] -> B[]; B[] -> A[] }"', {}, /^2:12: no order was found/],
  [`${DOMAIN}writes: "{ S[t, i] -> a[i] }"`, {}, /^2:10: accesses need a schedule/],
  ['domain: "{ S[i] : i >= 0 }"', {}, /^1:10: in S, i has no upper bound/],
  [`${DOMAIN}writs: "{ }"`, {}, /^2:9: unknown key 'writs'/],
  [`${DOMAIN}${DOMAIN}`, {}, /^2:1: the key 'domain' is given twice/],
  [ACCESSES, { emit: "llvm" }, /isl notation has no statement bodies, which --emit llvm needs/],
  [ACCESSES, { runtime: "thrd" }, /use --runtime openmp or none/],
])("bad input is refused with its place: %#", async (source, options, message) => {
  expect(await refusalOf(source, options)).toMatch(message);
});

test("takes a lone CR for the end of a line, also of a comment", async () => {
  const source = '# a loop\ndomain: "[n] -> { S[i] : 0 <= i < n }"\nschedule: "{ S[i] -> [-i] }"\n';
  const { code } = await optimize({ source: source.replaceAll("\n", "\r") });
  expect(code).toMatch("for (");
  expect(code).toBe((await optimize({ source })).code);
});
