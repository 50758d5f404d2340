/** Runs what `build` has made, stores the variants' timings, and tells how our usual output did. */
import { existsSync, readFileSync } from "node:fs";
import { execute } from "../command.js";
import { contendersOf, contestsPath, type Contender, type Contest, type Contests, type Entrant } from "./contest.js";
import { digestOf, type Nest } from "./nests.js";
import { readTimings, withTimed, writeTimings, type SpeedUps } from "./store.js";

export interface Outcome {
  readonly nest: Nest;
  readonly contest: Contest;
  readonly nanoseconds: readonly number[];
  readonly usual: SpeedUps;
}

export interface TimeSettings {
  readonly folder: string;
  readonly rounds: number;
  /** Another process keeps a core busy meanwhile. Only the usual output on all threads is then timed. */
  readonly busy?: boolean;
}

/** Beside a busy process a sample must outlast the system's time slices, or the median would hide each wait for one. */
const SAMPLE_MICROSECONDS = { idle: 150, busy: 8000 };

function contestFor(nest: Nest, folder: string): { built: Contests; at: number } {
  const path = contestsPath(folder, nest.family);
  const built = existsSync(path) ? (JSON.parse(readFileSync(path, "utf8")) as Contests) : undefined;
  const at = built?.contests.findIndex((one) => one.nest === nest.name && one.digest === digestOf(nest)) ?? -1;
  if (!built || at < 0) throw new Error(`${nest.name} is not built in ${folder}; run "build" first`);
  return { built, at };
}

export function timeNest(nest: Nest, { folder, rounds, busy }: TimeSettings): Outcome {
  const { built, at } = contestFor(nest, folder);
  const contest = built.contests[at]!;
  const contenders = contendersOf(contest);
  const environment = { LOOPWRIGHT_THREADS: undefined, OMP_NUM_THREADS: String(built.host.machine.cores) };
  const takesPart = ({ function: name, isThreaded }: Contender): boolean =>
    !busy || name === nest.name || (name === contest.usual.function && isThreaded === contest.usual.isParallel);
  const effort = [rounds, SAMPLE_MICROSECONDS[busy ? "busy" : "idle"], contenders.map(takesPart).map(Number).join("")];
  const times = nest.sizes.map((sizes) => {
    const { stdout } = execute([built.program, ...[...effort, at, ...sizes].map(String)], { environment });
    const medians = stdout.trim().split(" ").map(Number);
    const wrong = contenders[medians.indexOf(0)];
    if (wrong) throw new Error(`${wrong.function} gives other results than its source at the sizes ${sizes.join(" ")}`);
    return medians;
  });
  const speedUpsOf = (entrant: Entrant): SpeedUps => {
    const under = (isThreaded: boolean): number[] => {
      const turn = contenders.findIndex((one) => one.function === entrant.function && one.isThreaded === isThreaded);
      return times.map((medians) => Number((medians[0]! / medians[turn]!).toPrecision(3)));
    };
    return { one: under(false), all: entrant.isParallel ? under(true) : undefined };
  };
  const nanoseconds = times.map(([source]) => Number(source!.toPrecision(3)));
  const variants = contest.variants.map((entrant) => ({ recipe: entrant.recipe, ...speedUpsOf(entrant) }));
  if (variants.length > 0 && !busy) {
    const earlier = existsSync(built.file) ? readTimings(built.file) : { ...built.host, nests: {} };
    writeTimings(built.file, withTimed(earlier, nest, { nanoseconds, variants }));
  }
  return { nest, contest, nanoseconds, usual: speedUpsOf(contest.usual) };
}
