/** Writes results so that a file is either complete or as it was before. */
import { accessSync, constants, existsSync, lstatSync, realpathSync, statSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { unwritable, UsageError } from "./failure.js";

export function isSameFile(a: string, b: string): boolean {
  const canonical = (path: string): string =>
    statSync(path, { throwIfNoEntry: false })?.isFile() ? realpathSync(path) : resolve(path);
  return canonical(a) === canonical(b);
}

/** Lets a command fail before it does its work, and before it writes the first of two files. */
export function checkWritable(path: string): void {
  if (path === "-") return;
  try {
    const status = statSync(path, { throwIfNoEntry: false });
    if (status?.isDirectory()) throw new Error("it is a directory");
    accessSync(status ? path : dirname(path), constants.W_OK);
  } catch (error) {
    throw unwritable(path, error);
  }
}

/** For reports and pictures: `--html *.c` would take the first source for the page. */
export function checkIsNoSource(path: string, what: string): void {
  if (/\.[ch]$/.test(path) && existsSync(path)) throw new UsageError(`the ${what} would overwrite ${path}`);
}

/** `-` is standard output. Links and permissions are kept. */
export async function writeOutput(path: string, content: string | Uint8Array): Promise<void> {
  if (path === "-") {
    process.stdout.write(content);
    return;
  }
  try {
    // Renaming over a device, a pipe or a link that leads nowhere yet would replace it.
    const status = statSync(path, { throwIfNoEntry: false }) ?? lstatSync(path, { throwIfNoEntry: false });
    if (status?.isFile() === false) writeFileSync(path, content);
    else (await import("write-file-atomic")).default.sync(path, Buffer.from(content), { fsync: false });
  } catch (error) {
    throw unwritable(path, error);
  }
}
