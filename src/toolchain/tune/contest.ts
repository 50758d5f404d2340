/**
 * Finds the fastest candidate for one nest before a deadline. In the heats each candidate is checked and timed once.
 * The best of many single timings is partly luck, so the final times the leaders afresh, in turns, and compares
 * medians. What `optimize` does anyway keeps its place unless it is clearly beaten.
 */
import type { Winner } from "../../pipeline/tuning-format.js";

export interface Candidate {
  readonly winner: Winner;
  readonly label: string;
  /** The whole file. Absent for the source. */
  readonly code?: string;
}

/** A candidate is out. `isWrong` says that it computed something else, which is a fault of ours. */
export class Disqualified extends Error {
  override readonly name: string = "Disqualified";
  constructor(
    message: string,
    readonly isWrong: boolean = false,
  ) {
    super(message);
  }
}

/** Each function may reject with `Disqualified`. */
export interface Judge {
  /** Builds and checks the candidate, and gives the function that times it. */
  admit(candidate: Candidate): Promise<() => Promise<number>>;
  /** A more thorough check, for the winner. */
  confirm(candidate: Candidate): Promise<void>;
  /** In seconds. */
  now(): number;
}

export interface Field {
  readonly source: Candidate;
  /** Absent where the cost model keeps the source. */
  readonly model?: Candidate;
  next(): Promise<Candidate | undefined>;
  record(candidate: Candidate, seconds: number): void;
}

export type ContestEvent =
  | { readonly kind: "timed"; readonly label: string; readonly seconds: number; readonly isBest: boolean }
  | { readonly kind: "out"; readonly label: string; readonly cause: string; readonly isWrong: boolean }
  | { readonly kind: "final"; readonly finalists: number };

export interface Standing {
  readonly winner: Candidate;
  readonly winnerSeconds: number;
  readonly sourceSeconds: number;
  readonly modelSeconds?: number;
  readonly timed: number;
}

interface Runner {
  readonly candidate: Candidate;
  readonly time: () => Promise<number>;
  /** What one timing costs. */
  readonly wall: number;
  readonly heat: number;
  readonly final: number[];
}

const LEADERS = 3;
/** A candidate that took this many times as long as the best did not lose by noise. */
const WITHIN_REACH = 1.5;
const CLEAR_WIN = 0.97;
const [MIN_ROUNDS, MAX_ROUNDS] = [3, 9];

function scoreOf({ heat, final }: Runner): number {
  return final.toSorted((a, b) => a - b)[final.length >> 1] ?? heat;
}

/** One disturbed heat must not oust the cost model's choice, so it is always there. A slow source would cost too much. */
function finalistsOf(runners: readonly Runner[], { source, model }: Field): Runner[] {
  const ranked = runners.toSorted((a, b) => a.heat - b.heat);
  const isClose = ({ heat }: Runner): boolean => heat <= WITHIN_REACH * ranked[0]!.heat;
  return ranked.filter(
    (runner, place) =>
      runner.candidate === model || (isClose(runner) && (place < LEADERS || runner.candidate === source)),
  );
}

function roundCost(finalists: readonly Runner[]): number {
  return finalists.reduce((sum, { wall }) => sum + wall, 0);
}

/** The source and the cost model's choice are timed whatever the deadline. Rejects if the source is disqualified. */
export async function runContest(
  field: Field,
  judge: Judge,
  deadline: number,
  tell: (event: ContestEvent) => void,
): Promise<Standing> {
  let runners: Runner[] = [];
  const passes = async (candidate: Candidate, step: () => Promise<unknown>): Promise<boolean> => {
    try {
      await step();
      return true;
    } catch (error) {
      if (!(error instanceof Disqualified) || candidate === field.source) throw error;
      tell({ kind: "out", label: candidate.label, cause: error.message, isWrong: error.isWrong });
      runners = runners.filter((runner) => runner.candidate !== candidate);
      return false;
    }
  };
  const heatCosts: number[] = [];
  const runHeat = async (candidate: Candidate): Promise<void> => {
    const entered = judge.now();
    await passes(candidate, async () => {
      const time = await judge.admit(candidate);
      const started = judge.now();
      const heat = await time();
      tell({ kind: "timed", label: candidate.label, seconds: heat, isBest: runners.every((one) => heat < one.heat) });
      runners.push({ candidate, time, wall: judge.now() - started, heat, final: [] });
      field.record(candidate, heat);
    });
    heatCosts.push(judge.now() - entered);
  };
  const runnerOf = (candidate: Candidate | undefined): Runner | undefined =>
    runners.find((runner) => runner.candidate === candidate);
  const holder = (): Runner => runnerOf(field.model) ?? runnerOf(field.source)!;

  await runHeat(field.source);
  if (field.model) await runHeat(field.model);
  // One more heat must leave time for the final and for the winner's check, which costs about as much as a heat.
  const hasTime = (): boolean => {
    const typical = heatCosts.reduce((sum, cost) => sum + cost) / heatCosts.length;
    return judge.now() + 2 * typical + MIN_ROUNDS * roundCost(finalistsOf(runners, field)) < deadline;
  };
  while (hasTime()) {
    const candidate = await field.next();
    if (!candidate) break;
    await runHeat(candidate);
  }
  const timed = runners.length;

  for (;;) {
    const finalists = finalistsOf(runners, field);
    if (finalists.length > 1) tell({ kind: "final", finalists: finalists.length });
    for (let round = 0; round < MAX_ROUNDS && finalists.length > 1; round++) {
      if (round >= MIN_ROUNDS && judge.now() + roundCost(finalists) + heatCosts.at(-1)! > deadline) break;
      // Who goes first changes, so that no one always follows the same rival.
      for (const runner of round % 2 === 0 ? finalists : finalists.toReversed()) {
        if (runners.includes(runner))
          await passes(runner.candidate, async () => runner.final.push(await runner.time()));
      }
    }
    const score = (runner: Runner): number => scoreOf(runner) * (runner === holder() ? CLEAR_WIN : 1);
    // Where a finalist has dropped out, others may now be within reach, so the final is held again.
    if (!finalists.every((runner) => runners.includes(runner))) continue;
    const best = finalists.reduce((leader, runner) => (score(runner) < score(leader) ? runner : leader));
    const { candidate } = best;
    if (candidate !== field.source && !(await passes(candidate, () => judge.confirm(candidate)))) continue;
    const model = runnerOf(field.model);
    const sourceSeconds = scoreOf(runnerOf(field.source)!);
    return {
      winner: candidate,
      winnerSeconds: scoreOf(best),
      sourceSeconds,
      modelSeconds: model && scoreOf(model),
      timed,
    };
  }
}
