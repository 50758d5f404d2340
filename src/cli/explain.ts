/** `loopwright explain` */
import { toByteText } from "../bytes.js";
import { sizeParametersOf } from "../picture/instances.js";
import { MAX_PICTURE_SIZE } from "../picture/limits.js";
import { printSvg } from "../picture/svg.js";
import { optimizeKeepingStages } from "../pipeline/inspect.js";
import { languageOf } from "../pipeline/language.js";
import { pictureFor } from "../pipeline/pictures.js";
import type { Outcome } from "../pipeline/stages.js";
import { explainAsHtml, titleOf } from "./explain-html.js";
import { explainReport } from "./explanation.js";
import { UsageError } from "./failure.js";
import { requestFor } from "./input.js";
import { checkIsNoSource, checkWritable, isSameFile, writeOutput } from "./output.js";
import { printable } from "./printable.js";
import { watchingSizes } from "./size-names.js";

export interface ExplainFlags {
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

export async function runExplain(file: string, flags: ExplainFlags): Promise<void> {
  const [svg, html] = [flags.svg, flags.html].map((path) => (path === true ? "-" : path));
  const sizes = flags.pictureSize ?? {};
  checkSizes(sizes);
  const { request, warnOfSizes } = watchingSizes(await requestFor(file, flags), flags);
  const paths = [svg, html].filter((path) => path !== undefined);
  checkDestinations(file, paths);
  const text = toByteText(request.source);
  // JSCoP has no bodies, so what is explained is its new schedule.
  const options = { advice: true, ...request.options, ...(languageOf(text) === "jscop" && { emit: "jscop" as const }) };
  const { result, answer } = await optimizeKeepingStages({ ...request, options });
  const { report } = result;
  warnOfSizes();
  const texts = new Map([[request.path, text]]);
  const textOf = (path: string): string => {
    if (!texts.has(path)) texts.set(path, toByteText(request.readFile(path) ?? ""));
    return texts.get(path)!;
  };
  if (!paths.includes("-")) process.stdout.write(explainReport(report, textOf));
  if (paths.length === 0) return;

  warnOfUnused(Object.keys(sizes), answer.outcomes);
  const pictures = answer.outcomes.map((outcome) => pictureFor(outcome, sizes));
  if (html !== undefined) await writeOutput(html, explainAsHtml(request.path, report, pictures, textOf));
  if (svg === undefined) return;
  const titled = pictures.map((pictured, at) => ({ ...pictured, title: titleOf(report.regions[at]!) }));
  for (const each of titled)
    if ("noPicture" in each) process.stderr.write(`${each.title}: no picture: ${each.noPicture}\n`);
  await writeOutput(svg, printSvg(titled.filter((each) => "picture" in each)));
}
