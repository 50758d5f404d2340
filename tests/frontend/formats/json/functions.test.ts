import { describe, expect, test } from "vitest";
import { optimize } from "../../../../src/index.js";
import { compilers, runEverywhere } from "../../../codegen/c/fixture.js";
import { SANITIZERS } from "../../../support/c.js";

const SETTINGS = { force: true, tileSizes: [4, 3, 5], target: "x86-64-v3" };
const vector = (name: string, rest = {}) => ({ name, type: "double", extents: ["n"], ...rest });

interface Example {
  scop: object;
  /** The same loops in C, as a function `plain` with the same arguments. */
  plain: string;
  /** Over `double *m` and `int *k`, which point to enough cells. */
  calls: string[];
}

const EXAMPLES: Record<string, Example> = {
  "a product, also with overlapping arrays": {
    scop: {
      parameters: ["n"],
      arrays: ["C", "A"].map((name) => vector(name, { extents: ["n", "n"] })),
      statements: [
        {
          domain: "[n] -> { S[i, j, k] : 0 <= i, j, k < n }",
          schedule: "[n] -> { S[i, j, k] -> [i, j, k] }",
          body: "C[i][j] -= A[i][k] * A[k][j] / 64",
        },
      ],
    },
    plain:
      "(int n, double C[n][n], double A[n][n]) { FOR(i, n) FOR(j, n) FOR(k, n) C[i][j] -= A[i][k] * A[k][j] / 64; }",
    calls: ["19, (void *)m, (void *)(m + 361)", "9, (void *)m, (void *)(m + 80)"],
  },
  "schedules that run backwards, interleave and tie": {
    scop: {
      parameters: [{ name: "n", type: "size_t" }, "unused"],
      arrays: [vector("I"), { name: "index", type: "double" }],
      statements: [
        {
          domain: "{ P[i] : 0 <= i < n and i mod 3 = 1 }",
          schedule: "{ P[i] -> [-i] }",
          body: "index = index / 2 + I[i];",
        },
        {
          domain: "{ Q[i, j] : 0 <= j <= i < n }",
          schedule: "{ Q[i, j] -> [-i, 1] }",
          body: "I[j] = I[j] * 0.5f + index - j % 3;",
        },
        { domain: "{ R[] }", schedule: "{ R[] -> [-4, 2] }", body: "index++" },
      ],
    },
    plain: `(unsigned long n, int unused, double *x, double *s) { (void)unused; for (long i = n - 1; i >= 0; i--) {
      if (i % 3 == 1) *s = *s / 2 + x[i];
      FOR(j, i + 1) x[j] = x[j] * 0.5f + *s - j % 3;
      if (i == 4) ++*s; } }`,
    calls: ["20, 0, m, m + 20", "20, 0, m, m + 7"],
  },
  "strides, guards, a temporary, and subscripts that depend on data": {
    scop: {
      parameters: ["n", "ld"],
      guards: ["ld >= n"],
      arrays: [
        { name: "a", type: "double", strides: ["ld", 1], offset: 2 },
        vector("x"),
        vector("at", { type: "int" }),
        vector("t", { temporary: true }),
        { name: "gain", type: "float" },
      ],
      statements: [
        {
          domain: "{ S[i] : 0 <= i < n }",
          body: "int steps = at[i], two = 2; t[i] = 1; while (steps > 0) { t[i] += sqrtf(gain) * x[at[i]]; steps -= two; }",
        },
        {
          domain: "{ T[i, j] : 0 <= i, j < n }",
          body: "if (a[i][j] < t[j]) a[i][j] += t[min(i, j)]; else a[i][j] = (i - 5) / 2 + floord(i - 5, 2) + (1u - at[j] > 2);",
        },
      ],
    },
    plain: `(int n, int ld, double *a, double *x, int *at, float gain) { double t[32];
      FOR(i, n) { t[i] = 1; for (int steps = at[i]; steps > 0; steps -= 2) t[i] += __builtin_sqrtf(gain) * x[at[i]]; }
      FOR(i, n) FOR(j, n) { double *c = &a[2 + i * ld + j];
        if (*c < t[j]) *c += t[i < j ? i : j]; else *c = (i - 5) / 2 + ((i - 5) >> 1) + (1u - at[j] > 2); } }`,
    calls: ["17, 20, m, m + 500, k, 0.3f", "17, 5, m, m + 500, k, 0.3f"],
  },
  "pointers to rows": {
    scop: {
      parameters: ["n"],
      arrays: [vector("a", { extents: [3, "n"], rows: true })],
      statements: [{ domain: "{ S[j, i] : 0 <= i < 3 and 0 <= j < n }", body: "a[i][j] = a[i][j] / 3 + i" }],
    },
    plain: "(int n, double **a) { FOR(j, n) FOR(i, 3) a[i][j] = a[i][j] / 3 + i; }",
    calls: ["30, ((double *[]){m + 60, m, m + 30})", "30, ((double *[]){m, m + 1, m + 40})"],
  },
};

/** Prints 1 for each call in which both functions leave the same bits, and not those that they found. */
function harness({ plain, calls }: Example): string {
  const compare = (call: string) =>
    `FOR(i, 800) first[i] = second[i] = third[i] = (i * 37 % 101) / 29.0;\nm = first; plain(${call}); m = second; kernel(${call});\n` +
    'printf("%d", !__builtin_memcmp(first, second, sizeof first) && __builtin_memcmp(first, third, sizeof first));';
  return `#define FOR(i, n) for (long i = 0; i < (n); i++)\nint printf(const char *, ...);\nstatic void plain${plain}
int main(void) { static double first[800], second[800], third[800], *m; static int k[32]; FOR(i, 32) k[i] = i * 5 % 7;
(void)k;\n${calls.map(compare).join("\n")} return 0; }`;
}

describe.skipIf(compilers.length === 0).each(Object.entries(EXAMPLES))("%s", (_, example) => {
  const scop = { name: "kernel", ...example.scop };

  test("the function computes what the loops do", async () => {
    const { code, report } = await optimize({ scop, options: SETTINGS });
    expect(report.regions[0]!.reasons.map(({ code }) => code)).not.toContain("internal-error");
    expect(await runEverywhere(code + harness(example), [["-O1", "-fopenmp", ...SANITIZERS]])).toBe("11");
  });

  test("it still does after the SCoP is written and read back", async () => {
    const written = await optimize({ scop, options: { emit: "scop" } });
    const { code } = await optimize({ source: written.code, options: SETTINGS });
    expect(await runEverywhere(code + harness(example), [["-O1"]])).toBe("11");
  });
});
