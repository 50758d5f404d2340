/** Builds the original and the output with the user's compiler, and compares what they compute. */
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { followsOpenmpFlag } from "../ir/threading.js";
import { toByteText } from "../bytes.js";
import { lineNameOf } from "../codegen/c/line-name.js";
import { optimize } from "../index.js";
import { outputOf } from "../api/outputs.js";
import { openRequest, type OptimizeResult, type SourceRequest } from "../pipeline/request.js";
import { withIr, withRuntime } from "./companions.js";
import { findCompiler, type Compiler } from "./compiler.js";
import { driveFunctions } from "./driver/drive.js";
import { findSubjects, roundsOnDevice } from "./driver/subject.js";
import type { Limits } from "./process.js";
import { CannotVerify, type Verdict } from "./verdict.js";
import { comparePrograms } from "./whole-program.js";

export interface VerifySettings extends Limits {
  readonly cc: string;
  readonly compilerArguments: readonly string[];
  readonly programArguments: readonly string[];
  /** Use the generated driver even where there is a `main`. */
  readonly driver: boolean;
}

export type FileRequest = SourceRequest<Uint8Array> & { readonly path: string };

/** A copy elsewhere that the compiler still takes for the user's file. */
export function relocated(content: Uint8Array, path: string): string {
  const name = lineNameOf(toByteText(path)) ?? '"source.c"';
  return `#line 1 ${name}\n${toByteText(content).replace(/^\xEF\xBB\xBF/, "")}`;
}

export function withUserFlags(compiler: Compiler, { path, options }: FileRequest, settings: VerifySettings): Compiler {
  const trailing = [
    ...["-iquote", dirname(path)],
    ...(options?.includeDirectories ?? []).flatMap((directory) => ["-I", directory]),
    ...(options?.defines ?? []).map((define) => `-D${define}`),
    ...settings.compilerArguments,
  ];
  return { ...compiler, trailing };
}

async function* compare(
  request: FileRequest,
  output: OptimizeResult<Uint8Array>,
  plain: Compiler,
  settings: VerifySettings,
): AsyncGenerator<Verdict> {
  const job = openRequest(request);
  const { runtime, fp } = job.options;
  const linkedWith = async (
    base: Compiler,
    name: string,
    { code, host }: OptimizeResult<Uint8Array>,
  ): Promise<Compiler> => (host ? withIr(base, name, code) : base);
  const compiler = await linkedWith(
    await withRuntime(plain, outputOf(job.options).isOnDevice ? "opencl" : runtime),
    "optimized",
    output,
  );
  const sources = {
    original: relocated(request.source, request.path),
    optimized: relocated(output.host ?? output.code, request.path),
  };
  // Reassociation and a device's functions change low bits, and only the driver can allow for that.
  const tryProgram = !settings.driver && fp === "exact" && !output.report.regions.some(roundsOnDevice);
  const whole = tryProgram ? await comparePrograms(compiler, sources, settings.programArguments) : undefined;
  if (whole) {
    yield whole;
    return;
  }
  // Size guards send small sizes to the original loops, so the tile edges are reached only without them.
  const forced = job.options.force
    ? output
    : await optimize({ ...request, options: { ...request.options, force: true } });
  const subjects = await findSubjects(job, output.report, forced.report);
  const versions = { ...sources, forced: relocated(forced.host ?? forced.code, request.path) };
  yield* driveFunctions(await linkedWith(compiler, "forced", forced), versions, subjects, job.options);
}

/** `output` is what `optimize` gave for the request. */
export async function* verify(
  request: FileRequest,
  output: OptimizeResult<Uint8Array>,
  settings: VerifySettings,
): AsyncGenerator<Verdict> {
  const { language, options } = openRequest(request);
  if (language !== "c") {
    throw new CannotVerify("a SCoP has no original program to compare with; verify takes C");
  }
  if (!outputOf(options).isCode) throw new CannotVerify("verify takes --emit c, llvm or opencl");
  if (!output.report.regions.some((region) => region.status === "optimized")) return;
  const folder = mkdtempSync(join(tmpdir(), "loopwright-"));
  try {
    const compiler = withUserFlags(await findCompiler(settings.cc, folder, settings), request, settings);
    const lacksThreads =
      outputOf(options).isPlainC && followsOpenmpFlag(options.runtime) && !compiler.command.includes("-fopenmp");
    const threads = lacksThreads ? ["the compiler lacks OpenMP, so one thread ran"] : [];
    for await (const verdict of compare(request, output, compiler, settings)) {
      yield { ...verdict, notes: [...(verdict.notes ?? []), ...threads] };
    }
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
