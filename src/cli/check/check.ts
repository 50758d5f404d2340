/** `loopwright check` */
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import type { ConfigurationFlags } from "../configuration-path.js";
import { configurationFor, pathIn } from "../configuration.js";
import { EXIT, UsageError } from "../failure.js";
import { checkIsNoSource, checkWritable, isSameFile, writeOutput } from "../output.js";
import { linesAsText } from "../printable.js";
import type { TuningFlags } from "../tuning-file.js";
import { nestsOf, readBaseline, storedPath, updatedBaseline, type StoredNest } from "./baseline.js";
import { compare } from "./comparison.js";
import { asJson, asText, errorLines, regressionLines } from "./findings.js";
import { asSarif } from "./sarif.js";
import { survey, type Surveyed } from "./survey.js";

const FORMATS = { text: asText, json: asJson, sarif: asSarif };

export interface CheckFlags extends ConfigurationFlags, TuningFlags {
  readonly format: keyof typeof FORMATS;
  readonly output?: string;
  readonly baseline?: string;
  readonly updateBaseline?: boolean;
}

/** That of the configuration above the first input, or else above the working folder. */
async function baselinePath(first: string, flags: CheckFlags): Promise<string | undefined> {
  if (flags.baseline !== undefined) return flags.baseline;
  const configuration = (await configurationFor(join(first, "_"), flags)) ?? (await configurationFor("-", flags));
  return configuration?.baseline && pathIn(configuration, configuration.baseline);
}

/** Nests of files that were not analyzed are out of the comparison, unless the file is gone, perhaps under a new name. */
function comparable(stored: readonly StoredNest[], files: readonly Surveyed[], path: string): StoredNest[] {
  const analyzed = new Set(files.flatMap(({ file, source }) => (source ? storedPath(file, path) : [])));
  return stored.filter(({ file }) => analyzed.has(file) || !existsSync(join(dirname(path), file)));
}

export async function runCheck(inputs: readonly string[], flags: CheckFlags): Promise<void> {
  const { output = "-", updateBaseline } = flags;
  const path = await baselinePath(inputs[0]!, flags);
  const stored = path === undefined ? undefined : await readBaseline(path);
  if (updateBaseline && (!path || path === "-")) throw new UsageError("--update-baseline needs --baseline FILE");
  if (path !== undefined && !stored && !updateBaseline) {
    throw new UsageError(`cannot read ${path}: no such regular file; --update-baseline writes it`);
  }
  for (const place of [output, ...(updateBaseline ? [path!] : [])]) checkWritable(place);
  checkIsNoSource(output, "output");
  const files = await survey(inputs, flags);
  const precious = [...inputs, ...files.map(({ file }) => file), ...(path === undefined ? [] : [path])];
  const victim = output === "-" ? undefined : precious.find((file) => isSameFile(file, output));
  if (victim !== undefined) throw new UsageError(`the output would overwrite ${victim}`);

  const nests = files.flatMap((file) => nestsOf(file, path ?? "baseline"));
  const comparison = stored && !updateBaseline ? compare(comparable(stored, files, path!), nests) : undefined;
  const findings = { files, nests, comparison };
  const errors = errorLines(findings);
  await writeOutput(output, FORMATS[flags.format](findings));
  // A log must say why the step failed, also where the findings went to a file.
  process.stderr.write(linesAsText([...(output === "-" ? [] : regressionLines(findings)), ...errors]));
  if (errors.length > 0) process.exitCode = EXIT.badInput;
  else if (updateBaseline) await writeOutput(path!, updatedBaseline(path!, stored ?? [], files));
  else if (comparison?.regressions.length) process.exitCode = EXIT.finding;
}
