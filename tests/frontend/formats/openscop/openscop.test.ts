import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { optimize } from "../../../../src/index.js";
import { compile, findClang, findGcc, outputOf } from "../../../support/c.js";
import { FORCED, refusalOf, savedOnWindows } from "../isl/tools.js";

const gcc = findGcc();
const sample = (name: string) => readFileSync(new URL(name, import.meta.url), "utf8");
const UNTYPED = sample("untyped.scop");
const AS_GIVEN = { reschedule: false, postOptimizations: false, parallel: false };

/** Whether each block leaves the same bits in the arrays as the first, which changes them. */
async function agree(compiler: string, top: string, blocks: string[]): Promise<string> {
  const runs = blocks.map(
    (block, at) => `for (int k = 0; k < 900; k++) cells[k] = start[k] = (k * 37 % 101) / 29.0;\n${block}
${at === 0 ? "__builtin_memcpy(first, cells, sizeof cells);" : ""}
printf("%d", !__builtin_memcmp(first, cells, sizeof cells) && __builtin_memcmp(start, cells, sizeof cells));`,
  );
  const source = `int printf(const char *, ...);\nstatic double cells[900], start[900], first[900];\n${top}
int main(void) {\n${runs.join("\n")}\nreturn 0; }\n`;
  const { program, warnings } = await compile(compiler, source, ["-O1", "-fopenmp", "-Wall", "-Wextra"]);
  expect(warnings).toBe("");
  return outputOf(program);
}

test("a later version of our extension, or of a JSON SCoP, is refused by its version, whatever else it has", async () => {
  const later = sample("version-1.scop").replace('"version": 1', '"added": 0, "version": 2');
  for (const source of [later, '{"kernels": [], "version": 2}'])
    expect(await refusalOf(source, {})).toContain("version: expected 1, the only version that this release reads");
});

describe("a file without types", () => {
  for (const [name, compiler] of Object.entries({ gcc, clang: findClang() })) {
    test.skipIf(!compiler)(
      `gives loops around its bodies, directly and through a new scattering, with ${name}`,
      async () => {
        const direct = await optimize({ source: UNTYPED, options: FORCED });
        expect(direct.report.regions).toMatchObject([{ status: "optimized", parallel: true }]);
        expect(direct.code).toContain("for lines 12 to 15 of src");
        const scattered = await optimize({ source: UNTYPED, options: { ...FORCED, emit: "openscop" } });
        const indirect = await optimize({ source: scattered.code, options: AS_GIVEN });
        const plain = `for (int i = n - 1; i >= 0; i -= 2) { y[i] = 0; for (int j = 0; j < n; j++) if (j != i) y[i] += a[j][i] * '#'; }`;
        const top = "static double *y = cells, (*a)[25] = (void *)(cells + 25); static const unsigned char n = 22;";
        expect(await agree(compiler!, top, [plain, direct.code, indirect.code])).toBe("111");
      },
    );
  }

  test("may stand among the messages of the tool that printed it, but no SCoP is taken for a message", async () => {
    const codeFor = async (source: string) => (await optimize({ source, options: AS_GIVEN })).code;
    const logged = `[Clan] Info: parsing file #1 (a.c)\n${UNTYPED}\nT(S1): (i, j)\n${UNTYPED}\n[pluto] Total time: 1s\n`;
    expect(await codeFor(logged)).toBe(await codeFor(`${UNTYPED}\n${UNTYPED}`));
    await expect(codeFor(`${UNTYPED}\n${UNTYPED.replace("<OpenScop>", "")}`)).rejects.toThrow("expected <OpenScop>");
  });

  test("keeps all bytes but its scatterings and what describes them", async () => {
    const source = savedOnWindows(UNTYPED);
    const { code } = await optimize({ source, options: { ...FORCED, emit: "openscop" } });
    const rest = (text: string) =>
      text
        .replace(/SCATTERING\r\n[^]*?(?=READ|WRITE)/g, "")
        .replace(/<scatnames>[^]*?<\/scatnames>|<loop>[^]*<\/loop>/g, "")
        .replace(/(\r\n)+/g, "\n");
    expect(rest(code)).toBe(rest(source));
    expect(code).not.toMatch(/[^\r]\n|b0 i b1/);
    expect(code).toMatch(/<loop>\r\n\d+\r\nc\d+\r\n/);
    expect((await optimize({ source, options: { ...AS_GIVEN, emit: "openscop" } })).code).toBe(source);
  });

  test("makes private those variables of CLooG's that change inside a parallel loop", async () => {
    const loopSchedule = `domain: "{ S1[i]; S2[i, j] }"
child:
  mark: parallel
  child:
    schedule: "[{ S1[i] -> [(i)]; S2[i, j] -> [(i)] }]"`;
    const { code } = await optimize({ source: UNTYPED, options: { emit: "openscop", loopSchedule } });
    // The second dimension only orders the two statements.
    expect(code).toContain("<scatnames>\nc1 c2 c3\n</scatnames>\n\n<loop>\n1\nc1\n2\n1\n2\nc3\n1\n</loop>");
  });

  test("may hold several SCoPs", async () => {
    const { report } = await optimize({ source: UNTYPED + UNTYPED });
    expect(report.regions.map((region) => region.function)).toEqual(["scop", "scop2"]);
  });

  test.each([
    ["sqrt(a[j][i])", true],
    ["SCALAR_VAL(a[j][i])", true],
    ["a[j][i] * rand()", false],
  ])("is reordered around %s: %s", async (value, moves) => {
    const { report } = await optimize({ source: UNTYPED.replace("a[j][i] * '#';  #", `${value}; #`), options: FORCED });
    expect(report.regions[0]!.parallel).toBe(moves);
  });

  test("with an endless loop is passed through as OpenScop, and refused as C", async () => {
    const source = UNTYPED.replace("1  1  0  0  0\n", "1  0  0  0  0\n");
    const { code, report } = await optimize({ source, options: { emit: "openscop" } });
    expect(code).toBe(source);
    expect(report.regions[0]!.reasons).toMatchObject([{ code: "unsupported-scop" }]);
    expect(await refusalOf(source)).toBe("35:1: in S1, i has no lower bound");
  });

  test.each([
    ["3 5 1 0 1 1", "3 6 1 0 1 1", "18:1: these dimensions need 5 columns, not 6"],
    ["3 5 1 0 1 1", "99999999999 5 1 0 1 1", "22:1: expected a row of 5 integers, found 'SCATTERING'"],
    ["1 -1  0  1 -1", "1 -1  0  x -1", "20:10: expected a row of 5 integers, found 'x'"],
    ["WRITE", "STORE", "27:1: expected the type of a relation"],
    ["0 -1  0  0  0  7", "0 -1  0  1  0  7", "27:1: the first output of an access must be one constant"],
    ["</mine>", "", "'<mine>' is never closed"],
    ["</OpenScop>", "", "expected </OpenScop>, found the end"],
    ["1\ni\n", "2\ni k\n", "35:1: the body names 2 iterators, but the domain has 1"],
    ["\ny[i] = 0;", "\nif (y[i]) break;", "35:1: the body of S1 leaves its loops by break"],
    ["7 y", "7 n", "35:1: S1 writes n, which its loops depend on"],
    ["\nC\n", "\nFortran\n", "6:1: only bodies in C can be given loops"],
  ])("is refused with its place where %j is %j", async (right, wrong, message) => {
    expect(await refusalOf(UNTYPED.replace(right, wrong))).toContain(message);
  });
});

const KERNEL = `void kernel(int n, int ld, float gain, double *a, double *x) {
  for (int i = n - 1; i >= 0; i--) {
    double sum = 0;
    for (int j = 0; j < n; j += 2) sum += gain * a[i * ld + j] / n;
    x[i] = sum > 1 ? sum : '#';
  }
}`;

describe("our own output", () => {
  test.skipIf(!gcc)(
    "reads back to a function with the same results, also where arrays overlap, as does version 1",
    async () => {
      const written = await optimize({ source: KERNEL, options: { emit: "openscop" } });
      const functions = [KERNEL];
      for (const [name, source] of Object.entries({ fresh: written.code, frozen: sample("version-1.scop") })) {
        const { code, report } = await optimize({
          source: source.replace('"name": "kernel"', `"name": "${name}"`),
          options: FORCED,
        });
        expect(report.regions[0]!.status).toBe("optimized");
        expect(code).toContain(`void ${name}(int n, int ld, double *a, double x[], float gain)`);
        functions.push(code.replace(/\blw_(?!\w*_v\d)/g, `${name}_`));
      }
      const calls = (call: (sizes: string, arrays: string) => string) =>
        call("21, 24", "cells, cells + 800") + call("21, 24", "cells, cells + 30") + call("9, 4", "cells, cells + 850");
      const blocks = [
        calls((sizes, arrays) => `kernel(${sizes}, 0.3f, ${arrays});`),
        ...["fresh", "frozen"].map((name) => calls((sizes, arrays) => `${name}(${sizes}, ${arrays}, 0.3f);`)),
      ];
      expect(await agree(gcc!, functions.join("\n"), blocks)).toBe("111");
    },
  );

  test("has the region's place, and errors in its bodies and declarations have theirs", async () => {
    const { code } = await optimize({ source: KERNEL, path: "k.c", options: { emit: "openscop" } });
    expect(code).toContain("<coordinates>\nk.c\n2 2\n6 3\n");
    const lineOf = (text: string) => code.slice(0, code.indexOf(text)).split("\n").length;
    expect(await refusalOf(code.replace("x[i]", "z[i]").replace("x[-", "z[-"))).toMatch(/^\d+:1: 'z' is not declared/);
    expect(await refusalOf(code.replace('"version": 1', '"version": 2'))).toMatch(
      `${lineOf('"version"')}:14: version: expected 1`,
    );
  });
});
