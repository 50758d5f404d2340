/** The launcher's way with a file that has loops: the configuration, then the cache, the optimizer or a service. */
import { existsSync, readFileSync } from "node:fs";
import { isAbsolute, resolve } from "node:path";
import type { Options } from "../api/options.js";
import { describeError } from "../ir/source.js";
import type { OptimizeResult } from "../pipeline/request.js";
import { isHopeless } from "../toolchain/launcher/hopeless.js";
import type { Optimized, Subject } from "../toolchain/launcher/launch.js";
import { EXCLUDED, NO_LOOPS, type Cause } from "../toolchain/launcher/passing.js";
import { inOwnFiles, isCalledInNest, reachOf, type Reach } from "../toolchain/launcher/reach.js";
import { prepare, withoutPrelude, type ClosedRequest } from "../toolchain/launcher/request.js";
import { usedCodeOf } from "../toolchain/launcher/used-code.js";
import { flagsForRecording, recordingFor, writeNotes } from "../toolchain/profile/notes.js";
import { replayPathOf, writeReplay } from "../toolchain/profile/replay.js";
import { optimizeInChild } from "./cc-child.js";
import { permissionsFor } from "./cc-permissions.js";
import type { CcFlags } from "./cc.js";
import { configurationPathFor } from "./configuration-path.js";
import { configurationFor, isExcluded, optionsFor } from "./configuration.js";
import { tuneEngine } from "./engine.js";
import { optionsFrom } from "./flags.js";
import { coldFunctionsIn, profileFor, readProfile } from "./profile/file.js";
import { throughCache } from "./result-cache.js";
import { tuningFor, tuningPathFor } from "./tuning-file.js";

/** Nobody sees this cause: with a report, each nest gets its own. */
const HOPELESS: Cause = { code: "calls", message: "each of its loops calls a function with unknown effects" };

/** Whether anybody learns of the nests that stay as they are. */
function isWatched({ report, verbose, profileGenerate }: CcFlags, { loopSchedule }: Options): boolean {
  return Boolean(report || verbose || profileGenerate) || loopSchedule !== undefined;
}

/** Takes the place of the cache, the child process and the service. */
export type Answerer = (request: ClosedRequest) => Promise<OptimizeResult<Uint8Array> & { readonly cached: boolean }>;

function answererFor({ unit }: Subject, { server }: CcFlags, signal: AbortSignal): Answerer {
  return async (request) => {
    signal.throwIfAborted();
    return server && !request.recording
      ? { ...(await (await import("./client.js")).optimizeRemotely(server, request, signal)), cached: false }
      : throughCache(request, unit, (closed) => optimizeInChild(closed, signal));
  };
}

async function optimizeText(
  subject: Subject,
  options: Options,
  reach: Reach | undefined,
  flags: CcFlags,
  answer: Answerer,
): Promise<Optimized | Cause> {
  const { line, path, unit } = subject;
  if (!reach && !unit.hasLoops && !subject.isWanted) return NO_LOOPS;
  const tuning = await tuningFor(path, flags as object);
  const source = readFileSync(path);
  // One function's `#pragma scop` keeps the loops of all others as they are.
  const readsAll = isWatched(flags, options) || /\bscop\b/.test(unit.text);
  const idle = readsAll ? [] : await coldFunctionsIn(path, source, flags);
  // A tuning holds only under the options that `tune` had, and that knew nothing of this line.
  const prepared = prepare(line, path, unit, tuning ? { ...options, fp: options.fp ?? "exact" } : options, reach, idle);
  if (prepared.cause && !subject.isSurveyed) return prepared.cause;
  const plain = { ...prepared.request, tuning, profile: await profileFor(path, source, flags) };
  const recording = flags.profileGenerate ? recordingFor(line, unit, plain) : undefined;
  const request = { ...plain, recording };
  const { cached, ...result } = await answer(request);
  const { code, report } = withoutPrelude(result, prepared);
  const gains = Buffer.compare(result.code, request.source) !== 0 || (reach && isCalledInNest(report, reach));
  const placed = reach ? inOwnFiles(report, subject, reach) : report;
  if (recording) writeReplay(replayPathOf(writeNotes(line, path, recording, placed)), { ...prepared, request }, reach);
  return {
    code: gains ? code : undefined,
    report: placed,
    cached,
    reach,
    cause: prepared.cause,
    flags: recording && flagsForRecording(line, unit),
  };
}

export { noteLoopless, outdateNotes } from "../toolchain/profile/notes.js";
export { reportFailure } from "./failure.js";
export { readProfile };

export async function optimizeUnit(
  subject: Subject,
  flags: CcFlags,
  signal: AbortSignal,
  answer: Answerer = answererFor(subject, flags, signal),
): Promise<Optimized | Cause> {
  tuneEngine();
  const { path, mayReach } = subject;
  // A build that names its sources in full may read the depfile from another folder.
  const dependOn = (file: string): void => subject.dependOn(isAbsolute(path) ? resolve(file) : file);
  for (const file of [configurationPathFor(path, flags), tuningPathFor(path, flags as object)]) {
    if (file !== undefined && existsSync(file)) dependOn(file);
  }
  try {
    const configuration = await configurationFor(path, flags);
    if (isExcluded(configuration, path)) return EXCLUDED;
    const options = optionsFor(configuration, path, optionsFrom(flags));
    const permissions = permissionsFor(subject, configuration, optionsFrom(flags));
    // Trouble with other files costs the source nothing of its own.
    const narrow = (error: unknown): undefined => void subject.narrow(describeError(error));
    const used = usedCodeOf(subject.unit);
    const reach = mayReach ? await reachOf({ ...subject, dependOn }, used, permissions).catch(narrow) : undefined;
    const hasStages = reach?.borrowed.some(({ isStage }) => isStage);
    if (!isWatched(flags, options) && !hasStages && isHopeless(used, reach?.borrowed.map((one) => one.function) ?? []))
      return HOPELESS;
    const wide = reach && (await optimizeText(subject, options, reach, flags, answer).catch(narrow));
    return wide ?? (await optimizeText(subject, options, undefined, flags, answer));
  } catch (error) {
    throw new Error(describeError(error), { cause: error });
  }
}
