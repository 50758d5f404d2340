/**
 * Times nests inside a running program, so that set-up, printing and other nests add no noise. A variable at the start
 * of the nest's block holds the time, and its `cleanup` attribute adds the difference to the nest's total.
 */
import { randomUUID } from "node:crypto";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { C } from "../../codegen/c/index.js";
import { backEndOptionsOf } from "../../pipeline/emit.js";
import type { LoopProgram } from "../../ir/loop-ast.js";
import type { Region, SourceModel } from "../../ir/region.js";
import type { Job } from "../../pipeline/request.js";
import { standaloneSource } from "../shims.js";

export const STOPWATCH_INTERFACE: string = standaloneSource("driver-stopwatch.h");

export function stopwatchRuntime(nests: number): string {
  return `#define LWT_NESTS ${nests}\n${standaloneSource("driver-stopwatch.c")}`;
}

/** Calls `run` with the environment for a timed program, and gives each nest's seconds, if the program left them. */
export async function readingTimes(
  file: string,
  run: (env: Record<string, string>) => Promise<void>,
): Promise<number[] | undefined> {
  rmSync(file, { force: true });
  await run({ LOOPWRIGHT_TIMES: file });
  if (!existsSync(file)) return undefined;
  const words = readFileSync(file, "latin1").trim().split(" ");
  return words.map((word) => Number(word) / 1e9);
}

function watch(nest: number): string {
  return ` __attribute__((cleanup(lwt_stop))) struct lwt_watch lwt_watch = {${nest}, lwt_now()};`;
}

/** The source with a watch on each of `regions`, which are in source order and numbered from 0. */
export function watchedSource(text: string, model: SourceModel, regions: readonly Region[]): string {
  const mark = (offset: number): string => `\n#line ${model.presumedPlace(offset).line}\n`;
  const pieces = regions.map(({ span: { start, end } }, nest) => {
    const before = text.slice(regions[nest - 1]?.span.end ?? 0, start);
    return `${before}{${watch(nest)}${mark(start)}${text.slice(start, end)}${mark(end)}}`;
  });
  return pieces.join("") + text.slice(regions.at(-1)?.span.end ?? 0);
}

/** Stands in the block's comment: it marks the place for the watch, and lets equal code compare equal. */
const SUMMARY = randomUUID();

/** The file with this one nest replaced. */
export function splicedWith(job: Job, model: SourceModel, region: Region, program: LoopProgram): string {
  const programs = new Map([[region, { ...program, summary: SUMMARY }]]);
  return C.splice(job.text, model, programs, backEndOptionsOf(job)).code;
}

/** What `splicedWith` gave, with watch 0 on the nest. */
export function watchedCandidate(code: string): string {
  return code.replace(`${SUMMARY} */`, (opening) => opening + watch(0));
}
