/** The commands of the service and their flags. */
import { Option, type Command } from "commander";
import { integerBetween } from "./flags.js";
import type { ServeFlags } from "./serve.js";

export function declareService(program: Command): void {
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
