/** The commands and their flags. Each command loads its code only when it runs. */
import { Command, Option } from "commander";
import { VERSION } from "../version.js";
import { flagOf, integerBetween, OPTION_NAMES } from "./flags.js";
import type { OptimizeFlags } from "./optimize.js";
import { declareService } from "./serve-flags.js";
import type { TuneFlags } from "./tune.js";
import type { VerifyFlags } from "./verify.js";

const FILE = "A C file or a JSON SCoP; - reads standard input.";

function addOptions(command: Command, leftOut: readonly string[]): void {
  for (const name of OPTION_NAMES) if (!leftOut.includes(name)) command.addOption(flagOf(name));
}

function addOptimizerFlags(command: Command, { emits }: { readonly emits: boolean }): void {
  command
    .option("--tuning <file>", "The file that tune wrote, in place of FILE.tuning.json.")
    .option("--no-tuning", "Read no tuning file.");
  addOptions(command, emits ? [] : ["emit"]);
}

function collect(text: string, previous: string[] = []): string[] {
  return [...previous, text];
}

/** For the commands that build and run the file. */
function addToolchainArguments(command: Command): Command {
  return command
    .argument("<file>", "A C file; - reads standard input.")
    .argument("[compiler-args...]", "More files and flags for the compiler; put -- before flags.")
    .addOption(new Option("--cc <command>", "The C compiler.").env("CC").default("cc"))
    .option("--arg <text>", "An argument for main; repeat it for more.", collect)
    .option("--driver", "Call the functions from a generated driver even where there is a main.")
    .option("--timeout <seconds>", "The limit for each build and each run.", integerBetween(1, 86_400), 300);
}

function declareOptimize(program: Command): void {
  const command = program
    .command("optimize")
    .description("Write the file with its loop nests optimized.")
    .argument("<file>", FILE)
    .option("-o, --output <file>", "Where the code goes, in place of standard output.")
    .option("--host <file>", "With --emit llvm: where the C file that calls the IR goes.")
    .option("--report <file>", "Also write the report, as JSON; - is standard output.")
    .action(async (file: string, flags: OptimizeFlags) => (await import("./optimize.js")).runOptimize(file, flags));
  addOptimizerFlags(command, { emits: true });
}

function declareExplain(program: Command): void {
  const command = program
    .command("explain")
    .description("Say what happens to each loop nest, and why.")
    .argument("<file>", FILE)
    .action(async (file: string, flags: object) => (await import("./explain.js")).runExplain(file, flags));
  addOptimizerFlags(command, { emits: false });
}

function declareVerify(program: Command): void {
  const command = addToolchainArguments(program.command("verify"))
    .description("Build and run the original and the output, compare their bits, and print the speed-up.")
    .action(async (file: string, compilerArguments: string[], flags: VerifyFlags) =>
      (await import("./verify.js")).runVerify(file, compilerArguments, flags),
    );
  addOptimizerFlags(command, { emits: false });
}

function declareTune(program: Command): void {
  const command = addToolchainArguments(program.command("tune"))
    .description("Time variants of each loop nest on this machine, and store the fastest for optimize.")
    .option("--budget <seconds>", "How long to search.", integerBetween(1, 604_800), 60)
    .option("--function <name>", "Tune only the nests in this function; repeat it for more.", collect)
    .option("--tuning <file>", "Where the winners go, in place of FILE.tuning.json.")
    .action(async (file: string, compilerArguments: string[], flags: TuneFlags) =>
      (await import("./tune.js")).runTune(file, compilerArguments, flags),
    );
  addOptions(command, ["emit", "force"]);
}

export function createProgram(): Command {
  const program = new Command("loopwright")
    .description("A polyhedral loop optimizer: C in; tiled, vectorized, parallel C with the same bits out.")
    .version(VERSION)
    .configureOutput({ outputError: (text, write) => write(`loopwright: ${text}`) })
    .exitOverride();
  for (const declare of [declareOptimize, declareExplain, declareVerify, declareTune, declareService]) declare(program);
  return program;
}
