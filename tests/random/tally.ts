/** Counts what a run really exercised: agreement means little where nothing was transformed, or a guard always failed. */
import { CONSTRUCTS, constructsIn, constructsTried } from "./constructs.js";
import { MECHANISMS } from "./reach.js";
import type { Outcome } from "./trial.js";

/** Reasons that tell of a weakness of the optimizer, though the output is right. */
export const WEAKNESSES = ["internal-error", "too-complex"];

export interface Count {
  programs: number;
  transformed: number;
  /** Generated code ran in at least one call. */
  fast: number;
}

/** A sentence of the report without its numbers and the program's one-letter names. */
export function kindOf(transformation: string): string {
  const particular = /\b(?:[b-zA-Z](?:_\w+)?|\w*\d\w*)\b/g;
  return transformation.replace(particular, "_").replace(/_(?:(?:[^a-z(]|and|by)*_)?/g, "_");
}

function countsFor(names: readonly string[]): Map<string, Count> {
  return new Map(names.map((name) => [name, { programs: 0, transformed: 0, fast: 0 }]));
}

export class Tally {
  readonly total: Count = { programs: 0, transformed: 0, fast: 0 };
  readonly families = new Map<string, Count>();
  readonly transformations = new Map<string, Count>();
  readonly mechanisms = countsFor(MECHANISMS);
  readonly constructs = countsFor(Object.keys(CONSTRUCTS));
  /** The seeds for each reason code. */
  readonly reasons = new Map<string, number[]>();
  /** The seeds of transformed programs whose generated code never ran, as under a target with other type sizes. */
  readonly neverFast: number[] = [];
  readonly failures: Outcome[] = [];
  readonly calls = { all: 0, fast: 0, notFinite: 0 };
  /** Regions by the interpreter's outcome, and the loops and branches in those that it passed. */
  readonly interpreted = { same: 0, different: 0, undecided: 0, reached: 0, bodies: 0, shares: 0 };

  add(outcome: Outcome): void {
    const { program, regions, calls, failure } = outcome;
    const kinds = regions.flatMap((region) => [
      ...region.transformations.map(kindOf),
      ...(region.parallel ? ["(on threads)"] : []),
    ]);
    const entry = (counts: Map<string, Count>, key: string): Count =>
      counts.get(key) ?? counts.set(key, { programs: 0, transformed: 0, fast: 0 }).get(key)!;
    const counts = [
      this.total,
      entry(this.families, program.family),
      ...[...new Set(kinds)].map((kind) => entry(this.transformations, kind)),
      ...[...(outcome.reached ?? [])].map((name) => entry(this.mechanisms, name)),
    ];
    for (const count of counts) {
      count.programs++;
      if (regions.some(({ status }) => status === "optimized")) count.transformed++;
      if (calls.some(({ fast }) => fast)) count.fast++;
    }
    const tried = constructsTried(outcome);
    for (const name of constructsIn(program)) {
      const count = this.constructs.get(name)!;
      count.programs++;
      if (tried.includes(name)) count.transformed++;
      if (tried.includes(name) && calls.some(({ fast }) => fast)) count.fast++;
    }
    for (const code of new Set(regions.flatMap(({ reasons }) => reasons.map((reason) => reason.code)))) {
      this.reasons.set(code, [...(this.reasons.get(code) ?? []), program.seed]);
    }
    const idle = regions.some(({ status }) => status === "optimized") && !calls.some(({ fast }) => fast);
    if (idle && !failure) this.neverFast.push(program.seed);
    this.calls.all += calls.length;
    this.calls.fast += calls.filter(({ fast }) => fast).length;
    this.calls.notFinite += calls.filter(({ finite }) => !finite).length;
    for (const judgement of outcome.judgements ?? []) {
      this.interpreted[judgement.outcome]++;
      if (judgement.outcome !== "same") continue;
      this.interpreted.reached += judgement.reached;
      this.interpreted.bodies += judgement.bodies;
      this.interpreted.shares += judgement.bodies > 0 ? judgement.reached / judgement.bodies : 1;
    }
    if (failure) this.failures.push(outcome);
  }

  summary(): string {
    const row = (name: string, ...cells: (string | number)[]): string =>
      name.padEnd(72) + cells.map((cell) => String(cell).padStart(13)).join("");
    const table = (heading: string, counts: Iterable<[string, Count]>): string[] => [
      row(heading, "programs", "transformed", "fast path"),
      ...[...counts]
        .sort(([, a], [, b]) => b.programs - a.programs)
        .map(([name, count]) => row(`  ${name}`, count.programs, count.transformed, count.fast)),
    ];
    const codes = [...new Set([...WEAKNESSES, ...this.reasons.keys()])];
    const untried = [...this.constructs, ...this.mechanisms].flatMap(([name, { fast }]) => (fast > 0 ? [] : name));
    const { same, undecided, reached, bodies } = this.interpreted;
    return [
      ...table("family", [["all", this.total], ...this.families]),
      ...table("transformation", this.transformations),
      ...table("mechanism", this.mechanisms),
      ...table("construct", this.constructs),
      row("reason", "programs", "first seeds"),
      ...codes.map(
        (code) =>
          `${row(`  ${code}`, this.reasons.get(code)?.length ?? 0)}  ${this.reasons.get(code)?.slice(0, 6).join(" ") ?? ""}`,
      ),
      `transformed, but no generated code ran: ${this.neverFast.length}, first ${this.neverFast.slice(0, 30).join(" ") || "none"}`,
      `never tried in generated code that ran: ${untried.join(", ") || "none"}`,
      `${this.calls.all} calls agreed; ${this.calls.fast} ran generated code; ${this.calls.notFinite} gave an infinity or a NaN`,
      `the interpreter passed ${same} regions, through ${reached} of ${bodies} loops and branches; ${undecided} undecided`,
    ].join("\n");
  }
}
