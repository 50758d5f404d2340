/** Where `cc` and `check` keep their results, and which ones. */
import { homedir } from "node:os";
import { isAbsolute, join } from "node:path";
import type { OptimizeResult } from "../pipeline/request.js";
import { keyOf, lookUp, store, type Cache } from "../toolchain/launcher/cache.js";
import type { ClosedRequest } from "../toolchain/launcher/request.js";
import type { Unit } from "../toolchain/launcher/unit.js";

const DEFAULT_MEBIBYTES = 256;

type Result = OptimizeResult<Uint8Array>;

export interface Computed {
  readonly result: Result;
  readonly isRepeatable: boolean;
}

function cacheFromEnvironment(): Cache | undefined {
  const { LOOPWRIGHT_CACHE_DIR: folder, LOOPWRIGHT_CACHE_SIZE: size = "", XDG_CACHE_HOME: caches = "" } = process.env;
  const limitBytes = (/^\d+$/.test(size) ? Number(size) : DEFAULT_MEBIBYTES) * 2 ** 20;
  if (limitBytes === 0) return undefined;
  try {
    return {
      folder: folder || join(isAbsolute(caches) ? caches : join(homedir(), ".cache"), "loopwright"),
      limitBytes,
    };
  } catch {
    // A container's user may have no home.
    return undefined;
  }
}

export async function throughCache(
  request: ClosedRequest,
  { macros }: Unit,
  work: (request: ClosedRequest) => Promise<Computed>,
): Promise<Result & { readonly cached: boolean }> {
  const cache = request.options.statistics ? undefined : cacheFromEnvironment();
  const key = keyOf(request, macros.get("__VERSION__")?.definition ?? "");
  const known = cache && lookUp(cache, key);
  if (known) return { ...known, cached: true };
  const { result, isRepeatable } = await work(request);
  if (cache && isRepeatable) store(cache, key, result);
  return { ...result, cached: false };
}
