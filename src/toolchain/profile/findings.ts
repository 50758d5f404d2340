/** From merged runs to what `loopwright profile` shows, and to what it stores. */
import { dirname, relative, resolve, sep } from "node:path";
import { LARGEST_SIZE, PROFILE_VERSION, type RecordedNest, type RecordedSource } from "../../api/profile.js";
import type { Probe, RegionReport } from "../../api/report.js";
import { groupBy } from "../../ir/groups.js";
import { textDigestOf } from "../../ir/text-digest.js";
import { relocated } from "../relocation.js";
import { joinedSlots, sumOf, type Measured, type Merged } from "./merge.js";
import { named, usualSizesOf, type UsualSizes } from "./usual-sizes.js";

export interface FailedTest extends Pick<Probe["tests"][number], "kind" | "demand"> {
  readonly calls: number;
  readonly seconds: number;
  /** Of a call in which it failed. */
  readonly sizes: Readonly<Record<string, number>>;
}

export interface ProfiledRegion extends Omit<RegionReport, "probe"> {
  /** Of the time of all runs, without the regions inside it. */
  readonly share: number;
  readonly seconds: number;
  /** In the regions that its model takes in, as those of the functions that it calls. */
  readonly innerSeconds: number;
  /** Absent where no probe can stand around it. */
  readonly calls?: number;
  readonly sizes: readonly UsualSizes[];
  /** Of an optimized nest. */
  readonly fastPath?: { readonly calls: number; readonly seconds: number; readonly failures: readonly FailedTest[] };
  /** Of a hot nest whose own loops ran: what a trial of `--profile-use` gave. */
  readonly withProfile?: { readonly gains: boolean; readonly estimate?: RegionReport["estimate"] };
}

/** The loops' bounds, and the other sizes that the test names. */
function sizesBehind(
  demand: string,
  { sizes: names, bounds }: Probe,
  sizes: readonly number[],
): Record<string, number> {
  const matters = ([name]: [string, number], at: number): boolean => at < bounds || demand.includes(name);
  return Object.fromEntries(Object.entries(named(names, sizes)).filter(matters));
}

function profiled(nest: Measured, total: number): ProfiledRegion {
  const { probe, ...region } = nest.region;
  const [passed, ...failed] = nest.outcomes;
  const failures = (probe?.tests ?? []).flatMap(({ kind, demand }, at): FailedTest[] => {
    const { count: calls = 0, nanoseconds = 0, inner = 0, sizes = [] } = failed[at] ?? {};
    return calls > 0
      ? [{ kind, demand, calls, seconds: (nanoseconds + inner) / 1e9, sizes: sizesBehind(demand, probe!, sizes) }]
      : [];
  });
  const nanoseconds = sumOf(nest.outcomes, "nanoseconds");
  const fastPath = {
    calls: passed?.count ?? 0,
    seconds: (passed?.nanoseconds ?? 0) / 1e9,
    failures: failures.sort((a, b) => b.seconds - a.seconds || b.calls - a.calls),
  };
  return {
    ...relocated(region, nest.notes.directory),
    share: total > 0 ? nanoseconds / total : 0,
    seconds: nanoseconds / 1e9,
    innerSeconds: sumOf(nest.outcomes, "inner") / 1e9,
    ...(probe?.slot !== undefined && { calls: sumOf(nest.outcomes, "count") }),
    sizes: usualSizesOf(nest),
    ...(region.status === "optimized" && { fastPath }),
  };
}

function compare(a: string, b: string): number {
  return Number(a > b) - Number(a < b);
}

function joined(nests: readonly Measured[]): Measured {
  return { ...nests[0]!, ...joinedSlots(nests), isHot: nests.some(({ isHot }) => isHot) };
}

/** The hot ones first. A nest that went into several objects in the same form counts once. */
export function regionsOf({ sources, nanoseconds }: Merged): ProfiledRegion[] {
  const keyOf = ({ notes, region: { file, start, function: owner, status, probe } }: Measured): string =>
    JSON.stringify([resolve(notes.directory, file), start, owner, status, { ...probe, slot: undefined }]);
  const all = sources.flatMap(({ nests }) => nests);
  return [...groupBy(all, keyOf).values()]
    .map((same) => profiled(joined(same), nanoseconds))
    .sort(
      (a, b) => b.share - a.share || (b.calls ?? 0) - (a.calls ?? 0) || compare(a.file, b.file) || a.start - b.start,
    );
}

function recorded(nest: Measured, total: number): RecordedNest {
  const { status, function: owner, probe } = nest.region;
  const use = status === "rejected" ? "rejected" : nest.isHot ? "hot" : "cold";
  const [fast] = nest.outcomes;
  const ran =
    fast &&
    fast.count > 0 &&
    2 * fast.nanoseconds >= sumOf(nest.outcomes, "nanoseconds") + sumOf(nest.outcomes, "inner");
  const plain = ran && !probe!.followsProfile ? "ran" : "idle";
  const share = Number((sumOf(nest.outcomes, "nanoseconds") / Math.max(1, total)).toFixed(2));
  const sizes = (nest.isHot ? usualSizesOf(nest) : [])
    .filter(({ values }) => Object.values(values).every((value) => Math.abs(value) <= LARGEST_SIZE))
    .map(({ values, recurring }) => ({ values, recurring }));
  return {
    function: owner,
    digest: probe!.digest,
    use,
    ...(use === "hot" && status === "optimized" && { plain }),
    ...(share > 0 && { share }),
    ...(sizes.length > 0 && { sizes }),
  };
}

/** Of several builds of one source, each nest comes from the one in which it took most time. */
function recordedSource(file: string, builds: Merged["sources"], total: number): RecordedSource {
  const numbered = builds.flatMap(({ nests }) =>
    [...groupBy(nests, ({ region }) => `${region.function} ${region.probe!.digest}`)].flatMap(([key, twins]) =>
      twins.map((nest, at) => ({ nest, key: `${key} ${at}` })),
    ),
  );
  const weight = ({ outcomes, isHot }: Measured): number => (isHot ? 1 + sumOf(outcomes, "nanoseconds") : 0);
  const nests = [...groupBy(numbered, ({ key }) => key).values()].map(
    (same) => same.map(({ nest }) => nest).sort((a, b) => weight(b) - weight(a))[0]!,
  );
  const { texts, file: own } = builds[0]!.notes;
  return {
    file,
    digest: textDigestOf(texts[own] ?? ""),
    cold: !nests.some(({ isHot }) => isHot),
    nests: nests.map((nest) => recorded(nest, total)),
  };
}

/** What a profile would hold for this one build of a source. */
export function recordedNestsOf(source: Merged["sources"][number], { nanoseconds }: Merged): readonly RecordedNest[] {
  return recordedSource(source.notes.file, [source], nanoseconds).nests;
}

/** With paths from the file's folder, sorted, and one nest a line, for small diffs. */
export function printProfile({ sources, nanoseconds }: Merged, path: string): string {
  const byFile = groupBy(sources, ({ notes }) =>
    relative(dirname(path), resolve(notes.directory, notes.file)).replaceAll(sep, "/"),
  );
  const entries = [...byFile]
    .sort(([a], [b]) => compare(a, b))
    .map(([file, builds]) => {
      const { nests, ...head } = recordedSource(file, builds, nanoseconds);
      const lines = nests.map((nest) => `\n      ${JSON.stringify(nest)}`);
      return `\n    ${JSON.stringify(head).slice(0, -1)},"nests":[${lines.join(",")}\n    ]}`;
    });
  return `{\n  "version": ${PROFILE_VERSION},\n  "sources": [${entries.join(",")}\n  ]\n}\n`;
}
