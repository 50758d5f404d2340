/** `npm run bench`: the command line. README.md in this folder describes the method. */
import { Command, InvalidArgumentError } from "commander";
import { accessSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { BUILD_FOLDER } from "./cache.js";
import { chartOf } from "./chart.js";
import { runCommand } from "./command-line.js";
import { bundledCommand } from "./optimizer.js";
import { ownPrograms, selectPrograms } from "./programs.js";
import { hasFinding, merged, type Results } from "./results.js";
import { runBenchmark, type Load } from "./run.js";
import { markdownOf } from "./table.js";
import { allVariants, isOnPath, LAUNCHER_VARIANTS, withEarlier, type Variant } from "./variants.js";

interface Flags {
  readonly I?: string[];
  readonly D?: string[];
  readonly timeDefine?: string[];
  readonly checkDefine?: string[];
  readonly link?: string[];
  readonly compilerFlag?: string[];
  readonly optimizerFlag?: string[];
  readonly variants?: string;
  readonly tiny?: true;
  readonly short?: true;
  readonly busy?: true;
  readonly idleAndBusy?: true;
  readonly buildOnly?: true;
  readonly check: boolean;
  readonly repeats: number;
  readonly budget: number;
  readonly gcc: string;
  readonly clang: string;
  readonly earlier?: string;
  readonly keep?: string;
  readonly json?: string;
  readonly markdown?: string;
  readonly svg?: string;
  readonly from?: string[];
  readonly list?: true;
}

function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

function positive(text: string): number {
  if (!(Number(text) > 0)) throw new InvalidArgumentError("Expected a positive number.");
  return Number(text);
}

/** `launcher` stands for all its variants. */
function chosenVariants(list: string, all: readonly Variant[]): string[] {
  const known = all.map(({ name }) => name);
  const names = list.split(",").flatMap((name) => (name === "launcher" ? LAUNCHER_VARIANTS : [name]));
  const unknown = names.find((name) => !known.includes(name));
  if (unknown !== undefined) throw new Error(`unknown variant "${unknown}"; choose from ${known.join(", ")}`);
  return names;
}

function loadsOf({ buildOnly, busy, idleAndBusy }: Flags): Load[] {
  return buildOnly ? [] : idleAndBusy ? ["idle", "busy"] : [busy ? "busy" : "idle"];
}

async function measureAll(words: readonly string[], flags: Flags): Promise<Results> {
  const programs = selectPrograms(words, flags.link ?? []);
  for (const { source, linked } of programs) for (const file of [source, ...linked]) accessSync(file);
  const todays = allVariants(flags.gcc, flags.clang);
  const variants = flags.earlier ? withEarlier(todays, resolve(flags.earlier)) : todays;
  const chosen = flags.variants === undefined ? undefined : chosenVariants(flags.variants, variants);
  const common = [...(flags.D ?? []), ...(flags.tiny ? ["BENCH_TINY"] : [])];
  const folder = flags.keep ? resolve(flags.keep) : join(BUILD_FOLDER, "bench");
  mkdirSync(folder, { recursive: true });
  return runBenchmark(
    {
      programs,
      variants,
      chosen,
      folder,
      loopwright: await bundledCommand(),
      loads: loadsOf(flags),
      includeDirectories: flags.I ?? [],
      defines: { time: [...common, ...(flags.timeDefine ?? [])], check: [...common, ...(flags.checkDefine ?? [])] },
      compilerFlags: flags.compilerFlag ?? [],
      optimizerFlags: flags.optimizerFlag ?? [],
      check: flags.check,
      short: flags.short ?? false,
      repeats: flags.repeats,
      budget: flags.budget,
    },
    console.error,
  );
}

async function main(words: readonly string[], flags: Flags): Promise<void> {
  if (flags.list) {
    for (const { suite, name } of ownPrograms()) console.log(`${suite}\t${name}`);
    return;
  }
  const saved = flags.from?.map((path) => JSON.parse(readFileSync(path, "utf8")) as Results);
  const results = saved ? merged(saved) : await measureAll(words, flags);
  if (flags.buildOnly) return;
  process.stdout.write(markdownOf(results));
  if (flags.json) writeFileSync(flags.json, `${JSON.stringify(results, undefined, 2)}\n`);
  if (flags.markdown) writeFileSync(flags.markdown, markdownOf(results));
  if (flags.svg) writeFileSync(flags.svg, chartOf(results));
  if (hasFinding(results)) process.exitCode = 1;
}

const command = new Command("npm run bench --")
  .description("Times C programs under gcc, clang, Polly, Pluto and loopwright, and compares their results.")
  .argument("[programs...]", "C files, or suites and the starts of names from --list")
  .option("--list", "name our own programs")
  .option("--tiny", "run our own programs at their tiny sizes")
  .option("--short", "let our own programs make a tenth of their calls")
  .option("--busy", "keep one core busy meanwhile")
  .option("--idle-and-busy", "time each program both ways")
  .option("--build-only", "build what has changed, and time nothing")
  .option(
    "--variants <a,b,…>",
    `${allVariants("", "")
      .map(({ name }) => name)
      .join(", ")}; or launcher for all of its`,
  )
  .option("-I <folder>", "add an include directory", collect)
  .option("-D <name[=value]>", "define a macro in every build", collect)
  .option("--time-define <name[=value]>", "define a macro in the timed builds only", collect)
  .option("--check-define <name[=value]>", "define a macro in the checking builds only", collect)
  .option("--link <file.c>", "link a source with each named C file, without optimizing it", collect)
  .option("--compiler-flag <flag>", "pass a flag to every compiler", collect)
  .option("--optimizer-flag <flag>", "pass a flag to `loopwright optimize` and `loopwright cc`", collect)
  .option("--no-check", "don't compare results")
  .option("--repeats <count>", "the most runs of a variant", positive, 5)
  .option("--budget <seconds>", "stop repeating a variant after this much measured time", positive, 1)
  .option("--gcc <command>", "the gcc to use", "gcc")
  .option("--clang <command>", "the clang to use", isOnPath("clang-22") ? "clang-22" : "clang")
  .option(
    "--earlier <main.js>",
    "the command of another version, for variants with `earlier` in the place of `launcher`",
  )
  .option("--keep <folder>", "keep the builds in this folder, and not in build/bench")
  .option("--json <file>", "save the results with all samples")
  .option("--markdown <file>", "save the tables")
  .option("--svg <file>", "save a chart")
  .option("--from <file.json>", "show saved results instead of measuring; several are merged", collect)
  .exitOverride()
  .action(main);

await runCommand(command);
