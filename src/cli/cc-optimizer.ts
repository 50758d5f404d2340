/** The launcher's way with a file that has loops: the configuration, then the cache, the optimizer or a service. */
import { existsSync } from "node:fs";
import { isAbsolute, resolve } from "node:path";
import type { Optimized, Subject } from "../toolchain/launcher/launch.js";
import { EXCLUDED, type Cause } from "../toolchain/launcher/passing.js";
import { prepare, withoutPrelude } from "../toolchain/launcher/request.js";
import { describeError, optimizeInChild } from "./cc-child.js";
import type { CcFlags } from "./cc.js";
import { configurationFor, configurationPathFor, isExcluded, optionsFor } from "./configuration.js";
import { optionsFrom } from "./flags.js";
import { throughCache } from "./result-cache.js";
import { tuningFor, tuningPathFor } from "./tuning-file.js";

export async function optimizeUnit(
  { line, path, unit, dependOn }: Subject,
  flags: CcFlags,
  signal: AbortSignal,
): Promise<Optimized | Cause> {
  for (const file of [configurationPathFor(path, flags), tuningPathFor(path, flags as object)]) {
    // A build that names its sources in full may read the depfile from another folder.
    if (file !== undefined && existsSync(file)) dependOn(isAbsolute(path) ? resolve(file) : file);
  }
  try {
    const configuration = await configurationFor(path, flags);
    if (isExcluded(configuration, path)) return EXCLUDED;
    const options = optionsFor(configuration, path, optionsFrom(flags));
    const tuning = await tuningFor(path, flags as object);
    // A tuning holds only under the options that `tune` had, and that knew nothing of this line.
    const prepared = prepare(line, path, unit, tuning ? { ...options, fp: options.fp ?? "exact" } : options);
    if (prepared.cause) return prepared.cause;
    const request = { ...prepared.request, tuning };
    signal.throwIfAborted();
    const { cached, ...result } = flags.server
      ? { ...(await (await import("./client.js")).optimizeRemotely(flags.server, request, signal)), cached: false }
      : await throughCache(request, unit, (closed) => optimizeInChild(closed, signal));
    const { code, report } = withoutPrelude(result, prepared);
    return { code: Buffer.compare(result.code, request.source) === 0 ? undefined : code, report, cached };
  } catch (error) {
    throw new Error(describeError(error), { cause: error });
  }
}
