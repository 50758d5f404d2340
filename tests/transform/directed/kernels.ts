/** Runs directed kernels against their source, all in one program. */
import type { Options } from "../../../src/index.js";
import { compile, outputOf } from "../../support/c.js";
import { optimizeAndInterpret } from "../../support/interpreter.js";

export const SIZES = [0, 1, 2, 3, 5, 8, 9];

const ARRAYS = "unsigned A[64][64], B[64][64], total; int signedTotal; float F[64][64], G[64][64], H[64][64], last;";

/** A file with a function `kernelN(int n)` for each body. */
export function fileOf(bodies: readonly string[], prelude = ""): string {
  return `${prelude}\n${ARRAYS}\n${bodies.map((body, at) => `void kernel${at}(int n) {\n(void)n;\n${body}\n}\n`).join("")}`;
}

/** The file's output, and the report on the regions of each kernel. */
export async function direct(bodies: readonly string[], options: Options = {}, prelude = "") {
  const source = fileOf(bodies, prelude);
  const { code, report, interpret } = await optimizeAndInterpret({ source, options });
  const regions = bodies.map((_, at) => report.regions.filter((region) => region.function === `kernel${at}`));
  return { source, code, regions, interpret };
}

function driverFor(count: number): string {
  return `
#include <stdio.h>
#include <string.h>
static unsigned digest;
static void add(const void *data, size_t size) {
  for (size_t at = 0; at < size; at += 4) { unsigned word; memcpy(&word, (const char *)data + at, 4); digest = digest * 31 + word + (digest >> 9); }
}
int main(void) {
  void (*kernels[])(int) = {${Array.from({ length: count }, (_, at) => `kernel${at}`).join(", ")}};
  int sizes[] = {${SIZES.join(", ")}};
  for (int k = 0; k < ${count}; k++) {
    digest = 0;
    for (int s = 0; s < ${SIZES.length}; s++) {
      unsigned seed = 1;
      for (int i = 0; i < 64; i++) for (int j = 0; j < 64; j++) {
        A[i][j] = (seed = seed * 1664525 + 1013904223) >> 8; B[i][j] = seed >> 13;
        F[i][j] = (float)(seed >> 12) / 7e4f; G[i][j] = (float)(seed & 1023) / 3; H[i][j] = 1;
      }
      total = 1; signedTotal = -5; last = 3;
      kernels[k](sizes[s]);
      add(A, sizeof A); add(B, sizeof B); add(F, sizeof F); add(G, sizeof G); add(H, sizeof H);
      add(&total, 4); add(&signedTotal, 4); add(&last, 4);
    }
    printf("kernel%d %u\\n", k, digest);
  }
  return 0;
}
`;
}

/** One line for each kernel. The program traps where a guard falls back to the original loops. */
export async function resultsOf(compiler: string, code: string, count: number, flags = ["-O1", "-fopenmp"]) {
  const trapping = code.replace(/\{\n(?=#line )/g, "{ __builtin_trap();\n");
  const blocks = code.match(/\{ \/\* loopwright:/g)?.length ?? 0;
  if ((trapping.match(/\{ __builtin_trap\(\);\n/g)?.length ?? 0) !== blocks) throw new Error("a fallback has no trap");
  const { program } = await compile(compiler, trapping + driverFor(count), flags);
  return (await outputOf(program)).trim().split("\n");
}
