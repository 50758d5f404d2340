/** Finds loopwright.json, without the schemas that reading it takes. */
import { existsSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";

const FILE_NAME = "loopwright.json";

export interface ConfigurationFlags {
  /** `false` under `--no-config`. */
  readonly config?: string | false;
}

/** A repository's root ends the search, so that nothing outside a checkout bears on its build. */
function nearest(folder: string): string | undefined {
  if (existsSync(join(folder, FILE_NAME))) return relative(".", join(folder, FILE_NAME));
  return existsSync(join(folder, ".git")) || dirname(folder) === folder ? undefined : nearest(dirname(folder));
}

/** The nearest above the source; `-` stands in the working folder. */
export function configurationPathFor(file: string, { config }: ConfigurationFlags): string | undefined {
  return config === false ? undefined : config || nearest(dirname(resolve(file)));
}
