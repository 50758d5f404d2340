/**
 * Meson has gcc include a header that only exists precompiled on the search path, so its text cannot be read. The
 * precompiled file knows where it came from, and the launcher's own calls name that header instead:
 *
 *     -Iapp.p -include pre.h          -Iapp.p -include ../src/pch/pre.h
 */
import { statSync } from "node:fs";
import { basename, resolve } from "node:path";
import { toText } from "../../bytes.js";
import { runCaptured } from "./children.js";
import { operandOf, operandsOf, withoutSideFiles, wordsOf, type CommandLine } from "./command-line.js";

function modifiedAt(path: string): number | undefined {
  try {
    return statSync(path).mtimeMs;
  } catch {
    return undefined;
  }
}

/** The header comes first, and then all that it includes. */
async function inputsOfPrecompiled(line: CommandLine): Promise<string[]> {
  const flags = withoutSideFiles(line).filter(
    (one) => one.language === undefined && one.words[0] !== "-c" && operandOf(one, "-o", "--output") === undefined,
  );
  const query = ["-fpch-preprocess", "-fpch-deps", "-M", "-MT", "x", "-x", "c", "/dev/null"];
  const { status, stdout } = await runCaptured([...wordsOf(flags), ...query], line.directory);
  const words =
    status === 0
      ? (toText(stdout)
          .replace(/^[^]*?^x:|\\\n/gm, "")
          .match(/(?:\\ |\S)+/g) ?? [])
      : [];
  return words.slice(1).flatMap((word) => (basename(word) === "stdc-predef.h" ? [] : word.replace(/\\([ #])/g, "$1")));
}

/** The line stays as it is if any input has changed since the header was precompiled. */
export async function withHeaderText(line: CommandLine): Promise<CommandLine> {
  const forced = line.arguments.find((one) => operandOf(one, "-include") !== undefined);
  if (!forced) return line;
  const name = operandOf(forced, "-include")!;
  const places = [".", ...operandsOf(line, "-iquote"), ...operandsOf(line, "-I")].map((folder) =>
    resolve(line.directory, folder, name),
  );
  const place = places.find((path) => modifiedAt(`${path}.gch`) ?? modifiedAt(path));
  const built = place && modifiedAt(place) === undefined ? modifiedAt(`${place}.gch`) : undefined;
  if (built === undefined) return line;
  const inputs = await inputsOfPrecompiled(line);
  const isFresh = inputs.every((path) => (modifiedAt(resolve(line.directory, path)) ?? Infinity) <= built);
  if (!isFresh || basename(inputs[0] ?? "") !== basename(name)) return line;
  return {
    ...line,
    arguments: line.arguments.map((one) => (one === forced ? { words: ["-include", inputs[0]!] } : one)),
  };
}
