/** Finds a source in a profile, without the schema, whose loading would cost a cold source more than its compilation. */
import { existsSync, readFileSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import type { Profile, RecordedSource } from "../../api/profile.js";
import { textDigestOf } from "../../ir/text-digest.js";
import { peek } from "./path.js";

function commonEnding(a: string, b: string): number {
  const [ours, theirs] = [a, b].map((path) => path.split(/[\\/]/).reverse()) as [string[], string[]];
  const differs = ours.findIndex((part, at) => part !== theirs[at]);
  return differs < 0 ? ours.length : differs;
}

/** The entry with the file's path. After a move of the file or of the profile, a lost one with its text or its name. */
export function sourceIn({ sources }: Profile, path: string, file: string, digest: string): RecordedSource | undefined {
  const placeOf = (source: RecordedSource): string => resolve(dirname(path), source.file);
  const rank = (source: RecordedSource): number =>
    2 * commonEnding(source.file, resolve(file)) + Number(source.digest === digest);
  return (
    sources.find((source) => placeOf(source) === resolve(file)) ??
    sources
      .filter((source) => source.digest === digest || basename(source.file) === basename(file))
      .filter((source) => !existsSync(placeOf(source)))
      .sort((a, b) => rank(b) - rank(a))[0]
  );
}

/** Whether the profile has the source as it is now, without a hot nest. Any doubt is a no. */
export function isColdSource(path: string, file: string): boolean {
  try {
    const profile = peek(path) as Profile;
    const digest = textDigestOf(readFileSync(file, "latin1"));
    const source = profile.version === 1 ? sourceIn(profile, path, file, digest) : undefined;
    return source?.cold === true && source.digest === digest;
  } catch {
    return false;
  }
}
