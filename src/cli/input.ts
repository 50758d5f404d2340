/** Makes a request from a file name and flags. */
import type { SourceRequest } from "../pipeline/request.js";
import { readHostTarget } from "../toolchain/host.js";
import { configurationFor, optionsFor } from "./configuration.js";
import { readRegularFile, readSource } from "./files.js";
import { optionsFrom } from "./flags.js";
import { profileFor } from "./profile/file.js";
import { tuningFor } from "./tuning-file.js";

export interface FileRequest extends SourceRequest<Uint8Array> {
  readonly path: string;
  readonly readFile: (path: string) => Uint8Array | undefined;
}

export async function requestFor(file: string, flags: object): Promise<FileRequest> {
  const path = file === "-" ? "<stdin>" : file;
  const source = await readSource(file, path);
  const tuning = await tuningFor(file, flags);
  const options = optionsFor(await configurationFor(file, flags), file, optionsFrom(flags));
  const profile = await profileFor(file, source, flags);
  return { source, path, readFile: readRegularFile, options, machine: readHostTarget(), tuning, profile };
}
