/** The launcher's code works in the folder of a compile command. `explain` and `check` go there for it. */
import { resolve } from "node:path";

/** The paths in our own flags must then not depend on our folder. */
export function withAbsolutePaths<Flags extends object>(flags: Flags): Flags {
  const absolute = ([name, value]: [string, unknown]): [string, unknown] => [
    name,
    ["config", "profileUse", "tuning"].includes(name) && typeof value === "string" ? resolve(value) : value,
  ];
  return Object.fromEntries(Object.entries(flags).map(absolute)) as Flags;
}

/** Nothing else may run meanwhile. */
export async function inFolder<Result>(folder: string, work: () => Promise<Result>): Promise<Result> {
  const home = process.cwd();
  process.chdir(folder);
  try {
    return await work();
  } finally {
    process.chdir(home);
  }
}
