/** Describes the machine that we run on, for `--target native`. What the system doesn't tell comes from a preset. */
import { readdirSync, readFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import type { Machine } from "../machine/target.js";
import { DEFAULT_TARGET, PRESETS, recognize } from "../machine/targets.js";

const CACHE_FOLDER = "/sys/devices/system/cpu/cpu0/cache";

function ifReadable<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

/** The macros of compilers for Node's architectures and platforms. */
const MACROS: Readonly<Record<string, string>> = {
  x64: "__x86_64__",
  ia32: "__i386__",
  arm: "__arm__",
  arm64: "__aarch64__",
  darwin: "__APPLE__",
  win32: "_WIN32",
};

/** `flags` are the processor's, where the system lists them. */
export function nearestPreset(architecture: string, platform: string, flags: string | undefined): Machine {
  const features = flags?.split(" ").map((flag) => `__${flag.toUpperCase()}__`) ?? [];
  const macros = [MACROS[architecture] ?? `__${architecture}__`, MACROS[platform], ...features];
  const name = recognize((macro) => macros.includes(macro));
  return PRESETS[name === undefined || (name === "x86-64-v2" && flags === undefined) ? DEFAULT_TARGET : name];
}

/** Linux gives each cache's size in KiB, as in `32K`. */
function cacheBytes(level: number): number | undefined {
  for (const entry of readdirSync(CACHE_FOLDER).filter((name) => name.startsWith("index"))) {
    const field = (name: string): string => readFileSync(`${CACHE_FOLDER}/${entry}/${name}`, "latin1").trim();
    if (field("level") === String(level) && field("type") !== "Instruction") return parseInt(field("size")) * 1024;
  }
  return undefined;
}

export function readHostTarget(): Machine {
  const flags = ifReadable(() => /^flags\s*:(.*)$/m.exec(readFileSync("/proc/cpuinfo", "latin1"))?.[1]);
  const preset = nearestPreset(process.arch, process.platform, flags);
  const cache = (level: number): number => ifReadable(() => cacheBytes(level)) || preset.caches[level - 1]!;
  // A build often has one processor where the program will have more. The threads are counted when it runs.
  const cores = Math.max(2, availableParallelism());
  return { ...preset, name: "native", caches: [cache(1), cache(2), cache(3)], cores };
}
