/** Reads users' files, up to a limit. */
import { createReadStream, readFileSync, statSync } from "node:fs";
import { systemMessage, UsageError } from "./failure.js";

export const MAX_FILE_MEBIBYTES = 32;
const MAX_FILE_BYTES = MAX_FILE_MEBIBYTES * 2 ** 20;

function tooLarge(path: string): UsageError {
  return new UsageError(`${path} is larger than the limit of ${MAX_FILE_MEBIBYTES} MiB`);
}

export function unreadable(path: string, error: unknown): unknown {
  const cause = systemMessage(error);
  return cause === undefined ? error : new UsageError(`cannot read ${path}: ${cause}`);
}

export async function readSource(file: string, path: string): Promise<Uint8Array> {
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

/** Gives nothing for anything else: a device or a pipe might never end. */
export function readRegularFile(path: string): Uint8Array | undefined {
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
