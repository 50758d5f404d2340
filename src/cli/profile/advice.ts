/** Gives the hot nests what `explain` would say at their recorded sizes: all obstacles, and suggestions that were tried. */
import type { RegionReport } from "../../api/report.js";
import { optimize } from "../../index.js";
import { describeError } from "../../ir/source.js";
import { recordedNestsOf, type ProfiledRegion } from "../../toolchain/profile/findings.js";
import type { Merged } from "../../toolchain/profile/merge.js";
import type { Notes } from "../../toolchain/profile/notes.js";
import { replay, replayPathOf } from "../../toolchain/profile/replay.js";
import { relocated } from "../../toolchain/relocation.js";
import { linesAsText } from "../printable.js";
import { hottest, stateOf, type Findings } from "./text.js";

function keyOf({ file, start, end }: Pick<RegionReport, "file" | "start" | "end">): string {
  return `${start} ${end} ${file}`;
}

function advised(built: ProfiledRegion, planned: RegionReport | undefined): ProfiledRegion {
  if (!planned?.suggestions) return built;
  const { reasons, suggestions, estimate, probe } = planned;
  if (stateOf(built) === "optimized" || built.status === "rejected") return { ...built, reasons, suggestions };
  if (probe?.followsProfile) return { ...built, withProfile: { gains: true, estimate } };
  return {
    ...built,
    reasons,
    suggestions,
    withProfile: { gains: false },
    ...(planned.status === built.status && { estimate }),
  };
}

/** `paths` has the file of each of the notes. */
export async function withAdvice(
  findings: Findings,
  merged: Merged,
  paths: ReadonlyMap<Notes, string>,
): Promise<Findings> {
  const hot = new Set(hottest(findings).map(keyOf));
  const planned = new Map<string, RegionReport>();
  for (const source of merged.sources) {
    const { directory, regions } = source.notes;
    const moved = (region: RegionReport): RegionReport => relocated(region, directory);
    if (!regions.map(moved).some((region) => hot.has(keyOf(region)) && !planned.has(keyOf(region)))) continue;
    const path = replayPathOf(paths.get(source.notes)!);
    try {
      const report = await replay(path, directory, recordedNestsOf(source, merged), optimize);
      for (const region of report.regions.map(moved)) planned.set(keyOf(region), region);
    } catch (error) {
      const warning = `loopwright: warning: ${path} is of no use, so no suggestion is tried: ${describeError(error)}`;
      process.stderr.write(linesAsText([warning]));
    }
  }
  return { ...findings, regions: findings.regions.map((region) => advised(region, planned.get(keyOf(region)))) };
}
