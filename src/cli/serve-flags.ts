/** The commands of the service and their flags. */
import { InvalidArgumentError, Option, type Command } from "commander";
import { integerBetween } from "./flags.js";
import type { ServeFlags } from "./serve.js";
import type { WorkerFlags } from "./worker.js";

const DAY = 86_400;

function collectOrigin(text: string, previous: readonly string[] = []): string[] {
  const origin = text.replace(/\/$/, "");
  if (origin !== "*" && !/^[a-z][a-z0-9+.-]*:\/\/[^/\s]+$/.test(origin))
    throw new InvalidArgumentError("Expected * or an origin, such as https://example.com.");
  return [...previous, origin];
}

function redisFlag(description: string): Option {
  return new Option("--redis <url>", description).env("LOOPWRIGHT_REDIS");
}

function addSharedFlags(command: Command): Command {
  return command
    .option(
      "--workers <number>",
      "The threads that optimize; by default one for each core, up to 8.",
      integerBetween(1, 256),
    )
    .option("--memory-limit <MiB>", "The memory of each thread.", integerBetween(128, 65_536), 1024)
    .option("--cache-size <MiB>", "The size of the cache; 0 turns it off.", integerBetween(0, 65_536), 64)
    .option("--job-deadline <seconds>", "The limit for the work on one job.", integerBetween(1, DAY), 600)
    .option("--job-expiry <seconds>", "How long a finished job can be fetched.", integerBetween(1, 7 * DAY), 3600)
    .option("--drain-timeout <seconds>", "How long to finish work after SIGTERM.", integerBetween(0, DAY), 30)
    .addOption(
      new Option("--log-level <level>", "How much to log, as JSON lines on standard output.")
        .choices(["info", "warn", "error", "silent"])
        .default("info"),
    );
}

export function declareService(program: Command): void {
  const serve = program
    .command("serve")
    .description("Optimize over HTTP; /docs describes the routes.")
    .option("--port <number>", "The TCP port; 0 picks a free one.", integerBetween(0, 65_535), 8080)
    .option("--host <address>", "The address to listen on.", "127.0.0.1")
    .option("--token-file <file>", "Bearer tokens, one on each line, besides those in LOOPWRIGHT_TOKENS.")
    .option("--cors-origin <origin>", "An origin whose pages may call; repeat it for more.", collectOrigin)
    .option(
      "--rate-limit <number>",
      "Requests a minute from one address; 0 lifts it.",
      integerBetween(0, 2 ** 31),
      1_000_000,
    )
    .option("--body-limit <bytes>", "The size of the largest request.", integerBetween(1, 2 ** 28), 4 * 2 ** 20)
    .option(
      "--queue-limit <number>",
      "How many requests may wait, and how many jobs.",
      integerBetween(0, 1_000_000),
      1000,
    )
    .option("--deadline <seconds>", "The limit for the work on one request.", integerBetween(1, DAY), 30)
    .addOption(redisFlag("Hand jobs to workers, and share the cache, through this Redis."))
    .action(async (flags: ServeFlags) => (await import("./serve.js")).runServe(flags));
  addSharedFlags(serve);

  const worker = program
    .command("worker")
    .description("Run the jobs of services that use the same Redis.")
    .addOption(redisFlag("The Redis, such as redis://127.0.0.1:6379.").makeOptionMandatory())
    .action(async (flags: WorkerFlags) => (await import("./worker.js")).runWorker(flags));
  addSharedFlags(worker);
}
