/** Rewrites the options of Polly and the flags of Pluto on a command line into ours. */
import type { Command } from "commander";
import { PLUTO_SWITCHES, PLUTO_VALUES, PLUTO_WITHOUT_EQUIVALENT, tileSizeFlags } from "./aliases-pluto.js";
import { defaultSizeFlags, fromPolly } from "./aliases-polly.js";
import { UsageError } from "./failure.js";

const COMMANDS = ["optimize", "explain", "verify", "tune", "check"];
const POLLY = /^--?polly(-|=|$)/;

/** Polly has no name for static blocks in chunks: it is its default schedule, with a chunk size. */
function withChunkedSchedule(words: readonly string[], isFromPolly: boolean): readonly string[] {
  const schedule = words.findLast((word) => word.startsWith("--schedule="));
  const isStatic = schedule === undefined || schedule === "--schedule=static";
  return isFromPolly && isStatic && words.some((word) => word.startsWith("--chunk-size="))
    ? ["--schedule=static-chunked", ...words.filter((word) => word !== schedule)]
    : words;
}

/** Or else the error would name a flag that the user never typed. */
function takenBy(command: Command, alias: string, flags: readonly string[]): readonly string[] {
  const missing = flags.find((flag) => !command.options.some(({ long }) => long === flag.split("=")[0]));
  if (missing) throw new UsageError(`${alias} stands for ${missing}, which ${command.name()} does not take`);
  return flags;
}

/** `args` start with the command's name. Values of our own flags, and all after `--`, stay as they are. */
export function expandAliases(args: readonly string[], program: Command): string[] {
  const [name = "", ...pending] = args;
  const command = program.commands.find((candidate) => candidate.name() === name);
  if (!command || !COMMANDS.includes(name)) return [...args];
  const words: string[] = [];
  const pluto: string[] = [];
  const polly: string[] = [];
  while (pending.length > 0 && pending[0] !== "--") {
    const word = pending.shift()!;
    const [, bare = "", value] = /^--?([^=]*)(?:=(.*))?$/s.exec(word) ?? [];
    const isLong = word.startsWith("--");
    if (bare === "mllvm") {
      if (value !== undefined) pending.unshift(value);
      if (!POLLY.test(pending[0] ?? "")) throw new UsageError(`-mllvm ${pending[0] ?? ""} has no equivalent`);
    } else if (POLLY.test(word)) {
      words.push(...takenBy(command, word, fromPolly(bare, value)));
      polly.push(bare);
    } else if (isLong && value === undefined && Object.hasOwn(PLUTO_SWITCHES, bare)) {
      words.push(...PLUTO_SWITCHES[bare]!);
      pluto.push(bare);
    } else if (isLong && Object.hasOwn(PLUTO_VALUES, bare)) {
      words.push(`${PLUTO_VALUES[bare]}=${value ?? pending.shift() ?? ""}`);
      pluto.push(bare);
    } else if (isLong && PLUTO_WITHOUT_EQUIVALENT.includes(bare)) {
      throw new UsageError(`Pluto's flag --${bare} has no equivalent`);
    } else {
      const takesValue = command.options.some(({ long, short, required }) => required && [long, short].includes(word));
      words.push(word, ...pending.splice(0, takesValue ? 1 : 0));
    }
  }
  const hasSecondLevel = pluto.findLast((flag) => /second-level-tile|l2tile/.test(flag))?.startsWith("no") === false;
  // They go first, so that sizes on the command line win.
  const sizes = [...(pluto.length > 0 ? tileSizeFlags(hasSecondLevel) : []), ...defaultSizeFlags(polly)];
  return [name, ...sizes, ...withChunkedSchedule(words, polly.includes("polly-scheduling-chunksize")), ...pending];
}
