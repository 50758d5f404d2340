/** Finds and parses the tuning file. */
import { checkTuning, type Tuning } from "../pipeline/tuning-format.js";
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

/** Throws `InputError`. */
export function parseTuning(content: Uint8Array, path: string): Promise<Tuning> {
  return parseJsonFile(content, path, (value) => checkTuning(value, ""));
}
