/** Adds files of our own to the depfile that the compiler wrote, so that a build notices when they change or go. */
import { existsSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { basename, extname, resolve } from "node:path";
import { toByteText } from "../../bytes.js";
import { lastFlag, operandsOf, outputOf, type CommandLine } from "./command-line.js";

/** Make, Ninja and CMake share no way to spell these. */
const UNSPEAKABLE = /[\t\r\n:;=%|\\]/;
/** Up to the first line break without a backslash before it. */
const FIRST_RULE = /^(?:\\\r?\n|[^\r\n])*/;

/** A file that is named to the preprocessor itself wins over the driver's. */
export function depfileOf(line: CommandLine, source: string): string | undefined {
  const direct = line.arguments.flatMap(({ words: [flag, operand] }) => {
    if (flag!.startsWith("-Wp,")) return flag!.split(",").slice(1);
    return flag === "-Xpreprocessor" || flag === "-Xclang" ? (operand ?? []) : [];
  });
  const named = direct.findLast((_, at) => /^(?:-MM?D|-MF|-dependency-file)$/.test(direct[at - 1] ?? ""));
  if (named !== undefined || !lastFlag(line, /^(?:-MM?D|--write-(?:user-)?dependencies)$/)) return named;
  const stem = outputOf(line) ?? basename(source);
  return operandsOf(line, "-MF").at(-1) ?? `${stem.slice(0, stem.length - extname(stem).length)}.d`;
}

/** Each also gets a rule with nothing to do, as under `-MP`: without it, make stops once the file is deleted. */
export function withPrerequisites(depfile: string, paths: readonly string[]): string {
  const names = paths
    .filter((path) => !UNSPEAKABLE.test(path))
    .map((path) => toByteText(path).replace(/[ #]/g, "\\$&").replaceAll("$", "$$$$"))
    .filter((name) => !depfile.includes(`\n${name}:\n`));
  if (names.length === 0 || !depfile.includes(":")) return depfile;
  const extended = depfile.replace(FIRST_RULE, (rule) => [rule, ...names].join(" \\\n "));
  return `${extended.replace(/\n?$/, "\n")}${names.map((name) => `${name}:\n`).join("")}`;
}

/** A depfile that can't be changed stays as the compiler wrote it. */
export function addToDepfile(line: CommandLine, source: string, paths: readonly string[]): void {
  const name = depfileOf(line, source);
  if (name === undefined || /^\/(?:dev|proc)\/(?!shm\/)/.test(name)) return;
  const path = resolve(line.directory, name);
  const partial = `${path}.${process.pid}`;
  try {
    if (!statSync(path).isFile()) return;
    writeFileSync(partial, withPrerequisites(readFileSync(path, "latin1"), paths), "latin1");
    renameSync(partial, path);
  } catch {
    if (existsSync(partial)) rmSync(partial);
  }
}
