/** The stored state of each nest. It holds no position, so an edit that only moves lines leaves it as it is. */
import { Type, type Static } from "@sinclair/typebox";
import { existsSync } from "node:fs";
import { dirname, join, relative, sep } from "node:path";
import { toByteText } from "../../bytes.js";
import type { RegionReport } from "../../api/report.js";
import { checkAgainst } from "../../api/validation.js";
import { digestOf, tokensOf } from "../../ir/text-digest.js";
import { readRegularFile } from "../files.js";
import { checkVersion, parseJsonFile } from "../json-file.js";
import type { Surveyed } from "./survey.js";

const VERSION = 1;

const NestSchema = Type.Object({
  /** From the baseline's folder. */
  file: Type.String(),
  function: Type.String(),
  optimized: Type.Boolean(),
  parallel: Type.Boolean(),
  /** Of its text, without comments and white space. */
  digest: Type.String(),
  /** Shorter digests of its statements, with spaces between them. They find the nest again after an edit. */
  statements: Type.String(),
});
const BaselineSchema = Type.Object({ version: Type.Literal(VERSION), nests: Type.Array(NestSchema) });

export type StoredNest = Static<typeof NestSchema>;

export interface Nest extends StoredNest {
  readonly region: RegionReport;
}

/** The heads of loops are left out, since unrelated nests share them. */
function statementsOf(tokens: readonly string[]): string[][] {
  const statements: string[][] = [[]];
  let [depth, inHead] = [0, false];
  for (const token of tokens) {
    depth += token === "(" ? 1 : token === ")" ? -1 : 0;
    if (token === "for" || token === "while") inHead = true;
    else if (inHead) inHead = depth > 0;
    else if (";{}".includes(token)) statements.push([]);
    else statements.at(-1)!.push(token);
  }
  return statements.filter((statement) => statement.length > 0);
}

export function storedPath(file: string, baseline: string): string {
  return relative(dirname(baseline), file).replaceAll(sep, "/");
}

/** A header's nest is stored under each source that compiles it, since its state can differ between them. */
export function nestsOf({ file, source = new Uint8Array(), regions }: Surveyed, baseline: string): Nest[] {
  const texts = new Map([[file, toByteText(source)]]);
  return regions.map((region) => {
    if (!texts.has(region.file)) texts.set(region.file, toByteText(readRegularFile(region.file) ?? ""));
    const tokens = tokensOf(texts.get(region.file)!.slice(region.start, region.end));
    return {
      file: storedPath(file, baseline),
      function: region.function,
      optimized: region.status === "optimized",
      parallel: region.parallel,
      digest: digestOf(tokens),
      statements: [...new Set(statementsOf(tokens).map((statement) => digestOf(statement, 6)))].join(" "),
      region,
    };
  });
}

/** Gives nothing where there is no such file. Throws `InputError`. */
export async function readBaseline(path: string): Promise<readonly StoredNest[] | undefined> {
  const content = readRegularFile(path);
  if (!content) return undefined;
  return parseJsonFile(content, path, (value) => {
    checkVersion(value, VERSION);
    return checkAgainst(BaselineSchema, value, "").nests;
  });
}

/** Files that were not checked keep their nests while they exist. One nest a line, sorted, makes small diffs. */
export function updatedBaseline(path: string, before: readonly StoredNest[], files: readonly Surveyed[]): string {
  const checked = new Set(files.map(({ file }) => storedPath(file, path)));
  const kept = before.filter(({ file }) => !checked.has(file) && existsSync(join(dirname(path), file)));
  const compare = (a: string, b: string): number => Number(a > b) - Number(a < b);
  const lines = [...kept, ...files.flatMap((file) => nestsOf(file, path))]
    .sort((a, b) => compare(a.file, b.file) || compare(a.function, b.function))
    .map((nest) => `\n    ${JSON.stringify(nest, Object.keys(NestSchema.properties))}`);
  return `{\n  "version": ${VERSION},\n  "nests": [${lines.join(",")}\n  ]\n}\n`;
}
