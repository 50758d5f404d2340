/** Finds and parses the tuning file. */
import { checkTuning, type Tuning } from "../pipeline/tuning-format.js";
import { UsageError } from "./failure.js";
import { readRegularFile } from "./files.js";
import { parseJsonFile } from "./json-file.js";

export interface TuningFlags {
  /** `false` under `--no-tuning`. */
  readonly tuning?: string | boolean;
}

export function tuningPathFor(file: string, { tuning }: TuningFlags): string | undefined {
  if (tuning === false) return undefined;
  if (typeof tuning === "string") return tuning;
  return file === "-" ? undefined : `${file}.tuning.json`;
}

/** Gives nothing where there is no such file. Throws `InputError`. */
export async function readTuning(path: string): Promise<Tuning | undefined> {
  const content = readRegularFile(path);
  return content && parseJsonFile(content, path, (value) => checkTuning(value, ""));
}

/** The file beside the source may be missing; one that the flag names may not. */
export async function tuningFor(file: string, flags: TuningFlags): Promise<Tuning | undefined> {
  const path = tuningPathFor(file, flags);
  const tuning = path === undefined ? undefined : await readTuning(path);
  if (!tuning && typeof flags.tuning === "string") throw new UsageError(`cannot read ${path}: no such regular file`);
  return tuning;
}
