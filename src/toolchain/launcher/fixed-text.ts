/**
 * Another command compiles a source that the configuration names, perhaps with other `-D` flags. So only those of its
 * lines count as known that no flag can change, which the front end's preprocessor tells.
 */
import { normalize } from "node:path";
import { toByteText } from "../../bytes.js";
import { preprocess } from "../../frontend/c/preprocess/index.js";
import type { SourceRange } from "../../frontend/c/preprocess/trace.js";
import { measureFlexibility } from "../../frontend/c/syntax/flexibility.js";
import { spanIn } from "../../frontend/model/source-file.js";
import { openRequest } from "../../pipeline/request.js";
import type { CommandLine } from "./command-line.js";
import { hasPlainLines } from "./line-marks.js";
import { prepare } from "./request.js";
import type { Unit } from "./unit.js";

export type IsFixed = (file: string, line: number) => boolean;

/** Throws `InputError`. */
export function fixedLinesOf(line: CommandLine, path: string, unit: Unit): IsFixed {
  const job = openRequest(prepare(line, path, unit, {}).request);
  const source = preprocess({ ...job, ...job.options, dataModel: job.target.dataModel });
  if (![...source.files.values()].every(({ text }) => hasPlainLines(text))) return () => false;
  const isFlexible = measureFlexibility(source);
  const flexible = new Set<string>();
  const note = ({ file, start }: SourceRange): void =>
    void flexible.add(`${normalize(file.path)}:${spanIn(file, start, start).line}`);
  let from = 0;
  for (const { site } of source.tokens) {
    const to = site.position + site.end - site.start;
    if (isFlexible({ from: Math.min(from, site.position), to }, site, Infinity)) note(site);
    from = to;
  }
  for (const { opening, tests } of source.conditionals) if (tests.length > 0) note(opening);
  return (file, number) => !flexible.has(`${normalize(toByteText(file))}:${number}`);
}
