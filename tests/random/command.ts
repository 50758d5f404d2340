/** The command that `main.ts` runs: it compares original and optimized code on a range of seeds. */
import { Command, InvalidArgumentError } from "commander";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { reproducerOf, runSeeds, troubleOf } from "./campaign.js";
import { generateOptions, generateProgram } from "./generate.js";
import { printProgram, sourceOf } from "./print.js";
import { optimizeAndWatch } from "./reach.js";
import { Trials, type Outcome } from "./trial.js";

interface Flags {
  readonly compiler: string;
  readonly O: string;
  readonly family?: string[];
  readonly shrink: number;
  readonly attempts: number;
  readonly save?: string;
  readonly print?: true;
}

function natural(text: string): number {
  if (!/^\d{1,9}$/.test(text)) throw new InvalidArgumentError("Expected a whole number below a billion.");
  return Number(text);
}

async function compareSeeds(first: number, count: number, flags: Flags, folder: string): Promise<void> {
  const trials = new Trials(optimizeAndWatch, { compiler: flags.compiler, level: `-O${flags.O}`, folder });
  const troubled: Outcome[] = [];
  const tally = await runSeeds(trials, { first, count, families: flags.family }, (outcomes) => {
    for (const outcome of outcomes) {
      const [{ seed, family }, trouble] = [outcome.program, troubleOf(outcome)];
      if (trouble) troubled.push(outcome);
      if (trouble) console.log(`seed ${seed} (${family}): ${trouble.kind}: ${trouble.detail.split("\n")[0]}`);
      for (const judgement of outcome.judgements ?? [])
        if (judgement.outcome === "undecided") console.log(`undecided: seed ${seed} (${family}): ${judgement.message}`);
      if (seed % 500 === 499) console.error(`reached seed ${seed}`);
    }
  });
  console.log(tally.summary());
  console.log(
    Object.entries(trials.seconds)
      .map(([stage, seconds]) => `${stage} ${seconds.toFixed(1)} s`)
      .join(", "),
  );

  // Wrong results first.
  troubled.sort((a, b) => Number(!a.failure) - Number(!b.failure));
  for (const outcome of troubled.slice(0, flags.shrink)) {
    const reproducer = await reproducerOf(trials, outcome, flags.attempts);
    if (flags.save) writeFileSync(join(flags.save, `${outcome.program.seed}.c`), reproducer);
    else console.log(`\n${reproducer}`);
  }
  console.log(`${tally.total.programs - troubled.length} passed, ${troubled.length} failed`);
  if (troubled.length > 0) process.exitCode = 1;
}

async function main(first: number, count: number, flags: Flags): Promise<void> {
  if (flags.print) {
    const printed = Array.from({ length: count }, (_, offset) => printProgram(generateProgram(first + offset)));
    console.log(`// options ${JSON.stringify(generateOptions(first))}\n${sourceOf(printed)}`);
    return;
  }
  if (flags.save) mkdirSync(flags.save, { recursive: true });
  const folder = mkdtempSync(join(tmpdir(), "loopwright-random-"));
  try {
    await compareSeeds(first, count, flags, folder);
  } finally {
    rmSync(folder, { recursive: true });
  }
}

await new Command("tsx tests/random/main.ts")
  .description("Optimizes random loop programs, and compares their results under AddressSanitizer and UBSan.")
  .argument("<first>", "the first seed", natural)
  .argument("[count]", "how many seeds", natural, 1)
  .option("--compiler <command>", "the C compiler", "gcc")
  .option("-O <level>", "its optimization level", "0")
  .option("--family <names...>", "skip the programs of other families")
  .option("--shrink <count>", "how many failures to shrink", natural, 3)
  .option("--attempts <count>", "the most smaller programs to try for each", natural, 100)
  .option("--save <folder>", "write the shrunk programs there, as SEED.c")
  .option("--print", "only print the programs")
  .action(main)
  .parseAsync();
