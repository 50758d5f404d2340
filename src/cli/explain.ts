/** `loopwright explain` */
import { relative } from "node:path";
import { toByteText } from "../bytes.js";
import { counted } from "../ir/remark.js";
import { sizeParametersOf } from "../picture/instances.js";
import { MAX_PICTURE_SIZE } from "../picture/limits.js";
import { printSvg } from "../picture/svg.js";
import { optimizeKeepingStages } from "../pipeline/inspect.js";
import { languageOf } from "../pipeline/language.js";
import { pictureFor } from "../pipeline/pictures.js";
import type { Outcome } from "../pipeline/stages.js";
import type { TextOf } from "./excerpt.js";
import { compilationsFor, explainCompilations, type Explained } from "./explain-build.js";
import { explainAsHtml, titleOf } from "./explain-html.js";
import { explainReport } from "./explanation.js";
import { UsageError } from "./failure.js";
import { readRegularFile } from "./files.js";
import { requestFor } from "./input.js";
import { checkIsNoSource, checkWritable, isSameFile, writeOutput } from "./output.js";
import { linesAsText, printable } from "./printable.js";
import { watchingSizes } from "./size-names.js";

const ASSUMED =
  "this is for a build for this machine, with threads; for your own, add -p BUILD_DIR or -- COMPILE_COMMAND";

export interface ExplainFlags {
  readonly database?: string;
  readonly svg?: string | true;
  readonly html?: string | true;
  readonly pictureSize?: Readonly<Record<string, number>>;
}

function checkDestinations(file: string, paths: readonly string[]): void {
  for (const path of paths) {
    checkWritable(path);
    if (path !== "-" && isSameFile(path, file)) throw new UsageError(`the picture would overwrite ${file}`);
    checkIsNoSource(path, "picture");
  }
  if (paths.length === 2 && isSameFile(paths[0]!, paths[1]!))
    throw new UsageError("--svg and --html need different places");
}

function checkSizes(sizes: Readonly<Record<string, number>>): void {
  for (const [name, size] of Object.entries(sizes))
    if (Math.abs(size) > MAX_PICTURE_SIZE)
      throw new UsageError(`--picture-size: ${name} must be from -${MAX_PICTURE_SIZE} to ${MAX_PICTURE_SIZE}`);
}

function warnOfUnused(names: readonly string[], outcomes: readonly Outcome[]): void {
  const used = new Set(outcomes.flatMap(({ scop, stages }) => stages?.scop ?? scop ?? []).flatMap(sizeParametersOf));
  for (const name of names.filter((each) => !used.has(each)))
    process.stderr.write(`loopwright: warning: --picture-size: no loop nest has a size ${printable(name)}\n`);
}

async function explainFile(file: string, flags: ExplainFlags): Promise<Explained & { readonly textOf: TextOf }> {
  const { request, warnOfSizes } = watchingSizes(await requestFor(file, flags), flags);
  const text = toByteText(request.source);
  // JSCoP has no bodies, so what is explained is its new schedule.
  const options = { advice: true, ...request.options, ...(languageOf(text) === "jscop" && { emit: "jscop" as const }) };
  const { result, answer } = await optimizeKeepingStages({ ...request, options });
  warnOfSizes();
  return { report: result.report, outcomes: answer.outcomes, notes: [], textOf: textsWith([[request.path, text]]) };
}

function textsWith(known: readonly (readonly [string, string])[]): TextOf {
  const texts = new Map(known);
  return (path) => {
    if (!texts.has(path)) texts.set(path, toByteText(readRegularFile(path) ?? ""));
    return texts.get(path)!;
  };
}

/** `operands` are a file or a database, a compile command, or a file and its command. */
export async function runExplain(operands: readonly string[], flags: ExplainFlags): Promise<void> {
  const [svg, html] = [flags.svg, flags.html].map((path) => (path === true ? "-" : path));
  const sizes = flags.pictureSize ?? {};
  checkSizes(sizes);
  const compilations = await compilationsFor(operands, flags.database);
  const files = compilations?.map(({ file }) => relative(".", file)) ?? [operands[0]!];
  const paths = [svg, html].filter((path) => path !== undefined);
  for (const file of files) checkDestinations(file, paths);
  const { report, outcomes, notes, textOf } = compilations
    ? { ...(await explainCompilations(compilations, flags)), textOf: textsWith([]) }
    : await explainFile(files[0]!, flags);
  const isSilent = notes.length > 0 && report.regions.length === 0;
  if (!paths.includes("-")) process.stdout.write(linesAsText(notes) + (isSilent ? "" : explainReport(report, textOf)));
  if (!compilations && process.stderr.isTTY && files[0]!.endsWith(".c")) process.stderr.write(linesAsText([ASSUMED]));
  if (paths.length === 0) return;

  warnOfUnused(Object.keys(sizes), outcomes);
  const pictures = outcomes.map((outcome) => pictureFor(outcome, sizes));
  const title = files.length === 1 ? files[0]!.replace(/^-$/, "<stdin>") : counted(files.length, "source");
  if (html !== undefined) await writeOutput(html, explainAsHtml(title, report, pictures, textOf, notes));
  if (svg === undefined) return;
  const titled = pictures.map((pictured, at) => ({ ...pictured, title: titleOf(report.regions[at]!) }));
  for (const each of titled)
    if ("noPicture" in each) process.stderr.write(`${each.title}: no picture: ${each.noPicture}\n`);
  await writeOutput(svg, printSvg(titled.filter((each) => "picture" in each)));
}
