/** Runs a range of seeds, and turns what goes wrong into small reproducers. */
import { BATCH, generateOptions, generateProgram } from "./generate.js";
import { MARK, printProgram, sourceOf } from "./print.js";
import { shrink, type Case } from "./shrink.js";
import { Tally } from "./tally.js";
import type { Outcome, Trials } from "./trial.js";

export interface Seeds {
  readonly first: number;
  readonly count: number;
  /** Skips the programs of other families. */
  readonly families?: readonly string[];
}

export async function runSeeds(
  trials: Trials,
  { first, count, families }: Seeds,
  onBatch?: (outcomes: Outcome[]) => void,
): Promise<Tally> {
  const tally = new Tally();
  for (let start = first, end; start < first + count; start = end) {
    end = Math.min(first + count, start - (start % BATCH) + BATCH);
    const all = Array.from({ length: end - start }, (_, offset) => generateProgram(start + offset));
    const programs = all.filter(({ family }) => families?.includes(family) ?? true);
    const outcomes = programs.length > 0 ? await trials.run(programs, generateOptions(start)) : [];
    for (const outcome of outcomes) tally.add(outcome);
    onBatch?.(outcomes);
  }
  return tally;
}

/** What went wrong: a failure, or else a check of its own that the optimizer failed. */
export function troubleOf({ failure, regions, judgements }: Outcome): { kind: string; detail: string } | undefined {
  const error = regions.flatMap(({ reasons }) => reasons).find(({ code }) => code === "internal-error");
  const found = judgements?.find(({ outcome }) => outcome === "different");
  if (!failure && found?.outcome === "different") return { kind: "other-terms", detail: found.message };
  return failure ?? (error && { kind: error.code, detail: [error.message, ...error.notes].join("\n") });
}

/** A C file whose first comment holds the trouble and the options. */
export async function reproducerOf(trials: Trials, found: Outcome, attempts: number): Promise<string> {
  let trouble = troubleOf(found)!;
  const stillFails = async ({ program, options }: Case): Promise<boolean> => {
    const again = troubleOf((await trials.run([program], options))[0]!);
    if (again?.kind !== trouble.kind) return false;
    trouble = again;
    return true;
  };
  const { seed, family } = found.program;
  const { program, options } = await shrink(
    { program: found.program, options: generateOptions(seed) },
    stillFails,
    attempts,
  );
  const heading = [
    `seed ${seed} (${family}): ${trouble.kind}`,
    ...trouble.detail.split("\n"),
    `options ${JSON.stringify(options)}`,
  ];
  return `${heading.map((line) => `// ${line}\n`).join("")}${sourceOf([printProgram(program)]).replaceAll(MARK, "")}`;
}
