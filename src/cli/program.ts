/** The commands and their flags. Each command loads its code only when it runs. */
import { Command, Option } from "commander";
import { VERSION } from "../version.js";
import { flagOf, integerBetween, OPTION_NAMES } from "./flags.js";
import type { OptimizeFlags } from "./optimize.js";
import type { ServeFlags } from "./serve.js";
import type { VerifyFlags } from "./verify.js";

const FILE = "A C file or a JSON SCoP; - reads standard input.";

function addOptimizerFlags(command: Command, { emits }: { readonly emits: boolean }): void {
  for (const name of OPTION_NAMES) if (emits || name !== "emit") command.addOption(flagOf(name));
}

function declareOptimize(program: Command): void {
  const command = program
    .command("optimize")
    .description("Write the file with its loop nests optimized.")
    .argument("<file>", FILE)
    .option("-o, --output <file>", "Where the code goes, in place of standard output.")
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
  const command = program
    .command("verify")
    .description("Build and run the original and the output, compare their bits, and print the speed-up.")
    .argument("<file>", "A C file; - reads standard input.")
    .argument("[compiler-args...]", "More files and flags for the compiler; put -- before flags.")
    .addOption(new Option("--cc <command>", "The C compiler.").env("CC").default("cc"))
    .option("--arg <text>", "An argument for main; repeat it for more.", (text, previous: string[] = []) => [
      ...previous,
      text,
    ])
    .option("--driver", "Call the functions from a generated driver even where there is a main.")
    .option("--timeout <seconds>", "The limit for each build and each run.", integerBetween(1, 86_400), 300)
    .action(async (file: string, compilerArguments: string[], flags: VerifyFlags) =>
      (await import("./verify.js")).runVerify(file, compilerArguments, flags),
    );
  addOptimizerFlags(command, { emits: false });
}

function declareServe(program: Command): void {
  program
    .command("serve")
    .description("Answer POST /v1/optimize over HTTP.")
    .option("--port <number>", "The TCP port; 0 picks a free one.", integerBetween(0, 65_535), 8080)
    .option("--host <address>", "The address to listen on.", "127.0.0.1")
    .option("--body-limit <bytes>", "The size of the largest request.", integerBetween(1, 2 ** 28), 4 * 2 ** 20)
    .addOption(
      new Option("--log-level <level>", "How much to log, as JSON lines on standard output.")
        .choices(["info", "warn", "error", "silent"])
        .default("info"),
    )
    .action(async (flags: ServeFlags) => (await import("./serve.js")).runServe(flags));
}

export function createProgram(): Command {
  const program = new Command("loopwright")
    .description("A polyhedral loop optimizer: C in; tiled, vectorized, parallel C with the same bits out.")
    .version(VERSION)
    .configureOutput({ outputError: (text, write) => write(`loopwright: ${text}`) })
    .exitOverride();
  for (const declare of [declareOptimize, declareExplain, declareVerify, declareServe]) declare(program);
  return program;
}
