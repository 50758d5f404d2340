/** Which other files the launcher may take into a source's compilation. */
import { readdirSync, realpathSync } from "node:fs";
import { isAbsolute, join, relative, resolve } from "node:path";
import type { Options } from "../api/options.js";
import { sourcesOf } from "../toolchain/launcher/command-line.js";
import type { Subject } from "../toolchain/launcher/launch.js";
import { isLinking } from "../toolchain/launcher/link-line.js";
import type { Permissions } from "../toolchain/launcher/reach.js";
import { isExcluded, optionsFor, type Configuration } from "./configuration.js";

function sourcesUnder(folder: string): string[] {
  try {
    return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
      if (entry.isDirectory()) return entry.name.startsWith(".") ? [] : sourcesUnder(join(folder, entry.name));
      return entry.name.endsWith(".c") ? [join(folder, entry.name)] : [];
    });
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "ENOTDIR" && folder.endsWith(".c") ? [folder] : [];
  }
}

/** A source that several programs share can count only on what all of them link. */
function namedWith({ folder, linked = [], matches }: Configuration, path: string): string[] {
  const groups = linked.filter((patterns) => matches(path, patterns));
  const starts = (groups[0] ?? []).map((pattern) => pattern.replace(/[^/]*[*?[{(].*/s, ""));
  const found = new Set(starts.flatMap((start) => sourcesUnder(resolve(folder, start))));
  return [...found]
    .filter((file) => groups.every((patterns) => matches(file, patterns)) && realpathSync(file) !== realpathSync(path))
    .map((file) => (isAbsolute(path) ? file : relative(".", file)))
    .sort();
}

/** A file stays out if it is excluded, or if the configuration says more about it than about the source. */
export function permissionsFor(
  { line, path }: Subject,
  configuration: Configuration | undefined,
  given: Options,
): Permissions {
  const { fp, loopSchedule } = optionsFor(configuration, path, given);
  const fits = (file: string): boolean =>
    !isExcluded(configuration, file) &&
    optionsFor(configuration, file, given).fp === fp &&
    !configuration?.overrides?.some(
      ({ files }) => configuration.matches(file, files) && !configuration.matches(path, files),
    );
  const onLine = sourcesOf(line).flatMap(({ words, language }) => (language === "c" && words[0] !== path ? words : []));
  const linked = isLinking(line) ? onLine : configuration ? namedWith(configuration, path) : [];
  // A given schedule names its nest by a line of the source.
  const isFree = loopSchedule === undefined;
  return { mayChange: (file) => isFree && fits(file), linked: isFree ? linked.filter(fits) : [] };
}
