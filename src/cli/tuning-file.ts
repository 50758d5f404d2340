/** Finds and parses the tuning file. */
import { toByteText } from "../bytes.js";
import { checkTuning, type Tuning } from "../pipeline/tuning-format.js";
import { decodeError } from "../request.js";
import { RequestError } from "../validation.js";

export interface TuningFlags {
  /** `false` under `--no-tuning`. */
  readonly tuning?: string | false;
}

export function tuningPathFor(file: string, { tuning }: TuningFlags): string | undefined {
  if (tuning === false) return undefined;
  return tuning ?? (file === "-" ? undefined : `${file}.tuning.json`);
}

/** Throws `InputError`. */
export async function parseTuning(content: Uint8Array, path: string): Promise<Tuning> {
  const { readJson } = await import("../frontend/json/place.js");
  try {
    const { root } = readJson(toByteText(content), toByteText(path));
    try {
      return checkTuning(JSON.parse(new TextDecoder().decode(content)), "");
    } catch (error) {
      if (!(error instanceof RequestError)) throw error;
      const keys = error.pointer.split("/").slice(1);
      const place = keys.reduce((outer, key) => outer.at(key.replaceAll("~1", "/").replaceAll("~0", "~")), root);
      return place.fail(error.problem);
    }
  } catch (error) {
    throw decodeError(error);
  }
}
