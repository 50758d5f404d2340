/** Which runs of stages are streamed, which arrays they do without, and that the source's failures stay. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { interpret } from "../../src/check/interpreter.js";
import { guardOf } from "../../src/codegen/guard/index.js";
import type { Options } from "../../src/index.js";
import type { Node } from "../../src/ir/loop-ast.js";
import { optimizeKeepingStages } from "../../src/pipeline/inspect.js";
import { optimizeRegion } from "../../src/pipeline/region.js";
import type { Outcome } from "../../src/pipeline/stages.js";
import { plus } from "../../src/polyhedral/affine.js";
import { withExpressions, withNodes } from "../check/interpreted.js";
import { compile, findGcc, run } from "../support/c.js";
import { MACHINE } from "../support/machine.js";
import { announcingSources, isStreamed } from "../support/streaming.js";

const gcc = findGcc();

async function optimized(source: string, options: Options = {}) {
  const files = { "bench.h": readFileSync(join(import.meta.dirname, "../../bench/harness/bench.h"), "utf8") };
  const request = { source, files, machine: MACHINE, options: { dispatch: "none", threads: 2, ...options } as const };
  const { result, answer, job } = await optimizeKeepingStages(request);
  const own = answer.outcomes.filter((region) => region.function === "kernel");
  return { code: result.code as string, own, streamed: own.filter(isStreamed), job };
}

const STAGES = `#include <stdlib.h>
#define CELLS(m) for (int y = m; y < h - m; y++) for (int x = 0; x < w; x++)
void use(const void *);
static void first(int h, int w, const float *a, float *t) { CELLS(1) t[y * w + x] = a[(y - 1) * w + x] / a[(y + 1) * w + x]; }
static void second(int h, int w, const float *t, float *b) { CELLS(2) b[y * w + x] = t[(y - 1) * w + x] - t[(y + 1) * w + x]; }
static void wide(int h, int w, const float *t, float *b) { CELLS(1) b[y * w + x] = t[(y - 1) * w + x] - t[(y + 1) * w + x]; }
`;
const BOTH = "first(h, w, a, t); second(h, w, t, b);";
const NEW = "float *t = malloc(sizeof(float) * h * w);";

function kernelOf(body: string, globals: string = ""): string {
  return `${STAGES}${globals}\nint kernel(int h, int w, float *a, float *b, float **kept) {\n  ${body}\n  return 0;\n}\n`;
}

/** The arrays from outside that the new loops store to. */
function storedBy({ program }: Outcome): string {
  const { arrays, statements } = program!.scop;
  const written = statements.flatMap(({ accesses }) => accesses.filter(({ kind }) => kind !== "read"));
  const outside = arrays.filter(
    ({ name, layout }) => layout.kind !== "temporary" && written.some(({ array }) => array === name),
  );
  return outside
    .map(({ name }) => name)
    .sort()
    .join(" ");
}

test.each([
  ["an allocation around the stages", `${NEW} ${BOTH} free(t);`, "b"],
  ["an allocation apart from them", `${NEW} use(a); ${BOTH} use(b); if (t) free(t);`, "b"],
  ["a local array", `float t[1 << 20]; ${BOTH}`, "b"],
  ["a static array", BOTH, "b", "static float t[1 << 24];"],
  ["an allocation that is read later", `${NEW} ${BOTH} use(t); free(t);`, "b t"],
  ["an allocation that is kept", `${NEW} *kept = t; ${BOTH}`, "b t"],
  ["a global array", BOTH, "b t", "float t[1 << 24];"],
  [
    "a static array that other flags may read",
    BOTH,
    "b t",
    "static float t[1 << 24];\n#ifdef DEBUG\nfloat *peek = t;\n#endif",
  ],
  [
    "a static array whose border an earlier call wrote",
    "first(h, w, a, t); wide(h, w, t, b);",
    "b t",
    "static float t[1 << 24];",
  ],
])("%s: the pipeline stores to the arrays that can still be read", async (_, body, stored, globals = "") => {
  const { streamed } = await optimized(kernelOf(body, globals), { force: true });
  expect(streamed.map(storedBy)).toEqual([stored]);
});

test.each([
  ["a call between the stages", `${NEW} first(h, w, a, t); use(t); second(h, w, t, b); free(t);`, {}],
  ["a pragma", `${NEW}\n#pragma loopwright off\n${BOTH} free(t);`, {}],
  ["--no-streaming", `${NEW} ${BOTH} free(t);`, { streaming: false }],
])("%s keeps the stages apart", async (_, body, options) => {
  expect((await optimized(kernelOf(body), options)).own).toEqual([]);
});

describe("a struct's sizes", () => {
  const types = "typedef struct { int h, w; } Size;\ntypedef struct { Size size; float *cells; } Image;";
  const withImage = (change: string): string =>
    kernelOf(
      `Image t = {{h, w}, malloc(sizeof(float) * h * w)}; ${change}
      first(h, w, a, t.cells); second(t.size.h, w, t.cells, b); free(t.cells);`,
      types,
    );
  const heightsOf = async (change: string) => {
    const [region] = (await optimized(withImage(change), { force: true })).streamed;
    return region!.scop!.parameters.map(({ name }) => name).filter((name) => name.endsWith("h"));
  };

  test("are followed through its initializer", async () => expect(await heightsOf("")).toEqual(["h"]));

  test.each(["t.size = (Size){h - 1, w};", "while (t.size.h-- > 9) b[0] = 0;"])(
    "are read anew after %s",
    async (change) => {
      expect(await heightsOf(change)).toEqual(["h", "t_size_h"]);
    },
  );
});

test("nests that cannot advance together are optimized as without their allocation", async () => {
  const nests =
    "CELLS(0) { t[y * w + x] = a[x * h + y]; if (a[x * h + y] < 0) t[y * w + x] = b[y * w + x]; }\n" +
    "CELLS(0) b[y * w + x] = t[(h - 1 - y) * w + x];";
  const source = kernelOf(`${NEW} ${nests} free(t);`);
  const [usual, without] = await Promise.all([optimized(source), optimized(source, { streaming: false })]);
  expect(usual.own.map(({ status }) => status)).toEqual(["optimized"]);
  expect(usual.code).toBe(without.code);
});

test.skipIf(!gcc)("an allocation that would fail takes the source's way, and so do small sizes", async () => {
  const source = `${kernelOf(`${NEW} if (!t) return 7; ${BOTH} free(t);`)}
#include <stdio.h>
static volatile size_t limit = -1;
void *__real_malloc(size_t);
void *__wrap_malloc(size_t bytes) { return bytes > limit ? 0 : __real_malloc(bytes); }
static float a[1 << 20], b[1 << 20];
static void call(int side) {
  int (*volatile entry)(int, int, float *, float *, float **) = kernel;
  b[20 * side + 3] = 0;
  printf("%d", entry(side, side, a, b, 0));
  printf(" %a\\n", b[20 * side + 3]);
}
int main(void) {
  for (volatile int at = 0; at < 1 << 20; at++) a[at] = 1 + at % 13;
  call(1000), call(30), limit = 1 << 21, call(1000), limit = 0, call(1000);
}`;
  const { code, streamed } = await optimized(source);
  const printedBy = async (text: string, threads: string) => {
    const { program } = await compile(gcc!, text, ["-O1", "-march=native", "-Wl,--wrap=malloc"]);
    return (await run(program, [], { env: { LOOPWRIGHT_THREADS: threads } })).stdout.trimEnd().split("\n");
  };
  const [first, ...others] = await printedBy(source, "1");
  expect(others.map((line) => line[0])).toEqual(["0", "7", "7"]);
  for (const threads of ["1", "2"])
    expect(await printedBy(announcingSources(code, source, streamed), threads)).toEqual([
      first,
      ...others.map((line) => `@source${line}`),
    ]);
});

describe("the interpreter finds", async () => {
  const source = kernelOf("float *t = calloc(h * w, sizeof *t); first(h, w, a, t); wide(h, w, t, b); free(t);");
  const { streamed, job } = await optimized(source, { force: true });
  const { scop, recipe } = streamed[0]!;
  const steps = recipe!.steps.map((step) => (step.kind === "stream" ? { ...step, strip: 4 } : step));
  const program = (await optimizeRegion(scop!, job, { ...recipe!, steps })).program!;
  const judged = (body: readonly Node[]) =>
    interpret({ source: scop!, program: { ...program, body }, guard: guardOf(program), reassociates: false }).outcome;
  const isRing = (array: string): boolean => program.buffers.some(({ name }) => name === array);

  test("nothing wrong with the pipeline itself", () => expect(judged(program.body)).toBe("same"));

  test("a strip that starts a row late", () => {
    const late = withNodes(program.body, (node) => {
      if (node.kind !== "loop" || node.counter !== "@row" || node.lower.kind !== "extremum") return undefined;
      const operands = node.lower.operands.map((one) =>
        one.kind === "index" && one.value.terms.length > 0 ? { ...one, value: plus(one.value, 1) } : one,
      );
      return { ...node, lower: { ...node.lower, operands } };
    });
    expect(judged(late)).toBe("different");
  });

  test("rows of a ring that fall on each other", () => {
    const flat = withExpressions(program.body, (node) => {
      const isRow =
        node.kind === "index" &&
        node.value.terms.some(({ atom }) => typeof atom !== "string" && atom.denominator === 3);
      return isRow && { ...node, value: plus(0) };
    });
    expect(judged(flat)).toBe("different");
  });

  test("a border without its zeros", () => {
    const isZero = (node: Node): boolean =>
      node.kind === "assign" &&
      node.target.kind === "element" &&
      isRing(node.target.array) &&
      node.value.kind === "convert";
    expect(judged(withNodes(program.body, (node) => isZero(node) && []))).toBe("different");
  });
});

describe("the cost model streams the suite", () => {
  const folder = join(import.meta.dirname, "../../bench/pipelines");

  test("also without threads, where the source pays for fresh pages", async () => {
    const { streamed } = await optimized(readFileSync(join(folder, "mask-cleanup.c"), "utf8"), { runtime: "none" });
    expect(streamed.map(({ parallel }) => parallel)).toEqual([false]);
  });

  test.each(["box-blur.c", "clamped-edges.c", "detail-pyramid.c", "envelope-chain.c", "phase-steps.c"])(
    "%s",
    async (name) => {
      const { streamed } = await optimized(readFileSync(join(folder, name), "utf8"));
      expect(streamed.map(({ parallel }) => parallel)).toEqual([true]);
      expect(streamed[0]!.program!.buffers.every(({ perThread }) => perThread)).toBe(true);
    },
  );
});
