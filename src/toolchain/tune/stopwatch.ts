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

/** Goes before the user's file. */
export const STOPWATCH_INTERFACE = String.raw`
struct lwt_watch { int nest; long long started; };
long long lwt_now(void);
void lwt_stop(struct lwt_watch *);
`;

/** The driver ends a lap after each call; a whole program has one. Each nest's shortest lap is written at exit. */
export function stopwatchRuntime(nests: number): string {
  return String.raw`
#undef _POSIX_C_SOURCE
#define _POSIX_C_SOURCE 200809L
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
${STOPWATCH_INTERFACE}
static long long lwt_totals[${nests}], lwt_shortest[${nests}];
static int lwt_laps;
long long lwt_now(void) {
  struct timespec lwt_time;
  clock_gettime(CLOCK_MONOTONIC, &lwt_time);
  return lwt_time.tv_sec * 1000000000LL + lwt_time.tv_nsec;
}
void lwt_stop(struct lwt_watch *lwt_it) {
  __atomic_add_fetch(&lwt_totals[lwt_it->nest], lwt_now() - lwt_it->started, __ATOMIC_RELAXED);
}
void lwv_lap(void) {
  for (int lwt_i = 0; lwt_i < ${nests}; lwt_totals[lwt_i++] = 0)
    if (!lwt_laps || lwt_totals[lwt_i] < lwt_shortest[lwt_i]) lwt_shortest[lwt_i] = lwt_totals[lwt_i];
  lwt_laps++;
}
__attribute__((destructor)) static void lwt_write(void) {
  FILE *lwt_file = fopen(getenv("LOOPWRIGHT_TIMES"), "w");
  if (!lwt_file) return;
  if (!lwt_laps) lwv_lap();
  for (int lwt_i = 0; lwt_i < ${nests}; lwt_i++) fprintf(lwt_file, "%lld ", lwt_shortest[lwt_i]);
  fclose(lwt_file);
}
`;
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
