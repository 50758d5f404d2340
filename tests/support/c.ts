/** Compiles and runs C in tests. A test whose tool is missing is skipped, unless LOOPWRIGHT_REQUIRE_TOOLS is set. */
import { execFile, spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { inject } from "vitest";

/** A new folder with these files in it, removed after the run. */
export function scratchFolder(files: Record<string, string | Uint8Array> = {}): string {
  const folder = mkdtempSync(join(inject("scratch"), "t"));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

const probes = new Map<string, boolean>();

/** The first of the compilers that builds and runs a program with these flags. */
export function findCompiler(names: string[], flags: string[] = [], prelude = ""): string | undefined {
  const cwd = scratchFolder({ "probe.c": `${prelude}\nint main(void) { return 0; }\n` });
  const works = (name: string) =>
    spawnSync(name, ["probe.c", "-o", "probe", ...flags], { cwd }).status === 0 &&
    spawnSync(join(cwd, "probe")).status === 0;
  const found = names.find((name) => {
    const key = JSON.stringify([name, flags, prelude]);
    if (!probes.has(key)) probes.set(key, works(name));
    return probes.get(key);
  });
  if (!found && process.env.LOOPWRIGHT_REQUIRE_TOOLS) throw new Error(`needs ${names.join(" or ")} ${flags.join(" ")}`);
  return found;
}

export const SANITIZERS = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"];
export const findGcc = (flags: string[] = []) => findCompiler(["gcc"], ["-fopenmp", ...flags], "#include <omp.h>");
export const findClang = (flags: string[] = []) =>
  findCompiler(["clang-22", "clang"], ["-fopenmp", ...flags], "#include <omp.h>");

export interface RunOptions {
  cwd?: string;
  env?: Record<string, string>;
  input?: string | Uint8Array;
  encoding?: "utf8" | "latin1";
}

/** `status` is the exit status, or the name of the signal. */
export function run(command: string, args: string[] = [], { cwd, env, input, encoding = "utf8" }: RunOptions = {}) {
  return new Promise<{ status: number | string; stdout: string; stderr: string }>((resolve) => {
    const options = { cwd, env: { ...process.env, ...env }, encoding, maxBuffer: 2 ** 28, timeout: 100_000 };
    const child = execFile(command, args, options, (error, stdout, stderr) =>
      resolve({ status: error ? (error.signal ?? error.code ?? "failed") : 0, stdout, stderr }),
    );
    child.stdin!.on("error", () => {}).end(input);
  });
}

/** Builds a program without contraction. `args` are further flags and files. Throws if the compiler fails. */
export async function compile(compiler: string, source: string | Uint8Array, args: string[] = []) {
  const cwd = scratchFolder({ "program.c": source });
  const { status, stderr } = await run(compiler, ["-ffp-contract=off", "program.c", ...args, "-o", "program", "-lm"], {
    cwd,
  });
  if (status !== 0) throw new Error(`${compiler} failed:\n${stderr}`);
  return { program: join(cwd, "program"), warnings: stderr };
}

/** What a program prints on this many threads. Throws unless it exits with 0. */
export async function outputOf(program: string, threads = 3): Promise<string> {
  const env = { OMP_NUM_THREADS: String(threads), OMP_WAIT_POLICY: "passive", ASAN_OPTIONS: "detect_leaks=0" };
  const { status, stdout, stderr } = await run(program, [], { env });
  if (status !== 0) throw new Error(`the program ended with ${status}:\n${stderr}`);
  return stdout;
}

export async function compileAndRun(compiler: string, source: string | Uint8Array, args = ["-O2", "-fopenmp"]) {
  return outputOf((await compile(compiler, source, args)).program);
}
