/** A misspelt name in `--size` would change nothing, and nobody would know. The configuration's sizes are for all files. */
import { toByteText } from "../bytes.js";
import type { Options } from "../api/options.js";
import type { FileRequest } from "./input.js";
import { printable } from "./printable.js";

export interface Watched {
  readonly request: FileRequest;
  /** Call it once the request is answered, when its headers are known. */
  readonly warnOfSizes: () => void;
}

export function watchingSizes(request: FileRequest, flags: object): Watched {
  const contents = [request.source, ...(request.options?.defines ?? [])];
  const readFile = (path: string): Uint8Array | undefined => {
    const content = request.readFile(path);
    if (content) contents.push(content);
    return content;
  };
  const isWritten = (word: string): boolean =>
    contents.some((one) => new RegExp(`\\b${word}\\b`).test(toByteText(one)));
  const warnOfSizes = (): void => {
    for (const name of Object.keys((flags as Options).size ?? {})) {
      if (name.match(/\w+/g)?.every(isWritten) ?? true) continue;
      process.stderr.write(`loopwright: warning: --size: ${printable(`${request.path} has no ${name}`)}\n`);
    }
  };
  return { request: { ...request, readFile }, warnOfSizes };
}
