/** `npm run bench:model`: the command line. ../README.md describes the method. */
import { Command } from "commander";
import { mkdirSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { groupBy } from "../../src/ir/groups.js";
import { runCommand, wholeNumber } from "../command-line.js";
import { BUILD_FOLDER } from "../cache.js";
import { whileBusy } from "../load.js";
import type { BuildSettings } from "./build.js";
import { lossesOf } from "./losses.js";
import { selectNests } from "./nests.js";
import { readTimings, timingFiles } from "./store.js";
import { timeNest, type Outcome, type TimeSettings } from "./time.js";

const FOLDER = ["--keep <folder>", "where the programs are kept", (path: string) => resolve(path)] as const;
const USUAL_FOLDER = join(BUILD_FOLDER, "nests");
const NESTS = ["[nests...]", "nests, or files in bench/nests without their ending"] as const;

const command = new Command("npm run bench:model --")
  .description("Holds the cost model to measurements of the nests in bench/nests.")
  .exitOverride();

command
  .command("build")
  .description("build each nest's source, our usual output, and variants that have no stored timings")
  .argument(...NESTS)
  .option("--variants <count>", "the most variants of a nest", wholeNumber(0), 3)
  .option("--again", "also build the variants that have stored timings")
  .option("--openmp", "give the usual output OpenMP's threads, as in a file with directives of its own")
  .option("--cc <command>", "the compiler", "gcc")
  .option("--timings <file>", "store them here, and not in bench/timings", (path) => resolve(path))
  .option(...FOLDER, USUAL_FOLDER)
  .action(async (words: string[], { keep, ...flags }: Omit<BuildSettings, "folder"> & { keep: string }) => {
    const { buildFamily } = await import("./build.js");
    mkdirSync(keep, { recursive: true });
    for (const [family, nests] of groupBy(selectNests(words), (nest) => nest.family)) {
      const { contests } = await buildFamily(family, nests, { ...flags, folder: keep });
      console.error(
        `${family}: ${nests.length} nests, ${contests.flatMap(({ variants }) => variants).length} variants`,
      );
    }
  });

command
  .command("time")
  .description("time what is built, store the variants' timings, and list where our usual output loses")
  .argument(...NESTS)
  .option("--rounds <count>", "the most samples of each", wholeNumber(1), 13)
  .option("--busy", "keep one core busy, and time only the usual output on all threads")
  .option("--json <file>", "save the usual output's timings")
  .option(...FOLDER, USUAL_FOLDER)
  .action((words: string[], flags: Omit<TimeSettings, "folder"> & { keep: string; json?: string }) => {
    const timeAll = (): Outcome[] => selectNests(words).map((nest) => timeNest(nest, { ...flags, folder: flags.keep }));
    const outcomes = flags.busy ? whileBusy(timeAll) : timeAll();
    console.log(lossesOf(outcomes));
    if (flags.json) writeFileSync(flags.json, `${JSON.stringify(outcomes)}\n`);
  });

command
  .command("fit")
  .description("fit the model's constants to the stored timings, and give its errors on the nests that are held out")
  .argument(...NESTS)
  .option("--iterations <count>", "the most steps of the fit; with 0, only how the model does today", wholeNumber(0), 4)
  .action(async (words: string[], { iterations }: { iterations: number }) => {
    const { fit } = await import("./fit.js");
    console.log(await fit(selectNests(words), timingFiles().map(readTimings), iterations));
  });

await runCommand(command);
