/** Builds OpenCL output and runs it on the machine's own device. */
import { mkdirSync } from "node:fs";
import { tmpdir, userInfo } from "node:os";
import { join } from "node:path";
import { optimize, type Options } from "../../../src/index.js";
import { findCompiler } from "../../support/c.js";
import { MACHINE } from "../../support/machine.js";

export const LIBRARY = ["-lOpenCL"];

const PROBE = `
void exit(int);
int clGetPlatformIDs(unsigned, void *, unsigned *);
__attribute__((constructor)) static void probe(void) {
  unsigned count = 0;
  if (clGetPlatformIDs(0, 0, &count) != 0 || count == 0) exit(1);
}`;

/** A compiler whose programs find an OpenCL platform. */
export const findOpenCl = () => findCompiler(["gcc", "cc"], LIBRARY, PROBE);

/** PoCL takes a second for each kernel, so its cache outlives the run. */
export function requiringDevice(): Record<string, string> {
  const cache = process.env.POCL_CACHE_DIR ?? join(tmpdir(), `loopwright-pocl-${userInfo().uid}`);
  mkdirSync(cache, { recursive: true });
  return { LOOPWRIGHT_OPENCL: "require", POCL_CACHE_DIR: cache };
}

export function forDevice(source: string, options: Options = {}) {
  return optimize({
    source,
    path: "nests.c",
    machine: MACHINE,
    options: { emit: "opencl", force: true, ...options },
  });
}

/** The original loops of each region first call `on_cpu()`. */
export function markingOriginals(source: string, { code, report }: Awaited<ReturnType<typeof forDevice>>): string {
  return report.regions.reduce((marked, { start, end }) => {
    const original = source.slice(start, end);
    if (!marked.includes(original)) throw new Error(`the output lacks ${original}`);
    return marked.replace(original, () => `on_cpu(); ${original}`);
  }, code);
}
