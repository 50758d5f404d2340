/** Describes the machine that we run on, for `--target native`. What the system doesn't tell comes from a preset. */
import { readdirSync, readFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { PRESETS, type Target } from "../machine/target.js";

const CACHE_FOLDER = "/sys/devices/system/cpu/cpu0/cache";

function orElse<T>(read: () => T, fallback: T): T {
  try {
    return read();
  } catch {
    return fallback;
  }
}

function nearestPreset(): Target {
  if (process.arch === "arm64") return PRESETS.aarch64;
  if (process.arch === "arm") return PRESETS.armv7;
  const flags = orElse(() => /^flags\s*:(.*)$/m.exec(readFileSync("/proc/cpuinfo", "latin1"))?.[1], undefined);
  if (flags === undefined) return PRESETS["x86-64-v3"];
  const has = (...names: string[]): boolean => names.every((name) => flags.split(" ").includes(name));
  if (has("avx512f", "avx512bw", "avx512dq", "avx512vl")) return PRESETS["x86-64-v4"];
  return has("avx2", "fma") ? PRESETS["x86-64-v3"] : PRESETS["x86-64-v2"];
}

/** Linux gives each cache's size in KiB, as in `32K`. */
function cacheBytes(level: number): number | undefined {
  for (const entry of readdirSync(CACHE_FOLDER).filter((name) => name.startsWith("index"))) {
    const field = (name: string): string => readFileSync(`${CACHE_FOLDER}/${entry}/${name}`, "latin1").trim();
    if (field("level") === String(level) && field("type") !== "Instruction") return parseInt(field("size")) * 1024;
  }
  return undefined;
}

export function readHostTarget(): Target {
  const preset = nearestPreset();
  const cache = (level: number): number => orElse(() => cacheBytes(level), undefined) || preset.caches[level - 1]!;
  return { ...preset, name: "native", caches: [cache(1), cache(2), cache(3)], cores: availableParallelism() };
}
