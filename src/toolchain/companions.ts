/** What an output needs at link time besides its C file: a thread runtime, OpenCL, or the compiled LLVM IR. */
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Threading } from "../ir/threading.js";
import { build, complaintIn, type Compiler } from "./compiler.js";
import { runProgram } from "./process.js";
import { CannotVerify } from "./verdict.js";

interface Library {
  /** One of its functions. */
  readonly symbol: string;
  /** The first set of flags that links is used. */
  readonly flags: readonly (readonly string[])[];
}

type Runtime = Threading["runtime"] | "opencl";

const LIBRARIES: Partial<Record<Runtime, Library>> = {
  auto: { symbol: "pthread_create", flags: [[], ["-pthread"]] },
  gomp: { symbol: "GOMP_parallel", flags: [[], ["-lgomp"]] },
  kmp: { symbol: "__kmpc_fork_call", flags: [[], ["-lomp"], ["-l:libomp.so.5"]] },
  thrd: { symbol: "pthread_create", flags: [["-pthread"]] },
  opencl: { symbol: "clGetPlatformIDs", flags: [["-lOpenCL"], ["-l:libOpenCL.so.1"], ["-framework", "OpenCL"]] },
};
const CLANGS = ["clang-22", "clang"];

/** The compiler with the flags that link the runtime. */
export async function withRuntime(compiler: Compiler, runtime: Runtime): Promise<Compiler> {
  const library = LIBRARIES[runtime];
  if (!library) return compiler;
  const { symbol } = library;
  const probe = `void ${symbol}(void);\nint main(int count, char **words) { if (count > 9) ${symbol}(); return !words; }\n`;
  for (const flags of library.flags) {
    const { program } = await build({ ...compiler, trailing: flags }, "probe", [probe]);
    if (program !== undefined) return { ...compiler, trailing: [...compiler.trailing, ...flags] };
  }
  throw new CannotVerify(`the compiler finds no library with ${symbol}, which the runtime ${runtime} needs`);
}

/**
 * The compiler with the IR among its files. Every version may be linked with it: its functions have names of their own,
 * and the linker drops those that are not called. Where the compiler does not read IR, clang is asked.
 */
export async function withIr(compiler: Compiler, name: string, ir: Uint8Array): Promise<Compiler> {
  const [source, object] = [join(compiler.folder, `${name}.ll`), join(compiler.folder, `${name}.o`)];
  writeFileSync(source, ir);
  const firstFlag = compiler.command.findIndex((word) => word.startsWith("-"));
  const [own, flags] = [compiler.command.slice(0, firstFlag), compiler.command.slice(firstFlag)];
  const tuning = compiler.trailing.filter((flag) => /^-(O|m)/.test(flag));
  let complaint = "";
  for (const [command, ...words] of [own, ...CLANGS.map((clang) => [clang])]) {
    const args = [...words, ...flags, ...tuning, "-fPIC", "-c", "-x", "ir", source, "-o", object];
    const run = await runProgram(command!, args, compiler.limits).catch((error: unknown) => {
      if (!(error instanceof CannotVerify)) throw error;
    });
    if (!run) continue;
    if (run.status === 0 && existsSync(object)) return { ...compiler, trailing: [object, ...compiler.trailing] };
    complaint = complaintIn(run.stderr) || complaint;
  }
  throw new CannotVerify(`no compiler builds the LLVM IR; install clang, or name it with --cc:\n${complaint}`);
}
