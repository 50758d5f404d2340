/** Tells from the bare text that a source has no loops, which saves most such files a run of the preprocessor. */
import { readFileSync, statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { operandsOf, type CommandLine } from "./command-line.js";

/** The `do ... while (0)` of a macro is no loop. */
const LOOP_WORD = /\bfor\b|\bwhile\b(?!\s*\(\s*0\s*\))/;
const COMMENT_OR_LITERAL = /\/\*[^]*?\*\/|\/\/.*|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'/g;
const INCLUDE = /#\s*include\w*\s*(?:"([^"\n]+)"|<([^>\n]+)>)?/g;
/** These bring in text or folders in ways that are not followed here. */
const OPAQUE_FLAG = /^--?(?:include|imacros|iwithprefix)|^-(?:Wp,|Xclang|Xpreprocessor).*-[Ii]/;
const MAX_FILES = 50;

export function withoutComments(text: string): string {
  return text.replace(/\\\r?\n/g, "").replace(COMMENT_OR_LITERAL, (match) => (match.startsWith("/") ? " " : match));
}

/** Whether the expanded text of a function has one loop inside another. */
export function hasNest(code: string): boolean {
  let text = code.replace(/\bwhile\s*\(\s*0\s*\)/g, "");
  for (let before = ""; before !== text;) {
    before = text;
    text = text.replace(/\([^()]*\)/g, " ").replace(/\{[^{}]*\}/g, (block) => (LOOP_WORD.test(block) ? block : ";"));
  }
  return /\b(?:for|while)\b[^;}]*(?:\{|\b(?:for|while)\b)/.test(text);
}

/** Errs towards yes. A macro may hold a loop, so each header of the project that the source could mean is read too. */
export function mayHaveLoops(line: CommandLine, path: string): boolean {
  const flags = line.arguments.flatMap(({ words, language }) => (language === undefined ? words.join(" ") : []));
  if (flags.some((flag) => OPAQUE_FLAG.test(flag) || (flag.includes("-D") && LOOP_WORD.test(flag)))) return true;
  if (process.env.CPATH || process.env.C_INCLUDE_PATH) return true;
  const folders = ["-iquote", "-I", "-isystem", "-idirafter"].flatMap((flag) => operandsOf(line, flag));
  const files = new Set([resolve(line.directory, path)]);
  for (const file of files) {
    const text = withoutComments(readFileSync(file, "latin1"));
    if (LOOP_WORD.test(text) || files.size > MAX_FILES) return true;
    for (const [, quoted, bracketed] of text.matchAll(INCLUDE)) {
      const name = quoted ?? bracketed;
      if (name === undefined) return true;
      const found = [...(quoted ? [dirname(file)] : []), ...folders]
        .map((folder) => resolve(line.directory, folder, name))
        .filter((header) => statSync(header, { throwIfNoEntry: false })?.isFile());
      if (quoted && found.length === 0) return true;
      for (const header of found) files.add(header);
    }
  }
  return false;
}
