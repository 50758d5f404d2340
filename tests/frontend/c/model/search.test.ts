import { describe, expect, it } from "vitest";
import { kernel, regionsOf } from "./read.js";

const LOOP = "for (int i = 0; i < n; i++) a[i] += 1;";
const PRELUDE = "void log_it(void); volatile int port; union u { int i; float f; } *mixed; struct s { double *p; } *s;";

/** The reason of each rejected region, and the number of statements of each other one. */
async function outline(body: string) {
  return (await regionsOf(kernel(body, PRELUDE))).map(
    ({ scop, remarks }) => scop?.statements.length ?? remarks[0]!.code,
  );
}

describe("regions", () => {
  it.each([
    ["joins loops and the statements between them", `b[0] = 1; ${LOOP} b[1] = 2; ${LOOP} b[2] = 3;`, [3]],
    ["cuts a run at a call", `${LOOP} ${LOOP} log_it(); ${LOOP}`, [2, 1]],
    ["cuts a run at a declaration that is used later", `${LOOP} double t = a[0]; ${LOOP} b[0] = t;`, [1, 1]],
    ["searches inside a rejected nest", `while (m--) { ${LOOP} log_it(); }`, ["call-with-effects", 1]],
    ["searches both branches and all cases", `if (m) ${LOOP} else switch (n) { case 1: ${LOOP} }`, [1, 1]],
    ["cuts a long run", `${LOOP}\n`.repeat(70), [30, 30, 10]],
    ["takes only marked regions where there are any", `${LOOP}\n#pragma scop\nb[0] = 1; ${LOOP}\n#pragma endscop`, [2]],
    [
      "leaves a marked region under OpenMP alone",
      `#pragma omp for\n#pragma scop\n${LOOP}\n#pragma endscop`,
      ["user-directive"],
    ],
    ["judges an OpenMP loop apart from its neighbours", `${LOOP}\n#pragma omp parallel for\n${LOOP}`, [1, 1]],
    [
      "cuts a nest in which only some loops have threads",
      `while (m--) { ${LOOP}\n#pragma omp parallel for\n${LOOP} }`,
      ["user-directive", 1, 1],
    ],
    ["passes over hints", `#pragma SIMD\n${LOOP}\nwhile (m--)\n#pragma GCC ivdep\n${LOOP}`, [2]],
    ["binds OpenMP across a hint", `#pragma omp parallel for\n#pragma ivdep\n${LOOP}`, [1]],
    ["leaves a loop to be unrolled", `#pragma GCC unroll 4\n#pragma GCC ivdep\n${LOOP}`, ["user-directive"]],
    [
      "starts no region at a pragma in another branch",
      `#ifdef A\n#pragma omp parallel for\n${LOOP}\n#else\n${LOOP}\n#endif`,
      ["macro-boundary"],
    ],
    ["leaves generated code alone", `{ /* loopwright: tiled */ ${LOOP} ${LOOP} }`, ["already-optimized"]],
  ])("%s", async (_, body, expected) => {
    expect(await outline(body)).toEqual(expected);
  });
});

describe("the bounds of a table that is a member", () => {
  it.each([
    ["struct { double t[99]; int n; }", "t", [1]],
    ["struct { struct { double t[99]; } in; int n; }", "in.t", [1]],
    ["struct { int n; double t[1]; }", "t", ["possible-overlap"]],
    ["struct { int n; struct { double t[1]; } in; }", "in.t", ["possible-overlap"]],
    ["union { double t[1]; int n; }", "t", ["possible-overlap"]],
  ])("in %s", async (type, member, expected) => {
    expect(await outline(`${type} *p = (void *)b; for (int i = 0; i < n; i++) a[i] = p->${member}[x[i] / 2];`)).toEqual(
      expected,
    );
  });
});

describe("reasons", () => {
  it.each([
    ["volatile-access", "for (int i = 0; i < n; i++) port = i;", "port"],
    ["jump", "for (int i = 0; i < n; i++) if (a[i] > 0) break;", "break;"],
    ["jump", "for (int i = 0; i < n; i++) if (a[i] > 0) return;", "return;"],
    ["non-affine-bound", "for (int i = 1; i < n; i *= 2) a[i] = 0;", "i < n"],
    ["non-affine-bound", "for (int i = 0; a[i] > 0; i++) b[i] = 0;", "a[i] > 0"],
    ["possible-overlap", "for (int i = 0; i < n; i++) if (a[i] > 0) a[i] = b[x[i]];", "b[x[i]]"],
    ["unsupported-type", "for (int i = 0; i < n; i++) mixed[i].f = mixed[i].i;", "mixed[i].f"],
    ["call-with-effects", "for (int i = 0; i < n; i++) x[i] = 1 + getchar();", "1 + getchar()"],
    [
      "unsupported-syntax",
      "for (int i = 0; i < n; i++) switch (m) { case 1: a[i] = 0; case 2: { int t = i; b[i] = t; } }",
      "case 1:",
    ],
    ["unsafe-load", "for (int i = 0; i < n; i++) if (x[i]) s->p[i] = 0;", "s->p"],
    ["unsupported-syntax", "for (int i = 0; i < n; i++) { static int k; x[i] = k++; }", "k"],
  ])("%s: %s", async (code, body, culprit) => {
    const text = kernel(body, PRELUDE);
    const [remark] = (await regionsOf(text))[0]!.remarks;
    expect([remark?.code, text.slice(remark?.span.start, remark?.span.end)]).toEqual([code, culprit]);
  });

  it("suggests restrict for an indirect access", async () => {
    const [region] = await regionsOf(kernel("for (int i = 0; i < n; i++) a[i] = b[x[i] / 2];"));
    expect(region!.remarks[0]!.suggestion).toMatch(/b and a with restrict/);
  });
});

it("refuses a file that starts with a block, such as JSON after a comment", async () => {
  await expect(regionsOf('// exported\n{ "version": 1 }')).rejects.toMatchObject({
    name: "InputError",
    place: { line: 2, column: 1 },
  });
});
