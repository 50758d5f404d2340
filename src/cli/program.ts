/** The commands and their flags. Each command loads its code only when it runs. */
import { Command, Option } from "commander";
import { VERSION } from "../version.js";
import type { CcFlags } from "./cc.js";
import type { CheckFlags } from "./check/check.js";
import type { ExplainFlags } from "./explain.js";
import { flagsOf, integerBetween, OPTION_NAMES, parseBindings } from "./flags.js";
import { hintFor } from "./hints.js";
import type { OptimizeFlags } from "./optimize.js";
import type { ProfileCommandFlags } from "./profile/profile.js";
import { declareService } from "./serve-flags.js";
import type { TuneFlags } from "./tune.js";
import type { VerifyFlags } from "./verify.js";

const FILE = "A C file, or SCoPs as JSON, JSCoP, OpenScop or in isl notation; - reads standard input.";

function addOptions(command: Command, leftOut: readonly string[]): void {
  const config = new Option("--config <file>", "The configuration, in place of the nearest loopwright.json.");
  command.addOption(config.env("LOOPWRIGHT_CONFIG")).option("--no-config", "Read no configuration.");
  command
    .option("--profile-use <file>", "The file that profile wrote, in place of the configuration's.")
    .option("--no-profile-use", "Read no profile.");
  for (const flag of OPTION_NAMES.filter((name) => !leftOut.includes(name)).flatMap(flagsOf)) command.addOption(flag);
}

function addOptimizerFlags(command: Command, { emits }: { readonly emits: boolean }): void {
  command
    .option("--tuning <file>", "The file that tune wrote, in place of FILE.tuning.json.")
    .option("--no-tuning", "Read no tuning file.");
  addOptions(command, emits ? [] : ["emit"]);
}

function serverFlag(): Option {
  return new Option("--server <url>", "Let this service optimize; LOOPWRIGHT_TOKEN holds its token.").env(
    "LOOPWRIGHT_SERVER",
  );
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
    .option(
      "-o, --output <file>",
      "Where the code goes, in place of standard output; the input itself only in its own format.",
    )
    .option("--host <file>", "With --emit llvm: where the C file that calls the IR goes.")
    .option("--report <file>", "Also write the report, as JSON; - is standard output.")
    .addOption(serverFlag())
    .action(async (file: string, flags: OptimizeFlags) => (await import("./optimize.js")).runOptimize(file, flags));
  addOptimizerFlags(command, { emits: true });
}

function declareExplain(program: Command): void {
  const command = program
    .command("explain")
    .description("Say what happens to each loop nest, and why.")
    .argument("<file>", `${FILE} A compile_commands.json, or its folder, stands for all its sources.`)
    .argument(
      "[command...]",
      "After --, the compile command, to see what cc does with it. The file may then be left out.",
    )
    .option(
      "-p, --database <path>",
      "Take the file's command from this compile_commands.json, or from the one in this folder.",
    )
    .option("--svg [file]", "Draw the iterations of each nest, before and after; without a file, to standard output.")
    .option("--html [file]", "Write the explanation and the pictures as one page; without a file, to standard output.")
    .option("--picture-size <name=value>", "A size of the loops in the pictures, such as n=8.", parseBindings)
    .action(async (file: string, rest: string[], flags: ExplainFlags) =>
      (await import("./explain.js")).runExplain([file, ...rest], flags),
    );
  addOptimizerFlags(command, { emits: false });
}

function declareVerify(program: Command): void {
  const command = addToolchainArguments(program.command("verify"))
    .description("Build and run the original and the output, compare their bits, and print the speed-up.")
    .action(async (file: string, compilerArguments: string[], flags: VerifyFlags) =>
      (await import("./verify.js")).runVerify(file, compilerArguments, flags),
    );
  addOptimizerFlags(command, { emits: true });
}

function declareTune(program: Command): void {
  const command = addToolchainArguments(program.command("tune"))
    .description("Time variants of each loop nest on this machine, and store the fastest for optimize.")
    .option("--budget <seconds>", "How long to search.", integerBetween(1, 604_800), 60)
    .option("--function <name>", "Tune only the nests in this function; repeat it for more.", collect)
    .option("--tuning <file>", "Where the winners go, in place of FILE.tuning.json.")
    // It is known only so that its refusal can say why.
    .addOption(new Option("--emit <format>").hideHelp())
    .action(async (file: string, compilerArguments: string[], flags: TuneFlags) =>
      (await import("./tune.js")).runTune(file, compilerArguments, flags),
    );
  addOptions(command, ["emit", "force"]);
}

function declareCheck(program: Command): void {
  const command = program
    .command("check")
    .description("List what happens to a project's loop nests, and fail if one lost what the baseline records.")
    .argument("<files...>", "C files, compilation databases, or folders that hold a compile_commands.json.")
    .addOption(new Option("--format <name>", "What to write.").choices(["text", "json", "sarif"]).default("text"))
    .option("-o, --output <file>", "Where it goes, in place of standard output.")
    .option("--baseline <file>", "The baseline, in place of the configuration's.")
    .option("--update-baseline", "Store the present state in the baseline, and compare nothing.")
    .option("--no-tuning", "Read no tuning file.")
    .action(async (files: string[], flags: CheckFlags) => (await import("./check/check.js")).runCheck(files, flags));
  addOptions(command, ["emit"]);
}

function declareCc(program: Command): void {
  const command = program
    .command("cc")
    .description("Run a C compiler, with the loops of its sources optimized. Its own flags come before the compiler.")
    .argument("<compiler>", "gcc, clang or one like them, perhaps behind ccache.")
    .argument("[compiler-args...]", "The compiler's arguments.")
    .passThroughOptions()
    .addOption(serverFlag())
    .addOption(
      new Option("--report <file>", "Add a line of JSON for each source to this file; - is standard output.").env(
        "LOOPWRIGHT_REPORT",
      ),
    )
    .option("--verbose", "Say what became of each source.")
    .option("--profile-generate", "Build a program that records each run in this folder, for loopwright profile.")
    .option("--no-tuning", "Read no tuning file.")
    .action(async (compiler: string, rest: string[], flags: CcFlags) =>
      (await import("./cc.js")).runCc([compiler, ...rest], flags),
    );
  addOptions(command, ["emit", "defines", "includeDirectories", "compilerFlags", "trees", "statistics"]);
}

function declareProfile(program: Command): void {
  program
    .command("profile")
    .description("Merge the runs of a build with --profile-generate, store the profile, and print the hot loop nests.")
    .argument("[dir]", "The build's folder, or one above it.", ".")
    .addOption(new Option("--format <name>", "What to print.").choices(["text", "json"]).default("text"))
    .option("-o, --output <file>", "Where the profile goes, in place of DIR/loopwright-profile.json.")
    .option("--html [file]", "Write a page with a chart and the source; without a file, to standard output.")
    .option("--reset", "Delete the recorded runs, and do nothing else.")
    .action(async (folder: string, flags: ProfileCommandFlags) =>
      (await import("./profile/profile.js")).runProfile(folder, flags),
    );
}

export function createProgram(args: readonly string[] = []): Command {
  const program = new Command("loopwright")
    .description("A polyhedral loop optimizer: C in; tiled, vectorized, parallel C with the same bits out.")
    .version(VERSION)
    .configureOutput({
      outputError(text, write) {
        const hint = hintFor(text, args);
        write(`loopwright: ${hint ? `${text.split("\n")[0]}\n(${hint})\n` : text}`);
      },
    })
    .enablePositionalOptions()
    .exitOverride();
  const commands = [
    declareOptimize,
    declareExplain,
    declareVerify,
    declareTune,
    declareCheck,
    declareCc,
    declareProfile,
  ];
  for (const declare of commands) declare(program);
  declareService(program);
  return program;
}
