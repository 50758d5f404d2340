/** Words a profile for a person: the hot nests first. */
import type { Reason } from "../../api/report.js";
import { counted, type ReasonCode } from "../../ir/remark.js";
import { positionText } from "../../ir/source.js";
import type { FailedTest, ProfiledRegion } from "../../toolchain/profile/findings.js";
import type { UsualSizes } from "../../toolchain/profile/usual-sizes.js";
import type { TextOf } from "../excerpt.js";
import { explainReason, explainSuggestions } from "../explanation.js";
import { estimateInWords } from "../gain-words.js";
import { linesAsText } from "../printable.js";

export interface Findings {
  readonly runs: number;
  readonly nanoseconds: number;
  /** The hot ones first. */
  readonly regions: readonly ProfiledRegion[];
  readonly textOf: TextOf;
}

const SHOWN = { share: 0.01, least: 3, most: 20 };
/** A shorter time gives only a few dozen samples. */
const RELIABLE_SECONDS = 0.02;

/** For a reason that brings no suggestion of its own. */
const WAYS_OUT: Partial<Record<ReasonCode, string>> = {
  "call-with-effects": "move the call out of the nest, or into a loop of its own",
  jump: "note the condition in a variable, and act on it after the nest",
  "non-affine-bound": "compute the bound before the nest, and count up to it",
  "volatile-access": "work on a plain copy, and store it after the nest",
  "irregular-pointer": "index one array with the counters, in place of the pointer",
  "region-too-large": "split the nest into smaller ones",
  "too-complex": "split the nest",
  cold: "build again with this profile",
};

const WAYS_PAST: Readonly<Record<FailedTest["kind"], string | undefined>> = {
  size: undefined,
  overlap: "use arrays that lie apart",
  threads: "set OMP_NUM_THREADS to 2 or more",
  assumption: undefined,
  environment: undefined,
};

export function percent(share: number): string {
  return `${(100 * share).toFixed(1)}%`;
}

function timeOf(seconds: number): string {
  return seconds >= 1 ? `${seconds.toFixed(2)} s` : `${(1000 * seconds).toFixed(seconds >= 0.01 ? 0 : 1)} ms`;
}

function callsOf(count: number): string {
  return counted(count, "call").replace(/\d+/, count.toLocaleString("en"));
}

function bindingsOf(values: Readonly<Record<string, number>>): string {
  return Object.entries(values)
    .map(([name, value]) => `${name} = ${value}`)
    .join(", ");
}

function sizeLine({ values, share, recurring }: UsualSizes): string {
  const sizes = Object.entries(values).map(
    ([name, value]) => `${name} ${recurring.includes(name) ? "=" : "about"} ${value}`,
  );
  return `sizes: ${sizes.join(", ")}${share > 0.995 ? "" : `, for ${Math.round(100 * share)}% of its time`}`;
}

/** Optimized counts only where the new loops took most of the time or, too short for that, most of the calls. */
export function stateOf({
  status,
  fastPath,
  calls = 0,
  ...region
}: ProfiledRegion): ProfiledRegion["status"] | "fallback" {
  const seconds = region.seconds + region.innerSeconds;
  const ran = fastPath && (seconds > 0 ? 2 * fastPath.seconds >= seconds : 2 * fastPath.calls >= calls);
  return fastPath && !ran ? "fallback" : status;
}

export function titleOf(region: ProfiledRegion): string {
  const { status, parallel, fastPath } = region;
  const fallback = fastPath?.calls === 0 ? "the fast path never ran" : "mostly the original loops ran";
  const more = stateOf(region) === "fallback" ? `, but ${fallback}` : parallel ? ", parallel" : "";
  return `${positionText(region)}: loop nest in ${region.function}: ${status}${more}`;
}

function failureLines({ kind, demand, calls, seconds, sizes }: FailedTest): string[] {
  const example = Object.keys(sizes).length > 0 ? [`   for example with ${bindingsOf(sizes)}`] : [];
  return [
    `the original loops ran in ${callsOf(calls)}, for ${timeOf(seconds)}, where this test failed: ${demand}`,
    ...example,
    ...(WAYS_PAST[kind] === undefined ? [] : [`   to pass it, ${WAYS_PAST[kind]}`]),
  ];
}

/** Where its fast path runs, only the reasons that a suggestion answers matter. */
function obstaclesOf(region: ProfiledRegion, textOf: TextOf): string[] {
  const { reasons, suggestions = [], fastPath, withProfile } = region;
  const isHinted = (reason: Reason): boolean =>
    suggestions.length === 0 && reasons.find(({ code }) => code === reason.code) === reason;
  const shown = reasons
    .filter((_, at) => (!fastPath && !withProfile?.gains) || suggestions.some((one) => one.reasons.includes(at)))
    .map((reason) =>
      reason.suggestion === undefined && isHinted(reason)
        ? { ...reason, suggestion: WAYS_OUT[reason.code as ReasonCode] }
        : reason,
    );
  return [...shown.flatMap((reason) => explainReason(reason, region, textOf)), ...explainSuggestions(region, textOf)];
}

function profileLines({ withProfile }: ProfiledRegion): string[] {
  if (!withProfile) return [];
  if (!withProfile.gains) return ["tried, with no gain to expect: build with --profile-use"];
  const expected = withProfile.estimate
    ? estimateInWords(withProfile.estimate)
    : "a version with these sizes as constants";
  return ["try: build with --profile-use, which plans for these sizes", `   expected then: ${expected}`];
}

/** A loop that cannot gain by itself often can together with those around it. */
function obstacleAround(region: ProfiledRegion, { regions, textOf }: Findings): string[] {
  const [outer] = regions
    .filter(
      ({ status, file, start, end }) =>
        status === "rejected" && file === region.file && start < region.start && region.end <= end,
    )
    .sort((a, b) => b.start - a.start);
  if (!outer || region.status !== "unchanged") return [];
  return [
    `   it could be planned with the loop around it, in line ${outer.line}, but that one is rejected:`,
    ...obstaclesOf(outer, textOf),
  ];
}

export function detailsOf(region: ProfiledRegion, findings: Findings): string[] {
  const { seconds, innerSeconds, calls = 0, sizes, fastPath, transformations } = region;
  const measured = [
    `${timeOf(seconds)} in ${callsOf(calls)}${innerSeconds > 0 ? `, and ${timeOf(innerSeconds)} in the nests inside it or in its calls` : ""}`,
    ...sizes.map(sizeLine),
    ...(fastPath?.calls
      ? [`the fast path ran in ${fastPath.calls === calls ? "every call" : callsOf(fastPath.calls)}`]
      : []),
    ...(fastPath?.failures.flatMap(failureLines) ?? []),
    ...transformations.map((sentence) => `- ${sentence}`),
    ...profileLines(region),
  ];
  return [
    ...measured.map((line) => `   ${line}`),
    ...obstacleAround(region, findings),
    ...obstaclesOf(region, findings.textOf),
  ];
}

/** A nest that could take a hot one in is hot too. */
export function hottest({ regions, nanoseconds }: Findings): ProfiledRegion[] {
  const isShown = ({ share, innerSeconds, calls = 0 }: ProfiledRegion, at: number): boolean =>
    share + (1e9 * innerSeconds) / Math.max(1, nanoseconds) >= SHOWN.share || (at < SHOWN.least && calls > 0);
  return regions.filter(isShown).slice(0, SHOWN.most);
}

export function overviewOf({ runs, nanoseconds, regions }: Findings): string {
  const inside = regions.reduce((sum, { share }) => sum + share, 0);
  const doubt = nanoseconds / 1e9 < RELIABLE_SECONDS ? "; that is too short for exact shares" : "";
  return `${counted(runs, "run")} took ${timeOf(nanoseconds / 1e9)}, ${percent(inside)} of it in loop nests${doubt}`;
}

export function restOf(findings: Findings): string[] {
  const shown = new Set(hottest(findings));
  const rest = findings.regions.filter((region) => !shown.has(region));
  const share = rest.reduce((sum, region) => sum + region.share, 0);
  const [idle, blind] = [0, undefined].map((count) => rest.filter(({ calls }) => calls === count)) as [
    ProfiledRegion[],
    ProfiledRegion[],
  ];
  return [
    ...(rest.length > 0
      ? [
          `${percent(share)} in ${counted(rest.length, "more nest")}${idle.length > 0 ? `, of which ${idle.length} never ran` : ""}`,
        ]
      : []),
    ...(blind.length > 0
      ? [`no probe can stand around ${counted(blind.length, "nest")}, such as ${positionText(blind[0]!)}`]
      : []),
  ];
}

export function profileAsText(findings: Findings): string {
  const hot = hottest(findings);
  const heading = (region: ProfiledRegion): string => `${percent(region.share).padStart(6)}  ${titleOf(region)}`;
  return linesAsText([
    overviewOf(findings),
    "",
    ...hot.flatMap((region) => [heading(region), ...detailsOf(region, findings), ""]),
    ...restOf(findings),
  ]);
}
