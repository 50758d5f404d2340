import { describe, expect, it } from "vitest";
import { compile, findClang, findGcc, outputOf, SANITIZERS } from "../../support/c.js";
import { optimize } from "../../../src/index.js";
import { direct, resultsOf } from "./kernels.js";

const gcc = findGcc(SANITIZERS);
const clang = findClang();

const I = "for (int i = 0; i < n; i++)\n";
const J = "for (int j = 0; j < n; j++)\n";
const K = "for (int k = 0; k < n; k++)\n";
const PRODUCT = `${I}${J}{ float sum = 0;\n${K} sum += F[i][k] * G[k][j];\nH[i][j] = sum; }`;
const SWEEP = `${I}${J} A[i + 1][j + 1] += A[i][j + 2] + A[i + 1][j];`;
const on = (...pragmas: string[]) => pragmas.map((text) => `#pragma ${text}\n`).join("");
const SCRATCH = `${on("omp unroll partial(2)")}${I}{ unsigned t[4];
for (int j = 0; j < 4; j++) t[j] = A[i][j] * 7;
for (int j = 0; j < 4; j++) A[i][j] = t[3 - j]; }`;
const EDGES = `${on("omp unroll full")}for (int i = 0; i < 3; i++)
${on("omp unroll partial(2)")}for (int j = 0; j < n && j < 12 - n; j++) A[i][j] += A[i + 1][j] * 7;`;

const FOLLOWED: [string, string, string[]][] = [
  [
    "tiles a product around its sum",
    on("omp tile sizes(T, 2, WIDTH + 1)") + PRODUCT,
    ["i, j and k are tiled by 4 x 2 x 3"],
  ],
  [
    "interchanges past a private sum",
    on("omp interchange permutation(1, 3, 2)") + PRODUCT,
    ["the loop order is i, k, j"],
  ],
  [
    "moves the summing loop outermost",
    on("omp interchange permutation(3, 1, 2)") + PRODUCT,
    ["the loop order is k, i, j"],
  ],
  ["gives each thread its own sum", on("loopwright parallel") + PRODUCT, ["loop i runs on threads"]],
  [
    "jams the sums of several rows",
    on("loopwright unroll_and_jam(3)") + PRODUCT,
    ["loop i is unrolled by 3 and jammed"],
  ],
  [
    "applies the nearest pragma first",
    on("omp tile sizes(2, 3)", "loopwright skew(1)") + SWEEP,
    ["loop j is skewed by 1 x i", "i and j are tiled by 2 x 3"],
  ],
  [
    "makes a wavefront",
    `${on("loopwright parallel depth(2)", "omp interchange", "loopwright skew(2)")}${SWEEP}`,
    ["loop j is skewed by 2 x i", "the loop order is j, i", "loop i runs on threads"],
  ],
  [
    "applies inner pragmas first, and moves their marks",
    `${on("omp interchange")}${I}${on("loopwright parallel")}${J} A[i + 1][j] += A[i][j];`,
    ["the loop order is j, i", "loop j runs on threads"],
  ],
  ["reads _Pragma, also from a macro", `BACKWARDS ${I} A[0][i] = B[1][i];`, ["loop i is reversed"]],
  [
    "writes out a loop whose length is a macro",
    `${I}${on("omp unroll full")}for (int j = 0; j < LENGTH; j++) A[i][j] += A[i][j + 1];`,
    ["loop j is written out"],
  ],
  ["unrolls a long loop in part", `${on("omp unroll")}${I} A[0][i + 1] += A[0][i];`, ["loop i is unrolled by 4"]],
  ["unrolls a loop that has a scratch array", SCRATCH, ["loop i is unrolled by 2"]],
  ["unrolls a loop that names a bound", EDGES, ["loop j is unrolled by 2", "loop i is written out"]],
  [
    "unrolls a loop with gaps",
    `${on("clang loop unroll_count(3)")}${I} if (i % 2) A[0][i] = 1;`,
    ["loop i is unrolled by 3"],
  ],
  [
    "vectorizes around a loop that is written out",
    `${on("loopwright vectorize")}${I}{\n${on("clang loop unroll(full)")}for (int j = 0; j < 3; j++) F[0][i] += G[j][i]; }`,
    ["loop j is written out", "loop i is a vector loop"],
  ],
  [
    "fuses a range of loops",
    `${on("omp fuse looprange(2, 2)")}{ ${I} A[0][i] = B[0][i];\n${J} A[1][j] = A[0][j + 1];\n${K} A[2][k] = A[1][k]; }`,
    ["loops j and k are fused"],
  ],
  [
    "distributes against the order of the text, and then unrolls each loop",
    `${on("clang loop unroll_count(2) distribute(enable)")}${I}{ B[0][i] = A[0][i]; A[0][i + 1] = B[1][i]; }`,
    ["loop i is distributed into 2 loops", "loop i is unrolled by 2"],
  ],
  [
    "reorders a signed sum",
    `${on("omp interchange")}${I}${J} signedTotal += (int)(A[i][j] & 15);`,
    ["the loop order is j, i"],
  ],
  ["shares a sum among threads", `${on("loopwright parallel")}${I}${J} total += A[i][j];`, ["loop i runs on threads"]],
  [
    "keeps the last value of a private variable",
    `${on("loopwright parallel", "omp reverse")}${I}{ last = F[0][i]; G[0][i] = last * last; }`,
    ["loop i is reversed", "loop i runs on threads"],
  ],
  [
    "tiles the tiles of a loop that starts at a quotient",
    `${on("omp tile sizes(3, 4)")}${I}${on("omp tile sizes(2)")}for (int j = i >> 1; j < n; j++) A[i][j] += 1;`,
    ["j is tiled by 2", "i and j_tile are tiled by 3 x 4"],
  ],
  [
    "names a pointer's loop after the pointer",
    `unsigned *p = A[0], *end = p + n;\n${on("omp reverse")}while (p < end) *p++ += 1;`,
    ["loop p is reversed"],
  ],
  [
    "follows a pragma that a conditional hides from the compiler",
    `#ifdef DIRECT\n${on("omp reverse")}#endif\n${I} A[0][i] = 1;`,
    ["loop i is reversed"],
  ],
];
const PRELUDE = '#define T 4\n#define LENGTH 12\nenum { WIDTH = 2 };\n#define BACKWARDS _Pragma("omp reverse")';

describe("legal pragmas", async () => {
  const bodies = FOLLOWED.map(([, body]) => body);
  const { source, code, regions } = await direct(bodies, { defines: ["DIRECT"] }, PRELUDE);

  it.each(FOLLOWED.map(([name, , notes], at) => [name, notes, at] as const))("%s", (_, notes, at) => {
    expect(regions[at]).toMatchObject([{ status: "optimized", transformations: notes, reasons: [] }]);
    expect(regions[at]![0]!.guards).not.toContain("the sizes are large enough to gain");
  });

  it.skipIf(!gcc)("compute what the source does", async () => {
    const expected = await resultsOf(gcc!, source, bodies.length, ["-O0"]);
    expect(await resultsOf(gcc!, code, bodies.length, ["-O1", "-fopenmp", ...SANITIZERS])).toEqual(expected);
  });

  it.skipIf(!gcc)("add no warning to those on the source's own pragmas", async () => {
    const flags = ["-Wall", "-Wextra", "-fopenmp", "-c"];
    const [before, after] = await Promise.all([source, code].map((text) => compile(gcc!, text, flags)));
    const warningsIn = (text: string) => text.match(/warning: .*/g);
    expect(warningsIn(before!.warnings)!.length).toBeGreaterThan(10);
    expect(warningsIn(after!.warnings)).toEqual(warningsIn(before!.warnings));
  });

  it("are not applied again to the output", async () => {
    const again = await optimize({ source: code, options: { defines: ["DIRECT"] } });
    expect(again.code).toBe(code);
    expect(again.report.regions.flatMap(({ reasons }) => reasons.map((reason) => reason.code))).toEqual(
      bodies.map(() => "already-optimized"),
    );
  });

  it("write out the copies", async () => {
    const nest = `${on("omp unroll full")}for (int j = 0; j < LENGTH; j++) B[j][j] = A[j][j] * 7;`;
    expect((await direct([nest], {}, PRELUDE)).code.match(/\* (?:\(unsigned int\))?7/g)).toHaveLength(12 + 1);
  });

  it("write out copies that declare a buffer or a bound", async () => {
    expect((await direct([SCRATCH])).code).not.toMatch(/i_copy < 2;/);
    const { code } = await direct([EDGES]);
    expect(code.match(/const long long j_strip_edge/g)).toHaveLength(3);
    expect(code).not.toMatch("i_copy");
  });
});

const REFUSED: [string, string, string, string][] = [
  [
    "omp interchange",
    SWEEP,
    "the read of A[i][j + 2] would come before the write of A[i + 1][j + 1], which it must follow",
    "(i = 0, j = 1) writes A[1][2] and (i = 1, j = 0) reads it",
  ],
  [
    "loopwright parallel",
    "for (int i = 2; i < n; i += 3) A[0][i] = A[0][i + 3];",
    "the write of A[0][i] would run at the same time as the read of A[0][i + 3], which it must follow",
    "i = 2 reads A[0][5] and i = 5 writes it",
  ],
  [
    "omp fuse",
    `{ ${I} A[0][i] = 1;\nfor (int j = 1; j < n; j++) B[0][j] = A[0][j]; }`,
    "the read of A[0][j] would come before the write of A[0][i], which it must follow",
    "i = 1 writes A[0][1] and j = 1 reads it",
  ],
  [
    "clang loop distribute(enable)",
    `${I}{ B[0][i] = A[0][i]; A[0][i + 1] = B[0][i]; }`,
    "the read of A[0][i] would come before the write of A[0][i + 1], which it must follow",
    "i = 0 writes A[0][1] and i = 1 reads it",
  ],
];

describe("illegal pragmas", () => {
  it.each(REFUSED)("#pragma %s names the dependence and a pair", async (pragma, nest, cause, pair) => {
    const { source, code, regions } = await direct([on(pragma) + nest]);
    expect(code).toBe(source);
    const [{ status, reasons }] = regions[0]! as [(typeof regions)[0][0]];
    expect(status).toBe("unchanged");
    expect(reasons).toMatchObject([
      { code: "illegal-transformation", message: `#pragma ${pragma} is refused: ${cause}` },
    ]);
    expect(source.slice(reasons[0]!.start, reasons[0]!.end)).toBe(`#pragma ${pragma}`);
    expect(reasons[0]!.notes[0]).toBe(`for example, ${pair}`);
  });

  it("gives the pair as data", async () => {
    const { regions } = await direct([on("omp interchange") + SWEEP]);
    expect(regions[0]![0]!.reasons[0]!.example).toEqual({
      kind: "flow",
      array: "A",
      source: { statement: "S0", iterators: { i: 0, j: 1 } },
      target: { statement: "S0", iterators: { i: 1, j: 0 } },
      parameters: { n: 2 },
    });
  });

  it("counts the trips of a loop that has no counter", async () => {
    const nest = `unsigned *p = A[0], *end = p + n;\n${on("omp reverse")}while (p < end) { p[1] += p[0]; p++; }`;
    const [reason] = (await direct([nest])).regions[0]![0]!.reasons;
    expect(reason!.notes[0]).toBe("for example, trip 0 of p writes p[1] and trip 1 of p reads it");
  });

  it("calls a private variable by its name in the source", async () => {
    const nest = `${I}{ float sum = 0;\n${on("omp reverse")}${J} sum += F[i][j];\nH[0][i] = sum; }`;
    const [reason] = (await direct([nest])).regions[0]![0]!.reasons;
    expect(reason).toMatchObject({
      example: { array: "sum" },
      suggestion: expect.stringContaining("--fp reassociate"),
    });
    expect((await direct([nest], { fp: "reassociate" })).regions[0]![0]!.status).toBe("optimized");
  });
});

describe("pragmas that don't fit their loops", () => {
  const FILL = "A[i][j] = 1;";
  it.each([
    [on("omp tile sizes(2, 2, 2)") + I + J + FILL, "it needs 3 nested loops, and there are only 2"],
    [`${on("omp interchange")}${I}{ ${J}${FILL} ${J} B[i][j] = 1; }`, "loop i holds 2 side by side"],
    [on("loopwright parallel depth(3)") + I + J + FILL, "there is no loop at depth 3"],
    [on("omp unroll full") + I + J + FILL, "loop i has no constant number of iterations"],
    [`${on("omp reverse", "omp unroll full")}for (int i = 0; i < 2; i++) ${J}${FILL}`, "leaves no loop"],
    [on("loopwright vectorize") + I + J + FILL, "the vector loop i would hold another loop"],
    [`${on("omp fuse looprange(2, 2)")}{ ${I}${J}${FILL} ${I}${J}${FILL} }`, "it needs 3 loops, and its block has 2"],
    [`${on("omp fuse")}{ ${I}${J}${FILL} last = 1; ${I}${J}${FILL} }`, "must hold loops and nothing else"],
    [on("omp unroll partial(64)") + I + on("omp unroll partial(64)") + J + FILL, "more than 1024 times"],
  ])("are refused: %#", async (nest, cause) => {
    const { source, code, regions } = await direct([nest]);
    expect(code).toBe(source);
    expect(regions[0]![0]!.reasons).toMatchObject([
      { code: "misplaced-directive", message: expect.stringContaining(cause) },
    ]);
  });

  it.each([
    [on("loopwright parallel") + I + on("loopwright parallel") + J + FILL, {}, "runs on threads already"],
    [on("loopwright parallel") + I + J + FILL, { runtime: "none" as const }, "allow no threads"],
    [`${on("loopwright vectorize")}${I} total += A[0][i];`, {}, "is a reduction"],
    [on("clang loop distribute(enable)") + I + J + FILL, {}, "only one statement or loop"],
  ])("say where they have no effect: %#", async (nest, options, cause) => {
    const { regions } = await direct([nest], options);
    expect(regions[0]).toMatchObject([
      { status: "optimized", reasons: [{ code: "directive-not-applied", message: expect.stringContaining(cause) }] },
    ]);
  });
});

describe.skipIf(!clang)("the order of iterations", () => {
  const NESTS = [
    `${on("omp tile sizes(2, 3)")}for (int i = 1; i < 6; i++) for (int j = 2; j < 9; j += 2) A[i][j] = 1;`,
    `${on("omp interchange permutation(2, 3, 1)")}for (int i = 0; i < 2; i++) for (int j = 0; j < 3; j++) for (int k = 0; k < 2; k++) A[i][2 * j + k] = 1;`,
    `${on("omp reverse")}for (int i = 3; i < 11; i += 3) A[i][i] = 1;`,
    `${on("omp fuse")}{ for (int i = 3; i < 6; i++) A[0][i] = 1; for (int j = 10; j < 20; j += 2) A[1][j] = 1; }`,
  ];

  it("is that of clang's own OpenMP transformations", async (context) => {
    const source = `int A[32][32];\nvoid f(void) {\n${NESTS.join("\n")}\n}\n`;
    const { code, report } = await optimize({ source });
    expect(report.regions.map(({ status }) => status)).toEqual(NESTS.map(() => "optimized"));
    const traced = (text: string) =>
      `#include <stdio.h>\n${text.replace(/\bA\w*\[([^\]]*)\]\[([^\]]*)\] = 1;/g, 'printf("%d,%d ", (int)($1), (int)($2));')}int main(void) { f(); }`;
    const known = await compile(clang!, traced(source), ["-fopenmp", "-fopenmp-version=60"]).catch(() => undefined);
    if (!known && !process.env.LOOPWRIGHT_REQUIRE_TOOLS) context.skip("this clang lacks OpenMP 6.0");
    const expected = await outputOf(known!.program);
    expect(await outputOf((await compile(clang!, traced(source))).program)).not.toBe(expected);
    expect(await outputOf((await compile(clang!, traced(code))).program)).toBe(expected);
    // The pragmas that remain in the fallback still stand before their loops.
    await compile(clang!, code, ["-fopenmp", "-fopenmp-version=60", "-c"]);
  });
});
