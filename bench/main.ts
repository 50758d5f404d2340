/** `npm run bench`: the command line. README.md in this folder describes the method. */
import { Command, CommanderError, InvalidArgumentError } from "commander";
import { accessSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { chartOf } from "./chart.js";
import { messageOf } from "./command.js";
import { ownPrograms, selectPrograms, type Program } from "./programs.js";
import { hasFinding, type Results } from "./results.js";
import { runBenchmark } from "./run.js";
import { markdownOf } from "./table.js";
import { allVariants, isOnPath, type Variant } from "./variants.js";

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
  readonly busy?: true;
  readonly check: boolean;
  readonly repeats: number;
  readonly budget: number;
  readonly gcc: string;
  readonly clang: string;
  readonly keep?: string;
  readonly json?: string;
  readonly markdown?: string;
  readonly svg?: string;
  readonly from?: string;
  readonly list?: true;
}

function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

function positive(text: string): number {
  if (!(Number(text) > 0)) throw new InvalidArgumentError("Expected a positive number.");
  return Number(text);
}

function selectVariants({ variants, gcc, clang }: Flags, programs: readonly Program[]): Variant[] {
  const all = allVariants(gcc, clang);
  const known = all.map(({ name }) => name);
  const isUsual = ({ name, onRequest }: Variant): boolean =>
    !onRequest || programs.some(({ usualVariants }) => usualVariants?.includes(name));
  const names = variants?.split(",") ?? all.filter(isUsual).map(({ name }) => name);
  const unknown = names.find((name) => !known.includes(name));
  if (unknown !== undefined) throw new Error(`unknown variant "${unknown}"; choose from ${known.join(", ")}`);
  return all.filter(({ name }) => names.includes(name));
}

function measureAll(words: readonly string[], flags: Flags): Results {
  const programs = selectPrograms(words, flags.link ?? []);
  for (const { source, linked } of programs) for (const file of [source, ...linked]) accessSync(file);
  const variants = selectVariants(flags, programs);
  const common = [...(flags.D ?? []), ...(flags.tiny ? ["BENCH_TINY"] : [])];
  const folder = flags.keep ? resolve(flags.keep) : mkdtempSync(join(tmpdir(), "loopwright-bench-"));
  mkdirSync(folder, { recursive: true });
  try {
    return runBenchmark(
      {
        programs,
        variants,
        folder,
        usualVariantsOnly: flags.variants === undefined,
        busy: flags.busy ?? false,
        includeDirectories: flags.I ?? [],
        defines: { time: [...common, ...(flags.timeDefine ?? [])], check: [...common, ...(flags.checkDefine ?? [])] },
        compilerFlags: flags.compilerFlag ?? [],
        optimizerFlags: flags.optimizerFlag ?? [],
        check: flags.check,
        repeats: flags.repeats,
        budget: flags.budget,
      },
      console.error,
    );
  } finally {
    if (!flags.keep) rmSync(folder, { recursive: true });
  }
}

function main(words: readonly string[], flags: Flags): void {
  if (flags.list) {
    for (const { suite, name } of ownPrograms()) console.log(`${suite}\t${name}`);
    return;
  }
  const results = flags.from ? (JSON.parse(readFileSync(flags.from, "utf8")) as Results) : measureAll(words, flags);
  process.stdout.write(markdownOf(results));
  if (flags.json) writeFileSync(flags.json, `${JSON.stringify(results, undefined, 2)}\n`);
  if (flags.markdown) writeFileSync(flags.markdown, markdownOf(results));
  if (flags.svg) writeFileSync(flags.svg, chartOf(results));
  if (hasFinding(results)) process.exitCode = 1;
}

const command = new Command("npm run bench --")
  .description("Times C programs under gcc, clang, Polly, Pluto and loopwright, and compares their results.")
  .argument("[programs...]", "C files, suites (kernels, products, small, motion), or the starts of names from --list")
  .option("--list", "name our own programs")
  .option("--tiny", "run our own programs at their tiny sizes")
  .option("--busy", "keep one core busy meanwhile")
  .option(
    "--variants <a,b,…>",
    allVariants("", "")
      .map(({ name }) => name)
      .join(", "),
  )
  .option("-I <folder>", "add an include directory", collect)
  .option("-D <name[=value]>", "define a macro in every build", collect)
  .option("--time-define <name[=value]>", "define a macro in the timed builds only", collect)
  .option("--check-define <name[=value]>", "define a macro in the checking builds only", collect)
  .option("--link <file.c>", "link a source with each named C file, without optimizing it", collect)
  .option("--compiler-flag <flag>", "pass a flag to every compiler", collect)
  .option("--optimizer-flag <flag>", "pass a flag to `loopwright optimize`", collect)
  .option("--no-check", "don't compare results")
  .option("--repeats <count>", "the most runs of a variant", positive, 5)
  .option("--budget <seconds>", "stop repeating a variant after this much measured time", positive, 1)
  .option("--gcc <command>", "the gcc to use", "gcc")
  .option("--clang <command>", "the clang to use", isOnPath("clang-22") ? "clang-22" : "clang")
  .option("--keep <folder>", "build in this folder, and keep it")
  .option("--json <file>", "save the results with all samples")
  .option("--markdown <file>", "save the tables")
  .option("--svg <file>", "save a chart")
  .option("--from <file.json>", "show saved results instead of measuring")
  .exitOverride()
  .action(main);

try {
  command.parse();
} catch (error) {
  if (!(error instanceof CommanderError)) console.error(`bench: ${messageOf(error)}`);
  process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? 0 : 2;
}
