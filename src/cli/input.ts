/** Makes a request from a file name and flags. */
import type { Tuning } from "../pipeline/tuning-format.js";
import type { SourceRequest } from "../api/request.js";
import { readHostTarget } from "../toolchain/host.js";
import { configurationFor, optionsFor } from "./configuration.js";
import { UsageError } from "./failure.js";
import { readRegularFile, readSource } from "./files.js";
import { optionsFrom } from "./flags.js";
import { parseTuning, tuningPathFor, type TuningFlags } from "./tuning-file.js";

export { MAX_FILE_MEBIBYTES } from "./files.js";

export interface FileRequest extends SourceRequest<Uint8Array> {
  readonly path: string;
  readonly readFile: (path: string) => Uint8Array | undefined;
}

/** Gives nothing where there is no such file. */
export async function readTuning(path: string): Promise<Tuning | undefined> {
  const content = readRegularFile(path);
  return content && parseTuning(content, path);
}

/** The file beside the source may be missing; one that the flag names may not. */
export async function tuningFor(file: string, flags: TuningFlags): Promise<Tuning | undefined> {
  const path = tuningPathFor(file, flags);
  const tuning = path === undefined ? undefined : await readTuning(path);
  if (!tuning && typeof flags.tuning === "string") throw new UsageError(`cannot read ${path}: no such regular file`);
  return tuning;
}

export async function requestFor(file: string, flags: object): Promise<FileRequest> {
  const path = file === "-" ? "<stdin>" : file;
  const source = await readSource(file, path);
  const tuning = await tuningFor(file, flags);
  const options = optionsFor(await configurationFor(file, flags), file, optionsFrom(flags));
  return { source, path, readFile: readRegularFile, options, machine: readHostTarget(), tuning };
}
