import { describe, expect, it } from "vitest";
import { readC } from "../../../../src/frontend/c/index.js";
import { LP64 } from "../../../../src/ir/types.js";

const LOOP = "for (int i = 0; i < n; i++) a[i] = 1;\n";
const NEST = "for (int j = 0; j < n; j++)\n" + LOOP;

async function read(text: string, pragmas = true) {
  const input = { path: "a.c", text, includeDirectories: [], defines: [], readFile: () => undefined, pragmas };
  return (await readC({ ...input, dataModel: LP64 })).regions;
}

const inFunction = (body: string) => `void g(void); void f(int n, int *a) {\n${body}\n}\n`;

/** For each region, the kinds of its transformations, or the number of its statements, and the codes of its remarks. */
async function outline(body: string, pragmas = true) {
  return (await read(inFunction(body), pragmas)).map(({ scop, remarks }) =>
    [
      ...(scop?.directions?.directives.map(({ transformation }) => transformation.kind) ?? []),
      ...(scop && !scop.directions ? [scop.statements.length] : []),
      ...remarks.map(({ code }) => code),
    ].join(" "),
  );
}

describe("regions", () => {
  it.each([
    [
      "keeps a directed nest apart from its neighbours",
      `${LOOP}${LOOP}#pragma omp reverse\n${LOOP}${LOOP}`,
      ["2", "reverse", "1"],
    ],
    [
      "does so in a marked region too",
      `#pragma scop\n${LOOP}#pragma omp unroll\n${LOOP}#pragma endscop`,
      ["1", "unroll"],
    ],
    [
      "orders a stack from the loop outwards",
      `#pragma omp reverse\n#pragma omp interchange\n${NEST}`,
      ["interchange reverse"],
    ],
    ["takes the body of an if", `if (n > 2)\n#pragma omp reverse\n${LOOP}else\n${LOOP}`, ["reverse", "1"]],
    [
      "finds a directed loop in a rejected nest",
      `while (n--) { g();\n#pragma omp reverse\n${LOOP}}`,
      ["call-with-effects", "reverse"],
    ],
    ["leaves a nest alone on request", `#pragma loopwright off\n${NEST}${LOOP}`, ["user-directive", "1"]],
    ["leaves a block alone on request", `#pragma loopwright off\n{ ${LOOP}${LOOP} }`, ["user-directive"]],
    [
      "leaves a marked region alone on request",
      `#pragma loopwright off\n{\n#pragma scop\n${LOOP}#pragma endscop\n}`,
      ["user-directive"],
    ],
    [
      "leaves a transformation under a worksharing loop to the compiler",
      `#pragma omp parallel for\n#pragma omp tile sizes(4)\n${NEST}`,
      ["user-directive directive-not-applied"],
    ],
    [
      "leaves a worksharing loop under a transformation too",
      `#pragma omp unroll\n#pragma omp simd\n${NEST}`,
      ["misplaced-directive"],
    ],
    [
      "leaves clang's vector hints to clang",
      `#pragma clang loop unroll_count(2) vectorize(enable)\n${NEST}`,
      ["user-directive", "1"],
    ],
    [
      "leaves a skipped pragma to the compiler",
      `#ifdef _OPENMP\n#pragma omp reverse\n#endif\n${LOOP}`,
      ["user-directive"],
    ],
    [
      "replaces no loop under an OpenMP transformation that it cannot follow",
      `#pragma omp tile sizes(2, 2)\nfor (int j = 1; j < n; j *= 2)\n${LOOP}`,
      ["non-affine-bound directive-not-applied"],
    ],
    [
      "tells of a pragma outside the marked regions",
      `#pragma omp reverse\n${LOOP}#pragma scop\n${LOOP}#pragma endscop`,
      ["directive-not-applied", "1"],
    ],
    [
      "tells of a pragma on a loop that ends by data",
      `for (int j = 0; j < n; j++)\n#pragma omp reverse\nfor (int i = 0; a[i]; i++) a[i]--;`,
      ["directive-not-applied", "non-affine-bound"],
    ],
  ])("%s", async (_, body, expected) => {
    expect(await outline(body)).toEqual(expected);
  });

  it("joins the loops as if the pragmas were absent, where they are passed over", async () => {
    const body = `#pragma omp tile sizes(0)\n${LOOP}#pragma loopwright off\n${LOOP}#pragma omp fuse\n{ ${LOOP}${LOOP} }`;
    expect(await outline(body, false)).toEqual(["4"]);
    const [{ span }] = (await read(inFunction(body), false)) as [Awaited<ReturnType<typeof read>>[0]];
    expect(inFunction(body).slice(span.start, span.end)).toBe(body);
  });

  it("reads a pragma with CRLF, a continued line and comments", async () => {
    const text = inFunction(`# pragma  omp tile \\\n sizes(/* rows */ 2,\t0x10) // why\n${NEST}`).replaceAll(
      "\n",
      "\r\n",
    );
    const [region] = await read(text);
    expect(region!.scop!.directions!.directives).toMatchObject([{ transformation: { kind: "tile", sizes: [2, 16] } }]);
  });
});

describe("a malformed pragma", () => {
  it.each([
    ["omp tile", "tile needs a sizes clause"],
    ["omp tile sizes(0)", "from 1 to 1048576, not 0"],
    ["omp tile sizes(n)", "n is no integer constant"],
    ["omp tile sizes(2,)", "needs integers in parentheses"],
    ["omp tile sizes(1 / 0)", "no integer constant"],
    ["omp tile sizes(2.5)", "no integer constant"],
    ["omp tile sizes(2", "never closed"],
    ["omp tile sizes(2) apply(grid: reverse)", "takes sizes, not apply"],
    ["omp unroll full partial(2)", "only one clause"],
    ["omp unroll(4)", "a clause must stand between"],
    ["omp interchange permutation(1, 1)", "each place from 1 to 2 once"],
    ["omp reverse now", "takes no clause"],
    ["omp fuse looprange(1)", "the first loop and a count"],
    ["clang loop unroll(often)", "takes enable, full or disable"],
    ["loopwright", "expected skew"],
    ["loopwright paralel", "not paralel"],
    ["loopwright unroll_and_jam", "needs integers"],
    ["loopwright parallel vectorize", "takes depth, not vectorize"],
  ])("#pragma %s is reported at its place", async (text, cause) => {
    const [region] = await read(inFunction(`  #pragma ${text}\n${LOOP}`));
    expect(region!.scop).toBeUndefined();
    expect(region!.remarks).toMatchObject([
      { code: "malformed-directive", message: expect.stringContaining(cause), span: { line: 2, column: 3 } },
    ]);
  });
});

describe("a misplaced pragma", () => {
  it.each([
    ["before an assignment", inFunction("#pragma omp reverse\na[0] = 1;")],
    ["at the end of a block", inFunction("#pragma omp reverse")],
    ["before a block", inFunction(`#pragma omp reverse\n{ ${LOOP} }`)],
    ["that fuses one loop", inFunction(`#pragma omp fuse\n${LOOP}`)],
    ["in a loop's body", inFunction("for (int i = 0; i < n; i++) {\n#pragma loopwright parallel\na[i] = 1; }")],
    ["inside a statement", inFunction(`for (int i = 0; i < n; i++) a[i] =\n#pragma omp reverse\n1;`)],
    ["outside a function", `#pragma loopwright parallel\n${inFunction(LOOP)}`],
  ])("%s is reported at its place", async (_, text) => {
    const remarks = (await read(text)).flatMap((region) => region.remarks);
    expect(remarks).toMatchObject([{ code: "misplaced-directive", span: { start: text.indexOf("#pragma") } }]);
  });
});
