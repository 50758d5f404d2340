/** Which profile a source has. The launcher loads this for every file of a build, so it knows no schema. */
import { existsSync, readFileSync, statSync } from "node:fs";
import { dirname, isAbsolute, join } from "node:path";
import { configurationPathFor, type ConfigurationFlags } from "../configuration-path.js";

export interface ProfileFlags extends ConfigurationFlags {
  /** `false` under `--no-profile-use`. */
  readonly profileUse?: string | false;
  readonly profileGenerate?: boolean;
}

/** Throws where it is no regular file with JSON in it. */
export function peek(path: string): unknown {
  if (!statSync(path).isFile()) throw new Error("no regular file");
  return JSON.parse(new TextDecoder().decode(readFileSync(path)));
}

/** The flag's, or else the configuration's. A fault in that is for its own reader to tell. */
export function profilePathFor(file: string, flags: ProfileFlags): string | undefined {
  if (flags.profileUse !== undefined) return flags.profileUse === false ? undefined : flags.profileUse;
  const configuration = configurationPathFor(file, flags);
  try {
    const { profile } = (configuration === undefined ? {} : peek(configuration)) as { profile?: string };
    const path = profile && (isAbsolute(profile) ? profile : join(dirname(configuration!), profile));
    // The first recording comes before the file that the configuration names.
    return path && (!flags.profileGenerate || existsSync(path)) ? path : undefined;
  } catch {
    return undefined;
  }
}
