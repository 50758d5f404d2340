/** isl itself as a reader of what we print, and a trace of the loops that we generate. */
import { readFileSync } from "node:fs";
import { InputError, optimize } from "../../../../src/index.js";
import { compile, findCompiler, run } from "../../../support/c.js";

export const islCompiler = findCompiler(["gcc", "cc"], ["-lisl"], "#include <isl/ctx.h>");
let reader: Promise<{ program: string }> | undefined;

/** One answer for each record; reader.c says what they are. */
export async function askIsl(records: string[]): Promise<string[]> {
  reader ??= compile(islCompiler!, readFileSync(new URL("reader.c", import.meta.url)), ["-lisl"]);
  const { stdout } = await run((await reader).program, [], { input: records.map((record) => `${record}\0`).join("") });
  return stdout.trim().split("\n");
}

/** Such as `3:14: expected ...`. */
export async function refusalOf(source: string, options: object = {}): Promise<string> {
  try {
    await optimize({ source, options });
  } catch (error) {
    if (error instanceof InputError) return `${error.place.line}:${error.place.column}: ${error.message}`;
    throw error;
  }
  return "accepted";
}

export const FORCED = { force: true, tileSizes: [4, 3, 5], target: "x86-64-v3" };

/** As an editor on Windows saves it. */
export function savedOnWindows(text: string): string {
  return `\uFEFF${text.trimEnd().replaceAll("\n", "\r\n")}`;
}
