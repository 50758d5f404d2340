/** `loopwright tune` */
import { toText } from "../bytes.js";
import type { Region } from "../ir/region.js";
import { counted } from "../ir/remark.js";
import { checkTuning } from "../pipeline/tuning-format.js";
import { withEntry } from "../pipeline/tuning.js";
import { tune, type Tuned, type TuneEvent } from "../toolchain/tune/tune.js";
import { EXIT, UsageError } from "./failure.js";
import { requestFor } from "./input.js";
import { interruptibly } from "./interruption.js";
import { checkWritable, isSameFile, writeOutput } from "./output.js";
import { progressOn, type Progress } from "./progress.js";
import { readTuning, tuningPathFor } from "./tuning-file.js";
import { duration, print, settingsFrom, type VerifyFlags } from "./verify.js";

export interface TuneFlags extends VerifyFlags {
  readonly budget: number;
  readonly tuning?: string;
  readonly function?: readonly string[];
}

function nameOf({ span, function: owner }: Region): string {
  return `${toText(span.file)}:${span.line}:${span.column}: loop nest in ${toText(owner)}`;
}

function show(event: TuneEvent, progress: Progress): void {
  switch (event.kind) {
    case "survey":
      return progress.passing(`running ${event.subject}, to see where the time goes`);
    case "start":
      return progress.lasting(`${nameOf(event.region)}: ${Math.round(event.seconds)} s, for ${event.workload}`);
    case "timed":
      return progress[event.isBest ? "lasting" : "passing"](
        `${event.isBest ? "*" : " "} ${duration(event.seconds).padStart(7)}  ${event.label}`,
      );
    case "out":
      return progress.lasting(`  ${event.isWrong ? "DIFFERENT" : "dropped"}: ${event.label}\n    ${event.cause}`);
    case "final":
      return progress.passing(`  timing the best ${event.finalists} again`);
    case "skipped":
      progress.clear();
      return print(`${nameOf(event.region)}: not tuned: ${event.cause}`.split("\n"));
  }
}

function resultOf({ region, standing, entry }: Tuned): string[] {
  const { winner, winnerSeconds, sourceSeconds, modelSeconds, timed } = standing;
  const against = (rival: string, seconds: number | undefined): string[] =>
    seconds === undefined ? [] : [`${(seconds / winnerSeconds).toFixed(2)}x as fast as ${rival}`];
  const figures = [
    `${duration(winnerSeconds)} for ${entry.measured!.workload}`,
    ...against("the source", winner.winner === "source" ? undefined : sourceSeconds),
    ...against("the cost model's choice", winner.winner === "model" ? undefined : modelSeconds),
  ];
  return [`${nameOf(region)}: ${figures.join(", ")}`, `   the best of ${counted(timed, "candidate")}: ${winner.label}`];
}

/** The file is read anew each time, so what another run has stored meanwhile stays. */
async function store(path: string, { entry, keys }: Tuned): Promise<void> {
  const tuning = checkTuning(withEntry(await readTuning(path), entry, keys), "");
  await writeOutput(path, `${JSON.stringify(tuning, undefined, 2)}\n`);
}

export async function runTune(file: string, compilerArguments: readonly string[], flags: TuneFlags): Promise<void> {
  const path = tuningPathFor(file, flags);
  if (path === undefined || path === "-") throw new UsageError("the winners need a file; name one with --tuning");
  if (file !== "-" && isSameFile(path, file)) throw new UsageError(`the tuning would overwrite ${file}`);
  const request = {
    ...(await requestFor(file, { ...flags, tuning: false, force: false })),
    tuning: await readTuning(path),
  };
  checkWritable(path);
  const progress = progressOn(process.stderr, flags.budget);
  const counts = { stored: 0, skipped: 0, wrong: 0 };
  const tell = (event: TuneEvent, signal: AbortSignal): void => {
    signal.throwIfAborted();
    if (event.kind === "skipped") counts.skipped++;
    if (event.kind === "out" && event.isWrong) counts.wrong++;
    show(event, progress);
  };
  await interruptibly(async (signal) => {
    const settings = {
      ...settingsFrom(compilerArguments, flags, signal),
      budgetSeconds: flags.budget,
      functions: flags.function ?? [],
    };
    try {
      for await (const tuned of tune(request, settings, (event) => tell(event, signal))) {
        await store(path, tuned);
        counts.stored++;
        progress.clear();
        print(resultOf(tuned));
      }
    } finally {
      progress.clear();
      if (counts.stored > 0) print([`stored ${counted(counts.stored, "winner")} in ${path}`]);
    }
    if (counts.stored + counts.skipped === 0)
      print(["nothing to tune: no nest is modelled; loopwright explain says why"]);
    if (counts.wrong > 0) print([`${counted(counts.wrong, "candidate")} gave other results; please report it`]);
    process.exitCode =
      counts.wrong > 0 ? EXIT.finding : counts.stored === 0 && counts.skipped > 0 ? EXIT.badInput : EXIT.done;
  });
}
