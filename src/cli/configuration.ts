/** loopwright.json: a project's settings, for every command. Paths in it start from its folder. */
import { Type, type Static } from "@sinclair/typebox";
import { dirname, isAbsolute, join, relative, sep } from "node:path";
import { OptionsSchema, type Options } from "../api/options.js";
import { checkAgainst } from "../api/validation.js";
import { closed } from "../ir/schema.js";
import { configurationPathFor, type ConfigurationFlags } from "./configuration-path.js";
import { UsageError } from "./failure.js";
import { readRegularFile } from "./files.js";
import { checkVersion, parseJsonFile } from "./json-file.js";

const VERSION = 1;

/** What to write is a matter of each call. */
const StoredOptions = Type.Omit(OptionsSchema, ["emit", "advice", "trees", "statistics"], {
  additionalProperties: false,
});
const Patterns = Type.Array(Type.String({ minLength: 1, maxLength: 4096 }));

const ConfigurationSchema = closed({
  version: Type.Literal(VERSION),
  options: Type.Optional(StoredOptions),
  overrides: Type.Optional(Type.Array(closed({ files: Patterns, options: StoredOptions }))),
  exclude: Type.Optional(Patterns),
  linked: Type.Optional(Type.Array(Patterns)),
  baseline: Type.Optional(Type.String({ minLength: 1 })),
  profile: Type.Optional(Type.String({ minLength: 1 })),
});

export interface Configuration extends Static<typeof ConfigurationSchema> {
  readonly folder: string;
  readonly matches: (file: string, patterns: readonly string[]) => boolean;
}

async function read(path: string): Promise<Configuration> {
  const content = readRegularFile(path);
  if (!content) throw new UsageError(`cannot read ${path}: no such regular file`);
  const stored = await parseJsonFile(content, path, (value) => {
    checkVersion(value, VERSION);
    return checkAgainst(ConfigurationSchema, value, "");
  });
  const { default: picomatch } = await import("picomatch");
  const folder = dirname(path);
  const matches = (file: string, patterns: readonly string[]): boolean => {
    const name = relative(folder, file).replaceAll(sep, "/");
    const withContents = patterns.flatMap((pattern) => [pattern, `${pattern.replace(/\/$/, "")}/**`]);
    return picomatch.isMatch(name, withContents, { dot: true, nonegate: true });
  };
  return { ...stored, folder, matches };
}

/** Throws `InputError` and `UsageError`. */
export async function configurationFor(file: string, flags: ConfigurationFlags): Promise<Configuration | undefined> {
  const path = configurationPathFor(file, flags);
  return path === undefined ? undefined : read(path);
}

export function isExcluded(configuration: Configuration | undefined, file: string): boolean {
  return configuration?.matches(file, configuration.exclude ?? []) ?? false;
}

export function pathIn({ folder }: Configuration, path: string): string {
  return isAbsolute(path) ? path : join(folder, path);
}

/** Macros, folders and sizes add up, with the later ones winning. */
function layered(under: Options, over: Options): Options {
  return {
    ...under,
    ...over,
    ...(under.size && { size: { ...under.size, ...over.size } }),
    ...(under.defines && { defines: [...under.defines, ...(over.defines ?? [])] }),
    ...(under.includeDirectories && {
      includeDirectories: [...(over.includeDirectories ?? []), ...under.includeDirectories],
    }),
  };
}

/** The configuration's options, then its overrides for this file in their order, then the flags'. */
export function optionsFor(configuration: Configuration | undefined, file: string, given: Options): Options {
  if (!configuration) return given;
  const { options = {}, overrides = [], matches } = configuration;
  const own = overrides.filter(({ files }) => matches(file, files)).map((one): Options => one.options);
  const stored = own.reduce(layered, options);
  const folders = stored.includeDirectories?.map((folder) => pathIn(configuration, folder));
  return layered({ ...stored, ...(folders && { includeDirectories: folders }) }, given);
}
