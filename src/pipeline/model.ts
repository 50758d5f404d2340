/** The first stage: from the input to its regions. Each front end loads only when it is needed. */
import type { SourceModel } from "../ir/region.js";
import type { Scop } from "../ir/scop.js";
import { sharingOpenMp } from "../api/options.js";
import type { Job } from "./request.js";

export async function readSource(
  { path, text, readFile, options, target }: Job,
  onlyFunction?: string,
): Promise<SourceModel> {
  const { readC } = await import("../frontend/c/index.js");
  const { includeDirectories, defines, compilerFlags, pragmas } = options;
  return readC({
    path,
    text,
    readFile,
    includeDirectories,
    defines,
    compilerFlags,
    pragmas,
    onlyFunction,
    listsObstacles: options.advice,
    leavesFile: options.emit !== "c",
    dataModel: target.dataModel,
  });
}

export async function readScops({ path, text, target }: Job): Promise<readonly Scop[]> {
  const { readScopJson } = await import("../frontend/formats/json/read.js");
  return readScopJson(text, path, target.dataModel);
}

/** A file with OpenMP of its own shares that runtime, whose waiting threads would take the processors from ours. */
export function jobFor({ hasOpenMp }: SourceModel, job: Job): Job {
  if (job.options.runtime !== "auto" || !(hasOpenMp || job.target.lacksPosixThreads)) return job;
  return { ...job, options: sharingOpenMp(job.options), avoidsBarriers: true };
}
