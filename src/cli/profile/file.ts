/** Reads the profile for a source. */
import { dirname, resolve } from "node:path";
import { PROFILE_VERSION, ProfileSchema, type Profile, type RecordedNest } from "../../api/profile.js";
import { checkAgainst } from "../../api/validation.js";
import { toByteText } from "../../bytes.js";
import { groupBy } from "../../ir/groups.js";
import { textDigestOf } from "../../ir/text-digest.js";
import { UsageError } from "../failure.js";
import { readRegularFile } from "../files.js";
import { checkVersion, parseJsonFile } from "../json-file.js";
import { sourceIn } from "./lookup.js";
import { profilePathFor, type ProfileFlags } from "./path.js";

const known = new Map<string, Promise<Profile>>();

async function parse(path: string): Promise<Profile> {
  const content = readRegularFile(path);
  if (!content) throw new UsageError(`cannot read the profile ${path}: no such regular file`);
  return parseJsonFile(content, path, (value) => {
    checkVersion(value, PROFILE_VERSION);
    return checkAgainst(ProfileSchema, value, "");
  });
}

/** Throws `InputError` and `UsageError`. */
export function readProfile(path: string): Promise<Profile> {
  const key = resolve(path);
  if (!known.has(key)) known.set(key, parse(path));
  return known.get(key)!;
}

/**
 * The source's own nests, and the hot ones of functions that may have moved here from a file that has changed. Nothing
 * where the profile knows neither. Shares are left out, so that a new recording changes few keys of the cache.
 */
export async function profileFor(
  file: string,
  source: Uint8Array,
  flags: ProfileFlags,
): Promise<RecordedNest[] | undefined> {
  const path = profilePathFor(file, flags);
  if (path === undefined) return undefined;
  const profile = await readProfile(path);
  const text = toByteText(source);
  const digest = textDigestOf(text);
  const own = sourceIn(profile, path, file, digest);
  const words = new Set(own?.digest === digest ? [] : text.match(/\w+/g));
  const moved = profile.sources.flatMap((other) => {
    const nests = other.nests.filter((nest) => other !== own && nest.use === "hot" && words.has(nest.function));
    const content = nests.length > 0 ? readRegularFile(resolve(dirname(path), other.file)) : undefined;
    return content && textDigestOf(toByteText(content)) === other.digest ? [] : nests;
  });
  const nests = [...(own?.nests ?? []), ...moved].map((nest) => ({ ...nest, share: undefined }));
  return own || moved.length > 0 ? nests : undefined;
}

/** Those that have loops and no hot nest, if the source is as it was recorded. */
export async function coldFunctionsIn(file: string, source: Uint8Array, flags: ProfileFlags): Promise<string[]> {
  const path = profilePathFor(file, flags);
  if (path === undefined) return [];
  const digest = textDigestOf(toByteText(source));
  const own = sourceIn(await readProfile(path), path, file, digest);
  return [...groupBy(own?.digest === digest ? own.nests : [], (nest) => nest.function)]
    .filter(([name, nests]) => /^\w+$/.test(name) && nests.every(({ use, share }) => use !== "hot" && !share))
    .map(([name]) => name);
}
