/** `loopwright profile` */
import { rmSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { counted } from "../../ir/remark.js";
import { printProfile, regionsOf } from "../../toolchain/profile/findings.js";
import { mergeRuns, type Merged } from "../../toolchain/profile/merge.js";
import type { Notes } from "../../toolchain/profile/notes.js";
import type { TextOf } from "../excerpt.js";
import { UsageError } from "../failure.js";
import { checkIsNoSource, checkWritable, isSameFile, writeOutput } from "../output.js";
import { linesAsText } from "../printable.js";
import { withAdvice } from "./advice.js";
import { profileAsHtml } from "./html.js";
import { findRecords, readNotes, readRuns, type Records } from "./records.js";
import { profileAsText } from "./text.js";

export interface ProfileCommandFlags {
  readonly format: "text" | "json";
  readonly output?: string;
  readonly html?: string | true;
  readonly reset?: boolean;
}

const FILE_NAME = "loopwright-profile.json";
const JSON_VERSION = 1;

function merged(folder: string, notes: readonly Notes[], { runs }: Records): Merged {
  if (notes.every(({ regions }) => regions.length === 0)) {
    throw new UsageError(
      `no loop nest under ${folder} was built with loopwright cc --profile-generate; add --verbose there to see why`,
    );
  }
  const result = mergeRuns(notes, readRuns(runs));
  if (result.runs > 0) return result;
  const cause = result.outdated > 0 ? `each run under ${folder} is of an earlier build` : `${folder} holds no run`;
  throw new UsageError(`${cause}; run the program first`);
}

/** The files as they were built, by their paths from the working folder. */
function textsOf({ sources }: Merged): TextOf {
  const texts = new Map(
    sources.flatMap(({ notes: { directory, texts: own } }) =>
      Object.entries(own).map(([file, text]) => [relative(".", resolve(directory, file)), text]),
    ),
  );
  return (file) => texts.get(file) ?? "";
}

export async function runProfile(folder: string, flags: ProfileCommandFlags): Promise<void> {
  const records = findRecords(folder);
  if (flags.reset) {
    for (const path of records.runs) rmSync(path, { force: true });
    return;
  }
  const { output = join(folder, FILE_NAME), format } = flags;
  const html = flags.html === true ? "-" : flags.html;
  if (output === "-") throw new UsageError("the profile needs a file, since its paths start from that file's folder");
  if (html !== undefined && isSameFile(html, output)) throw new UsageError("--html and -o need different places");
  for (const [what, path] of Object.entries({ profile: output, page: html ?? "-" })) {
    checkWritable(path);
    checkIsNoSource(path, what);
  }
  const paths = new Map(records.notes.map((path) => [readNotes(path), path]));
  const result = merged(folder, [...paths.keys()], records);
  await writeOutput(output, printProfile(result, output));
  const findings = await withAdvice({ ...result, regions: regionsOf(result), textOf: textsOf(result) }, result, paths);
  if (html !== undefined) await writeOutput(html, profileAsHtml(findings));
  if (html === "-") return;
  if (format === "json") {
    const { runs, nanoseconds, regions } = findings;
    const printed = { version: JSON_VERSION, runs, seconds: nanoseconds / 1e9, regions };
    return writeOutput("-", `${JSON.stringify(printed, undefined, 2)}\n`);
  }
  const left = result.outdated > 0 ? [`left out: ${counted(result.outdated, "run")} of an earlier build`] : [];
  await writeOutput("-", profileAsText(findings) + linesAsText([...left, `wrote ${output}, for --profile-use`]));
}
