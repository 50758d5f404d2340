/** Makes a request from a file name and flags. */
import { createReadStream, readFileSync, statSync } from "node:fs";
import type { Tuning } from "../pipeline/tuning-format.js";
import type { SourceRequest } from "../request.js";
import { readHostTarget } from "../toolchain/host.js";
import { systemMessage, UsageError } from "./failure.js";
import { optionsFrom } from "./flags.js";
import { parseTuning, tuningPathFor, type TuningFlags } from "./tuning-file.js";

export const MAX_FILE_MEBIBYTES = 32;
const MAX_FILE_BYTES = MAX_FILE_MEBIBYTES * 2 ** 20;

export interface FileRequest extends SourceRequest<Uint8Array> {
  readonly path: string;
  readonly readFile: (path: string) => Uint8Array | undefined;
}

function tooLarge(path: string): UsageError {
  return new UsageError(`${path} is larger than the limit of ${MAX_FILE_MEBIBYTES} MiB`);
}

function unreadable(path: string, error: unknown): unknown {
  const cause = systemMessage(error);
  return cause === undefined ? error : new UsageError(`cannot read ${path}: ${cause}`);
}

async function readSource(file: string, path: string): Promise<Uint8Array> {
  const chunks: Buffer[] = [];
  let length = 0;
  try {
    for await (const chunk of (file === "-" ? process.stdin : createReadStream(file)) as AsyncIterable<Buffer>) {
      length += chunk.length;
      if (length > MAX_FILE_BYTES) throw tooLarge(path);
      chunks.push(chunk);
    }
  } catch (error) {
    throw unreadable(path, error);
  }
  return Buffer.concat(chunks);
}

const NO_SUCH_FILE = ["ENOENT", "ENOTDIR", "ENAMETOOLONG", "ERR_INVALID_ARG_VALUE"];

/** Only regular files count as headers: a device or a pipe might never end. */
function readHeader(path: string): Uint8Array | undefined {
  try {
    const status = statSync(path);
    if (!status.isFile()) return undefined;
    if (status.size > MAX_FILE_BYTES) throw tooLarge(path);
    return readFileSync(path);
  } catch (error) {
    if (NO_SUCH_FILE.includes((error as NodeJS.ErrnoException).code ?? "")) return undefined;
    throw unreadable(path, error);
  }
}

/** Gives nothing where there is no such file. */
export async function readTuning(path: string): Promise<Tuning | undefined> {
  const content = readHeader(path);
  return content && parseTuning(content, path);
}

/** The file beside the source may be missing; one that the flag names may not. */
async function tuningFor(file: string, flags: TuningFlags): Promise<Tuning | undefined> {
  const path = tuningPathFor(file, flags);
  const tuning = path === undefined ? undefined : await readTuning(path);
  if (!tuning && typeof flags.tuning === "string") throw new UsageError(`cannot read ${path}: no such regular file`);
  return tuning;
}

export async function requestFor(file: string, flags: object): Promise<FileRequest> {
  const path = file === "-" ? "<stdin>" : file;
  const source = await readSource(file, path);
  const tuning = await tuningFor(file, flags);
  return { source, path, readFile: readHeader, options: optionsFrom(flags), host: readHostTarget(), tuning };
}
