/** Words a report for a person. */
import type { Reason, RegionReport, Report, Suggestion } from "../api/report.js";
import { toByteText, toText } from "../bytes.js";
import { edited } from "../ir/edits.js";
import { groupBy } from "../ir/groups.js";
import { positionText } from "../ir/source.js";
import { excerpt, type TextOf } from "./excerpt.js";
import { estimateInWords, sizesInWords, sizeTestLines } from "./gain-words.js";
import { linesAsText } from "./printable.js";
import { repeatNote, withRepeatsFolded } from "./repeats.js";
import { summaryOf } from "./summary.js";

/** The messages on a modelled nest say by themselves what follows from the cause. */
function labelFor(region: RegionReport): string {
  return region.status === "rejected" ? "not modelled: " : "";
}

function basisOf({ code }: Reason, { estimate }: RegionReport): string[] {
  const sizes = code === "no-gain" && estimate ? sizesInWords(estimate) : "";
  return sizes === ""
    ? []
    : [`that is ${sizes}${estimate!.guessed.length > 0 ? "; --size or a profile gives yours" : ""}`];
}

export function explainReason(reason: Reason, region: RegionReport, textOf: TextOf): string[] {
  const isTried = region.suggestions?.some(({ reasons }) => reasons.includes(region.reasons.indexOf(reason)));
  return [
    `${positionText(reason)}: ${labelFor(region)}${reason.message} [${reason.code}]`,
    ...excerpt(reason, reason.related, textOf),
    ...[...reason.notes, ...basisOf(reason, region)].map((note) => `   ${note}`),
    ...(reason.suggestion === undefined || isTried ? [] : [`   a hint, not tried: ${reason.suggestion}`]),
  ];
}

/** The lines that the edits touch, as they would be. */
function editedLines(edits: readonly Suggestion["edits"][number][], textOf: TextOf): string[] {
  return [...groupBy(edits, ({ file, line }) => `${line} ${file}`).values()].flatMap((own) => {
    const [{ file, line, start }, { end }] = [own[0]!, own.at(-1)!];
    const text = textOf(file);
    const from = text.slice(0, start).lastIndexOf("\n") + 1;
    const old = text.slice(from, end) + /^[^\r\n]*/.exec(text.slice(end))![0];
    const moved = own.map((edit) => ({
      file,
      start: edit.start - from,
      end: edit.end - from,
      text: toByteText(edit.text),
    }));
    const marked = (sign: string, lines: string): string[] =>
      lines
        .split(/\r?\n/)
        .flatMap((one, at) =>
          one.trim() === "" ? [] : `${String(at === 0 ? line : "").padStart(9)} ${sign} ${toText(one).trim()}`,
        );
    return text === "" ? [] : [...marked("-", old), ...marked("+", edited(old, moved))];
  });
}

export function explainSuggestions({ suggestions = [] }: RegionReport, textOf: TextOf): string[] {
  return suggestions.flatMap(({ message, edits, estimate }) => [
    `   try: ${message}`,
    ...editedLines(edits, textOf),
    `      expected then: ${estimateInWords(estimate)}`,
  ]);
}

function explainTrees({ trees }: RegionReport): string[] {
  return Object.entries(trees ?? {}).flatMap(([stage, text]) => [
    `   ${stage} schedule tree:`,
    ...text
      .trimEnd()
      .split("\n")
      .map((line) => `      ${line}`),
  ]);
}

export function explainStatistics({ statistics }: Report): string[] {
  const words = (name: string): string => name.replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`);
  const show = (value: number | Readonly<Record<string, number>>): string =>
    typeof value === "number"
      ? String(value)
      : Object.entries(value)
          .map((entry) => entry.join(" "))
          .join(", ");
  return Object.entries(statistics ?? {}).map(([name, value]) => `   ${words(name)}: ${show(value)}`);
}

export function explainRegion(region: RegionReport, textOf: TextOf): string[] {
  return [
    `${positionText(region)}: loop nest in ${region.function}: ${region.status}${region.parallel ? ", parallel" : ""}${region.tuned ? ", tuned" : ""}`,
    ...region.transformations.map((sentence) => `   - ${sentence}`),
    ...(region.status === "optimized" && region.estimate ? [`   expected: ${estimateInWords(region.estimate)}`] : []),
    ...sizeTestLines(region).map((line) => `   ${line}`),
    ...(region.guards.length === 0 ? [] : ["   checked at run time, with the original loops as the fallback:"]),
    ...region.guards.map((guard) => `   - ${guard}`),
    ...region.reasons.flatMap((reason) => explainReason(reason, region, textOf)),
    ...explainSuggestions(region, textOf),
    ...explainTrees(region),
    "",
  ];
}

/** An inner loop that is rejected for the causes of a nest around it is only named under that nest. */
function explainRegions(regions: readonly RegionReport[], textOf: TextOf): string[] {
  return [...withRepeatsFolded(regions)].flatMap(([region, repeats]) => [
    ...explainRegion(region, textOf).slice(0, -1),
    ...(repeats.length === 0 ? [] : [`   ${repeatNote(repeats)}`]),
    "",
  ]);
}

export function explainReport(report: Report, textOf: TextOf): string {
  return linesAsText([...explainRegions(report.regions, textOf), summaryOf(report), ...explainStatistics(report)]);
}
