/** Derives command-line flags from the schema of the options. */
import type { TSchema } from "@sinclair/typebox";
import { InvalidArgumentError, Option } from "commander";
import { OptionsSchema, resolveOptions, type Options } from "../api/options.js";
import { choicesOf, RequestError } from "../api/validation.js";
import { scheduleIn } from "./schedule-flag.js";

type Name = keyof Options;

export const OPTION_NAMES = Object.keys(OptionsSchema.properties) as readonly Name[];

/** Where the option's name in kebab case is not the whole story. */
const SPELLINGS: Partial<Record<Name, string>> = {
  tileSizes: "--tile-sizes <size,...>",
  secondLevelTileSizes: "--second-level-tile-sizes <size,...>",
  registerTileSizes: "--register-tile-sizes <size,...>",
  loopSchedule: "--loop-schedule <text|file>",
  size: "--size <name=value>",
  defines: "-D, --define <name[=value]>",
  compilerFlags: "--compiler-flag <flag>",
  includeDirectories: "-I, --include-directory <dir>",
};

function parseInteger(text: string | undefined, expected: string): number {
  if (text === undefined || !/^\s*-?\d+\s*$/.test(text)) throw new InvalidArgumentError(`Expected ${expected}.`);
  return Number(text);
}

export function integerBetween(least: number, greatest: number): (text: string) => number {
  const expected = `an integer from ${least} to ${greatest}`;
  return (text) => {
    const value = parseInteger(text, expected);
    if (value < least || value > greatest) throw new InvalidArgumentError(`Expected ${expected}.`);
    return value;
  };
}

function parseBinding(text: string): [string, number] {
  const [, name, value] = /^([^=]*)=(.*)$/.exec(text) ?? [];
  return [name?.trim() ?? "", parseInteger(value, "NAME=INTEGER, such as n=2000")];
}

/** `n=8,m=4`, added to the bindings of earlier uses of the flag. */
export function parseBindings(text: string, previous: unknown): Record<string, number> {
  return { ...(previous as object | undefined), ...Object.fromEntries(text.split(",").map(parseBinding)) };
}

/** Lists of names and maps grow with each use of the flag; a list of numbers is given at once. */
function parseValue(schema: TSchema, text: string, previous: unknown): unknown {
  if (schema.type === "string") return text;
  if (schema.type === "integer") return parseInteger(text, "an integer");
  if (schema.type === "object") return parseBindings(text, previous);
  if ((schema.items as TSchema).type === "string") return [...((previous as string[] | undefined) ?? []), text];
  return text.split(",").map((part) => parseInteger(part, "integers with commas between them, such as 32,32,8"));
}

export function flagOf(name: Name): Option {
  const schema: TSchema = OptionsSchema.properties[name];
  const long = `--${name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
  if (schema.type === "boolean" && schema.default === true)
    return new Option(
      `--no-${long.slice(2)}`,
      `On by default: ${schema.description!.replace(/^./, (first) => first.toLowerCase())}`,
    );
  if (schema.type === "boolean") return new Option(long, schema.description);
  const flag = new Option(
    SPELLINGS[name] ?? `${long} <${schema.type === "integer" ? "number" : "name"}>`,
    schema.description,
  );
  const choices = choicesOf(schema);
  if (choices) return flag.choices(choices);
  return flag.argParser((text: string, previous: unknown) => {
    const value = name === "loopSchedule" ? scheduleIn(text) : parseValue(schema, text, previous);
    try {
      resolveOptions({ [name]: value });
    } catch (error) {
      if (!(error instanceof RequestError)) throw error;
      throw new InvalidArgumentError(`${error.problem.charAt(0).toUpperCase()}${error.problem.slice(1)}.`);
    }
    return value;
  });
}

/** A switch also has its opposite, which can undo a setting of the configuration. Neither has a default. */
export function flagsOf(name: Name): Option[] {
  const flag = flagOf(name);
  if (OptionsSchema.properties[name].type !== "boolean") return [flag];
  const opposite = new Option(flag.negate ? flag.long!.replace("no-", "") : flag.long!.replace("--", "--no-"));
  return flag.negate ? [opposite.hideHelp(), flag] : [flag, opposite.hideHelp()];
}

/** The options among the values that commander parsed. */
export function optionsFrom(flags: object): Options {
  const values = flags as Record<string, unknown>;
  const entries = OPTION_NAMES.map((name) => [name, values[flagOf(name).attributeName()]] as const);
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined)) as Options;
}
