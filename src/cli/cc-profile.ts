/** What the profile flags settle before the compiler runs. A cold source is passed through, and a damaged profile is an error. */
import { existsSync, readFileSync } from "node:fs";
import { isAbsolute, resolve } from "node:path";
import type { Screen } from "../toolchain/launcher/launch.js";
import { configurationPathFor } from "./configuration-path.js";
import { profilePathFor, type ProfileFlags } from "./profile/path.js";

const COLD = { code: "cold", message: "the profile shows hardly any time in its loops" };

export function screenFor(flags: ProfileFlags): Screen {
  return {
    // The probes must hear where a `longjmp` out of a nest lands.
    wants: (file) =>
      flags.profileGenerate === true && existsSync(file) && /setjmp\s*\(/.test(readFileSync(file, "latin1")),
    async causeToPass(file, dependOn) {
      const profile = profilePathFor(file, flags);
      if (profile === undefined) return undefined;
      for (const path of [configurationPathFor(file, flags), profile]) {
        // A build that names its sources in full may read the depfile from another folder.
        if (path && existsSync(path)) dependOn(isAbsolute(file) ? resolve(path) : path);
      }
      if (!flags.profileGenerate && (await import("./profile/lookup.js")).isColdSource(profile, file)) return COLD;
      await (await import("./cc-optimizer.js")).readProfile(profile);
      return undefined;
    },
  };
}
