/**
 * The request of a recording build, kept beside its notes. With it `loopwright profile` plans the hot nests again, for
 * the recorded sizes and with advice, so that neither costs the build any time. No compiler runs for that.
 */
import { readFileSync, renameSync, writeFileSync } from "node:fs";
import type { RecordedNest } from "../../api/profile.js";
import type { Report } from "../../api/report.js";
import { toBytes, toByteText } from "../../bytes.js";
import type { OptimizeResult } from "../../pipeline/request.js";
import { inOwnFiles, type Origins } from "../launcher/reach.js";
import { withoutPrelude, type ClosedRequest, type Prepared } from "../launcher/request.js";

const VERSION = 1;

/** Texts have one character per byte. */
interface Stored {
  readonly version: number;
  readonly request: Omit<ClosedRequest, "source" | "files"> & { source: string; files: Record<string, string> };
  readonly prelude: string;
  readonly origins?: Origins;
}

function mapValues<From, To>(record: Readonly<Record<string, From>>, change: (value: From) => To): Record<string, To> {
  return Object.fromEntries(Object.entries(record).map(([name, value]) => [name, change(value)]));
}

export function replayPathOf(notes: string): string {
  return notes.replace(/\.json$/, ".request");
}

export function writeReplay(path: string, { request, prelude }: Prepared, reach?: Origins): void {
  const texts = { source: toByteText(request.source), files: mapValues(request.files, toByteText) };
  const origins = reach && { passages: reach.passages, files: reach.files };
  const stored: Stored = { version: VERSION, request: { ...request, ...texts }, prelude, origins };
  writeFileSync(`${path}.${process.pid}`, JSON.stringify(stored));
  renameSync(`${path}.${process.pid}`, path);
}

/** Paths in the report start from `directory`, the build's. Rejects where the file is missing or damaged. */
export async function replay(
  path: string,
  directory: string,
  profile: readonly RecordedNest[],
  optimize: (request: ClosedRequest) => Promise<OptimizeResult<Uint8Array>>,
): Promise<Report> {
  const { version, request: stored, prelude, origins } = JSON.parse(readFileSync(path, "utf8")) as Stored;
  if (version !== VERSION) throw new Error(`it is not of version ${VERSION}`);
  const texts = { source: toBytes(stored.source), files: mapValues(stored.files, toBytes) };
  const request = { ...stored, ...texts, profile, options: { ...stored.options, advice: true } };
  const { report } = withoutPrelude(await optimize(request), { request, prelude });
  return origins ? inOwnFiles(report, { path: request.path, line: { directory, arguments: [] } }, origins) : report;
}
