/**
 * Tunes the nests of a file one after the other. A first run of the source shows where the time goes; each nest then
 * gets that share of the budget, the heaviest first, and passes on what it leaves. Other nests keep their source
 * meanwhile.
 */
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { followsOpenmpFlag } from "../../ir/threading.js";
import { toBytes, toText } from "../../bytes.js";
import type { Region, SourceModel } from "../../ir/region.js";
import { jobFor, readSource } from "../../pipeline/model.js";
import type { TuningEntry } from "../../pipeline/tuning-format.js";
import { entryFor, tuningKeys, type TuningKey } from "../../pipeline/tuning.js";
import { entriesOf, heaviestSizesOf, withSizesOf } from "../../pipeline/recorded.js";
import type { RecordedNest } from "../../api/profile.js";
import { outputOf } from "../../api/outputs.js";
import { decodeError, openRequest, type Job } from "../../pipeline/request.js";
import { withRuntime } from "../companions.js";
import { findCompiler, type Compiler } from "../compiler.js";
import { Undrivable } from "../driver/declarations.js";
import { subjectsOf } from "../driver/subject.js";
import { CannotVerify } from "../verdict.js";
import { relocated, withUserFlags, type FileRequest, type VerifySettings } from "../verify.js";
import { Disqualified, runContest, type ContestEvent, type Standing } from "./contest.js";
import { fieldFor, judgeFor, now } from "./nest.js";
import { watchedSource } from "./stopwatch.js";
import { driverWorkload, programWorkload, type Workload } from "./workload.js";

export interface TuneSettings extends VerifySettings {
  readonly budgetSeconds: number;
  /** Only nests in these functions; all where it is empty. */
  readonly functions: readonly string[];
}

export type TuneEvent =
  | ContestEvent
  | { readonly kind: "survey"; readonly subject: string }
  | { readonly kind: "start"; readonly region: Region; readonly workload: string; readonly seconds: number }
  | { readonly kind: "skipped"; readonly region: Region; readonly cause: string };

export interface Tuned {
  readonly region: Region;
  readonly standing: Standing;
  readonly entry: TuningEntry;
  /** Of all nests in the file. */
  readonly keys: readonly TuningKey[];
}

interface Session {
  readonly job: Job;
  readonly model: SourceModel;
  readonly compiler: Compiler;
  /** What the profile says of each region. */
  readonly entries: ReadonlyMap<Region, RecordedNest>;
  readonly settings: TuneSettings;
  readonly deadline: number;
  readonly tell: (event: TuneEvent) => void;
}

interface Task {
  readonly region: Region;
  readonly workload: Workload;
  /** What the source takes. */
  readonly seconds: number;
}

/** A nest below this share of the time of all nests in its workload is left to the cost model. */
const NEGLIGIBLE = 0.01;
/** No further function is surveyed once this share of the budget is gone. */
const SURVEY_SHARE = 0.3;
const NO_BUDGET = "the budget is used up; tune again, or give a larger --budget";

async function tasksIn({ job, model, tell }: Session, workload: Workload, regions: readonly Region[]): Promise<Task[]> {
  const time = await workload.prepareTiming(watchedSource(job.text, model, regions), regions.length);
  const times = await time();
  const total = times.reduce((sum, seconds) => sum + seconds, 0);
  return regions.flatMap((region, at) => {
    const seconds = times[at]!;
    if (seconds > NEGLIGIBLE * total) return [{ region, workload, seconds }];
    const cause = seconds === 0 ? "it does not run" : `it takes under ${100 * NEGLIGIBLE}% of the nests' time`;
    tell({ kind: "skipped", region, cause });
    return [];
  });
}

function causeOf(error: unknown): string {
  if (error instanceof Undrivable) return toText(error.message);
  if (error instanceof Disqualified) return `the source cannot be timed: ${error.message}`;
  if (error instanceof CannotVerify) return error.message;
  throw error;
}

/** `isTuned` moves a function to the end, so that a second run goes on where the budget ended the first. */
async function survey(
  session: Session,
  regions: readonly Region[],
  isTuned: (region: Region) => boolean,
): Promise<Task[]> {
  const { job, compiler, settings, tell } = session;
  const relocate = (code: string): string => relocated(toBytes(code), toText(job.path));
  const sizesOf = (region: Region): Record<string, number> =>
    heaviestSizesOf(session.entries.get(region), region.scop!);
  // Without its arguments, the program's own run may be another than the recorded one.
  const hasSizes =
    settings.programArguments.length === 0 && regions.some((one) => Object.keys(sizesOf(one)).length > 0);
  // Reassociation changes low bits, and only the driver can allow for that.
  if (!settings.driver && !hasSizes && job.options.fp === "exact") {
    tell({ kind: "survey", subject: "the source" });
    const workload = await programWorkload(compiler, relocate, job.text, settings.programArguments);
    if (workload) {
      return tasksIn(session, workload, regions).catch((error: unknown) => {
        throw new CannotVerify(causeOf(error));
      });
    }
  }
  const groups = (await subjectsOf(job, session.model.regions))
    .map((subject) => ({ subject, own: regions.filter(({ scop }) => subject.scops.includes(scop!)) }))
    .filter(({ own }) => own.length > 0)
    .sort((a, b) => Number(a.own.some(isTuned)) - Number(b.own.some(isTuned)));
  const tasks: Task[] = [];
  for (const { subject, own } of groups) {
    try {
      const left = session.deadline - now();
      if (tasks.length > 0 && left < (1 - SURVEY_SHARE) * settings.budgetSeconds) throw new CannotVerify(NO_BUDGET);
      tell({ kind: "survey", subject: toText(subject.definition.name) });
      const size = Object.assign({}, ...own.map(sizesOf), job.options.size) as Record<string, number>;
      const workload = await driverWorkload(compiler, relocate, job.text, subject, { ...job.options, size });
      tasks.push(...(await tasksIn(session, workload, own)));
    } catch (error) {
      for (const region of own) tell({ kind: "skipped", region, cause: causeOf(error) });
    }
  }
  return tasks;
}

function rounded(seconds: number): number {
  return Number(seconds.toPrecision(3));
}

async function* tuneAll(session: Session, regions: readonly Region[]): AsyncGenerator<Tuned> {
  const { job, model, entries, settings, deadline, tell } = session;
  const keys = tuningKeys(model.regions, job);
  const isTuned = ({ scop }: Region): boolean => entryFor(keys.get(scop!)!, job.tuning?.entries ?? []) !== undefined;
  const directed = regions.filter(({ scop }) => !keys.has(scop!));
  for (const region of directed) tell({ kind: "skipped", region, cause: "its loops are directed" });
  const cold = regions.filter((region) => !directed.includes(region) && entries.get(region)?.use === "cold");
  for (const region of cold) tell({ kind: "skipped", region, cause: "the profile shows hardly any time in it" });
  const tasks = await survey(
    session,
    regions.filter((region) => !directed.includes(region) && !cold.includes(region)),
    isTuned,
  );
  tasks.sort((a, b) => Number(isTuned(a.region)) - Number(isTuned(b.region)) || b.seconds - a.seconds);
  for (const [at, { region, workload, seconds }] of tasks.entries()) {
    const share = ((deadline - now()) * seconds) / tasks.slice(at).reduce((sum, task) => sum + task.seconds, 0);
    try {
      if (at > 0 && share <= 0) throw new CannotVerify(NO_BUDGET);
      tell({ kind: "start", region, workload: workload.description, seconds: Math.max(0, share) });
      const own = withSizesOf(entries.get(region), region.scop!, job);
      const [site, end] = [{ job: own, model, region }, now() + share];
      const standing = await runContest(
        await fieldFor(site, end, settings.signal),
        judgeFor(site, workload),
        end,
        tell,
      );
      // An interrupt also kills the running candidate, which must not count as its defeat.
      settings.signal?.throwIfAborted();
      const measured = {
        workload: workload.description.slice(0, 200),
        sourceSeconds: rounded(standing.sourceSeconds),
        winnerSeconds: rounded(standing.winnerSeconds),
      };
      const winner = standing.winner.winner as TuningEntry["winner"];
      const key = tuningKeys(model.regions, own).get(region.scop!)!;
      yield { region, standing, entry: { ...key, winner, measured }, keys: [...keys.values()] };
    } catch (error) {
      tell({ kind: "skipped", region, cause: causeOf(error) });
    }
    if (!tasks.slice(at + 1).some((task) => task.workload === workload)) workload.release();
  }
}

function chosenRegions({ regions }: SourceModel, functions: readonly string[]): Region[] {
  const modelled = regions.filter(({ scop }) => scop);
  const unknown = functions.find((name) => !modelled.some((region) => toText(region.function) === name));
  if (unknown !== undefined) throw new CannotVerify(`no function ${unknown} has a nest that can be modelled`);
  return modelled.filter((region) => functions.length === 0 || functions.includes(toText(region.function)));
}

/** Gives each nest's result as soon as it is known. Throws `CannotVerify` where nothing can be run at all. */
export async function* tune(
  request: FileRequest,
  settings: TuneSettings,
  tell: Session["tell"],
): AsyncGenerator<Tuned> {
  const deadline = now() + settings.budgetSeconds;
  const job = openRequest(request);
  if (job.language !== "c") throw new CannotVerify("a SCoP has no original program to compare with; tune takes C");
  if (!outputOf(job.options).isPlainC)
    throw new CannotVerify(`tune times C output only, so it takes no --emit ${job.options.emit}`);
  const model = await readSource(job).catch((error: unknown) => {
    throw decodeError(error);
  });
  const regions = chosenRegions(model, settings.functions);
  if (regions.length === 0) return;
  const folder = mkdtempSync(join(tmpdir(), "loopwright-"));
  try {
    const compiler = await withRuntime(
      withUserFlags(await findCompiler(settings.cc, folder, settings), request, settings),
      job.options.runtime,
    );
    if (followsOpenmpFlag(job.options.runtime) && !compiler.command.includes("-fopenmp")) {
      throw new CannotVerify(`${settings.cc} lacks OpenMP, so threads cannot be timed; try --runtime none`);
    }
    const entries = entriesOf(model.regions, job);
    yield* tuneAll({ job: jobFor(model, job), model, entries, compiler, settings, deadline, tell }, regions);
  } finally {
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  }
}
