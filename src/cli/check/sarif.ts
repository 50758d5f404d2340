/** The findings as SARIF 2.1.0. A regression is an error, and each reason why a nest or loop stays as it is a note. */
import { existsSync, realpathSync } from "node:fs";
import { relative, resolve, sep } from "node:path";
import { pathToFileURL } from "node:url";
import type { Place } from "../../api/report.js";
import { VERSION } from "../../version.js";
import { readRegularFile } from "../files.js";
import type { Nest } from "./baseline.js";
import { regressionMessage, type Findings } from "./findings.js";
import { ruleOf } from "./sarif-rules.js";

const SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const ROOT = "%SRCROOT%";

/** GitHub refuses a file with more results, and shows no more locations for one. */
const MAX_RESULTS = 25_000;
const MAX_LOCATIONS = 100;

interface Finding {
  readonly nest: Nest;
  readonly ruleId: string;
  readonly level: "error" | "note";
  readonly text: string;
  readonly place: Place;
  readonly related: readonly Place[];
}

/** In a message, SARIF takes `a[i](1)` for a link, and braces for placeholders. */
function messageOf(text: string): object {
  return { text: text.replace(/\[([^[\]]*)\]\(/g, "\\[$1\\](").replace(/\{\d+\}/g, "{$&}") };
}

/** GitHub shows no result whose path leads through a symbolic link. */
function artifactOf(path: string): object {
  const file = existsSync(path) ? relative(".", realpathSync(path)) : path;
  if (file.startsWith(`..${sep}`)) return { uri: pathToFileURL(file).href };
  return { uri: file.split(sep).map(encodeURIComponent).join("/"), uriBaseId: ROOT };
}

/** Our columns count bytes, and SARIF's count UTF-16 units. GitHub needs an end also where the file cannot be read. */
function locationOf({ file, line, column, start, end }: Place, content: Uint8Array | undefined): object {
  const textOf = (from: number, to: number): string => new TextDecoder().decode(content?.subarray(from, to));
  const lineStart = start - column + 1;
  const lines = textOf(lineStart, end).split(/\r\n|\r|\n/);
  const extent = content
    ? {
        startColumn: textOf(lineStart, start).length + 1,
        endLine: line + lines.length - 1,
        endColumn: lines.at(-1)!.length + 1,
      }
    : { startColumn: column, endLine: line, endColumn: column + 1 };
  return { physicalLocation: { artifactLocation: artifactOf(file), region: { startLine: line, ...extent } } };
}

function listFindings({ nests, comparison }: Findings): Finding[] {
  const errors = (comparison?.regressions ?? []).map((regression): Finding => {
    const { nest, lost } = regression;
    const { region } = nest;
    const causes = region.reasons.slice(0, 1).map(({ message }) => message);
    const text = [regressionMessage(regression), ...causes].join(": ");
    return { nest, ruleId: `no-longer-${lost}`, level: "error", text, place: region, related: region.reasons };
  });
  const notes = nests.flatMap((nest) =>
    nest.region.reasons.map((reason): Finding => {
      const text = [reason.message, ...reason.notes, ...(reason.suggestion ? [`try: ${reason.suggestion}`] : [])].join(
        "; ",
      );
      return { nest, ruleId: reason.code, level: "note", text, place: reason, related: reason.related };
    }),
  );
  return [...errors, ...notes];
}

export function asSarif(findings: Findings): string {
  const { files } = findings;
  const contents = new Map(files.map(({ file, source }) => [file, source]));
  const locate = (place: Place): object => {
    if (!contents.has(place.file)) contents.set(place.file, readRegularFile(place.file));
    return locationOf(place, contents.get(place.file));
  };
  const all = listFindings(findings);
  const list = all.slice(0, MAX_RESULTS);
  const ruleIds = [...new Set(list.map(({ ruleId }) => ruleId))].sort();
  const counts = new Map<string, number>();
  const results = list.map(({ nest, ruleId, level, text, place, related }) => {
    const identity = [ruleId, nest.file, nest.function, nest.digest].join(":");
    counts.set(identity, (counts.get(identity) ?? 0) + 1);
    return {
      ruleId,
      ruleIndex: ruleIds.indexOf(ruleId),
      level,
      message: messageOf(text),
      locations: [{ ...locate(place), logicalLocations: [{ name: nest.function, kind: "function" }] }],
      relatedLocations: related.slice(0, MAX_LOCATIONS - 1).map((other, id) => ({ id, ...locate(other) })),
      partialFingerprints: { "loopNest/v1": `${nest.function}:${nest.digest}:${counts.get(identity)}` },
    };
  });
  const notification = (level: string, text: string, file: string, startLine?: number): object => ({
    level,
    message: messageOf(text),
    locations: [
      { physicalLocation: { artifactLocation: artifactOf(file), ...(startLine && { region: { startLine } }) } },
    ],
  });
  const omission = {
    level: "warning",
    message: { text: `only the first ${MAX_RESULTS} of ${all.length} results are listed` },
  };
  const root = { uri: pathToFileURL(resolve(".") + sep).href };
  const run = {
    tool: { driver: { name: "loopwright", version: VERSION, rules: ruleIds.map(ruleOf) } },
    originalUriBaseIds: { [ROOT]: root },
    columnKind: "utf16CodeUnits",
    invocations: [
      {
        workingDirectory: root,
        executionSuccessful: files.every(({ error }) => !error),
        toolExecutionNotifications: [
          ...files.flatMap(({ file, notes, error }) => [
            ...notes.map(({ message }) => notification("note", message, file)),
            ...(error ? [notification("error", error.message, error.file ?? file, error.line)] : []),
          ]),
          ...(all.length > list.length ? [omission] : []),
        ],
      },
    ],
    results,
  };
  return `${JSON.stringify({ $schema: SCHEMA, version: "2.1.0", runs: [run] }, undefined, 2)}\n`;
}
