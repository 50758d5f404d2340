/** Parses a JSON file of the user's, and gives each fault its line and column. */
import { toByteText } from "../bytes.js";
import { decodeError } from "../pipeline/request.js";
import { RequestError } from "../api/validation.js";

/** `check` throws `RequestError`; this throws `InputError`. */
export async function parseJsonFile<Value>(
  content: Uint8Array,
  path: string,
  check: (value: unknown) => Value,
): Promise<Value> {
  const { readJson } = await import("../frontend/formats/json/place.js");
  try {
    const { root } = readJson(toByteText(content), toByteText(path));
    try {
      return check(JSON.parse(new TextDecoder().decode(content)));
    } catch (error) {
      if (!(error instanceof RequestError)) throw error;
      return root.along(error.pointer).fail(error.problem);
    }
  } catch (error) {
    throw decodeError(error);
  }
}

/** Comes before the schema, so that a newer file is not blamed for its new fields. */
export function checkVersion(value: unknown, known: number): void {
  const version = (value as { version?: unknown } | null)?.version;
  if (typeof version === "number" && version > known) {
    throw new RequestError("/version", `this loopwright reads version ${known}; the file needs a newer one`);
  }
}
