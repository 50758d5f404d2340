/**
 * Reads the nests in ../nests. Each is a function whose parameters give the lengths of its arrays. The comment before it
 * gives the values of its `int` parameters, once for each size, as in `// 64 64 | 2000 2000 (held out)`.
 */
import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";

export interface Parameter {
  readonly name: string;
  readonly type: string;
  /** As C text, such as `[n][3]`; empty for a scalar. */
  readonly extents: string;
  readonly isWritten: boolean;
  /** What the values of an array of indices stay below. */
  readonly limit?: string;
}

export interface Nest {
  readonly name: string;
  readonly family: string;
  /** The `#include` lines of its file. */
  readonly headers: string;
  readonly text: string;
  readonly parameters: readonly Parameter[];
  readonly sizes: readonly (readonly number[])[];
  /** No constant is fitted to it. */
  readonly isHeldOut: boolean;
}

const FOLDER = join(import.meta.dirname, "../nests");
const NEST = /^\/\/([\d |]*)(\(held out\))?\n(void (\w+)\((.*)\) \{\n[^]*?\n\}\n)/gm;
const PARAMETER = /^(const )?([\w ]+) (\w+)((?:\[[^\]]+\])*)(?: \/\* < (\w+) \*\/)?$/;

function parameterOf(text: string): Parameter {
  const [, isConst, type, name, extents, limit] = PARAMETER.exec(text) ?? [];
  if (!name) throw new Error(`cannot read the parameter "${text}"`);
  return { name, type: type!, extents: extents!, isWritten: !isConst, limit };
}

export function sizeNames({ parameters }: Pick<Nest, "parameters">): string[] {
  return parameters.filter(({ type, extents }) => type === "int" && !extents).map(({ name }) => name);
}

export function namedSizes(nest: Nest, sizes: readonly number[]): Record<string, number> {
  return Object.fromEntries(sizeNames(nest).map((name, at) => [name, sizes[at]!]));
}

/** The length of one dimension of an array, which is written as a sum of products. */
export function extentOf(nest: Nest, sizes: readonly number[], array: string, dimension: number): number {
  const named = namedSizes(nest, sizes);
  const text = nest.parameters.find(({ name }) => name === array)?.extents.match(/[^[\]]+/g)?.[dimension] ?? "?";
  const productOf = (term: string): number =>
    term.split(" * ").reduce((all, word) => all * (named[word] ?? Number(word)), 1);
  return text.split(" + ").reduce((sum, term) => sum + productOf(term), 0);
}

export function labelOf(nest: Nest, sizes: readonly number[]): string {
  return [nest.name, ...Object.entries(namedSizes(nest, sizes)).map((entry) => entry.join("="))].join(" ");
}

/** Changes with the text and the sizes, and so tells whether stored timings are still the nest's. */
export function digestOf({ text, sizes }: Nest): string {
  return createHash("sha256")
    .update(JSON.stringify([text, sizes]))
    .digest("hex")
    .slice(0, 8);
}

export function nestsIn(family: string, source: string): Nest[] {
  const headers = (source.match(/^#include.*\n/gm) ?? []).join("");
  const nests = [...source.matchAll(NEST)].map(([, list, heldOut, text, name, signature]): Nest => {
    const parameters = signature!.split(", ").map(parameterOf);
    const sizes = list!.split("|").map((values) => values.match(/\d+/g)?.map(Number) ?? []);
    const count = sizeNames({ parameters }).length;
    if (sizes.some(({ length }) => length !== count)) throw new Error(`${name} needs ${count} values for each size`);
    return { name: name!, family, headers, text: text!, parameters, sizes, isHeldOut: heldOut !== undefined };
  });
  const unread = source.match(/(?<=^void )\w+/gm)?.find((name) => !nests.some((nest) => nest.name === name));
  if (unread) throw new Error(`${unread} lacks the comment with its sizes`);
  return nests;
}

/** Each word is a family or a nest. No word means all. */
export function selectNests(words: readonly string[] = []): Nest[] {
  const all = readdirSync(FOLDER)
    .sort()
    .flatMap((file) => nestsIn(basename(file, ".c"), readFileSync(join(FOLDER, file), "utf8").replaceAll("\r", "")));
  const unknown = words.find((word) => !all.some(({ name, family }) => word === name || word === family));
  if (unknown !== undefined) throw new Error(`"${unknown}" is no nest and no file in bench/nests`);
  return all.filter(({ name, family }) => words.length === 0 || words.includes(name) || words.includes(family));
}
