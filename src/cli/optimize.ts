/** `loopwright optimize` */
import { toByteText } from "../bytes.js";
import { DIRECTED_REASONS } from "../ir/reasons/directed.js";
import { languageOf } from "../pipeline/language.js";
import { outputOf } from "../api/outputs.js";
import type { Report } from "../api/report.js";
import type { OptimizeResult } from "../pipeline/request.js";
import { UsageError } from "./failure.js";
import { requestFor, type FileRequest } from "./input.js";
import { checkIsNoSource, checkWritable, isSameFile, writeOutput } from "./output.js";
import { linesAsText } from "./printable.js";
import { watchingSizes } from "./size-names.js";
import { summaryOf } from "./summary.js";

export interface OptimizeFlags {
  readonly output?: string;
  readonly report?: string;
  readonly host?: string;
  readonly server?: string;
}

/** Only then may the output take the input's place: any other format would lose the input for good. */
function keepsFormat({ source, options }: FileRequest): boolean {
  return languageOf(toByteText(source)) === outputOf(options).rewrites;
}

function checkDestinations(file: string, request: FileRequest, { output = "-", report, host }: OptimizeFlags): void {
  const places = Object.entries({ code: output, report, "host file": host }).flatMap(([what, path]) =>
    path === undefined ? [] : { what, path },
  );
  for (const [at, { what, path }] of places.entries()) {
    checkWritable(path);
    const twin = places.slice(0, at).find((earlier) => isSameFile(earlier.path, path));
    if (twin) throw new UsageError(`the ${twin.what} and the ${what} need different places; see -o`);
    if (file !== "-" && isSameFile(path, file) && (at > 0 || !keepsFormat(request)))
      throw new UsageError(`the ${what} would overwrite ${file}`);
  }
  if (report !== undefined) checkIsNoSource(report, "report");
}

async function answer(request: FileRequest, server: string | undefined): Promise<OptimizeResult<Uint8Array>> {
  if (server) {
    const { closeRequest, optimizeRemotely } = await import("./client.js");
    return optimizeRemotely(server, await closeRequest(request));
  }
  const { optimizeOnThreads, threadsFor } = await import("./threads.js");
  const threads = threadsFor(request);
  if (threads === 0) return (await import("../index.js")).optimize(request);
  return optimizeOnThreads(await (await import("./client.js")).closeRequest(request), threads);
}

/** Who stored a tuning or a profile, wrote a pragma or gave a schedule must hear that it is not followed. */
function printRefusals({ regions }: Report): void {
  for (const { file, line, column, code, message, notes } of regions.flatMap(({ reasons }) => reasons)) {
    if (code === "unused-sizes" || !(code.startsWith("stale-") || code in DIRECTED_REASONS)) continue;
    const lines = [`${file}:${line}:${column}: remark: ${message} [${code}]`, ...notes.map((note) => `   ${note}`)];
    process.stderr.write(linesAsText(lines));
  }
}

export async function runOptimize(file: string, flags: OptimizeFlags): Promise<void> {
  const output = flags.output ?? "-";
  const { request, warnOfSizes } = watchingSizes(await requestFor(file, flags), flags);
  if (flags.host !== undefined && !outputOf(request.options).hasHost) throw new UsageError("--host needs --emit llvm");
  checkDestinations(file, request, flags);
  const { code, host, report } = await answer(request, flags.server);
  if (flags.host !== undefined && host === undefined)
    throw new UsageError(`${request.path} has no host file: it is not C`);
  if (flags.host !== undefined && host !== undefined) await writeOutput(flags.host, host);
  if (flags.report !== undefined) await writeOutput(flags.report, `${JSON.stringify(report, undefined, 2)}\n`);
  await writeOutput(output, code);
  warnOfSizes();
  printRefusals(report);
  if (process.stderr.isTTY) process.stderr.write(`${summaryOf(report)}; loopwright explain says more\n`);
}
