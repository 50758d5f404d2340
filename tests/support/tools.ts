/** A test whose tool is missing is skipped, unless LOOPWRIGHT_REQUIRE_TOOLS is set. */
import { spawnSync } from "node:child_process";

export function hasTool(name: string): boolean {
  const found = spawnSync(name, ["--version"]).status === 0;
  if (!found && process.env.LOOPWRIGHT_REQUIRE_TOOLS) throw new Error(`needs ${name}`);
  return found;
}
