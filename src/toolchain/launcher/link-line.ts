/** What a command line tells of the definition that a call will reach. */
import { extname } from "node:path";
import { lastFlag, sourcesOf, type CommandLine } from "./command-line.js";
import { flagsOf } from "./passing.js";
import type { Unit } from "./unit.js";

const REDIRECTS_ANY_NAME =
  /muldefs|allow-multiple-definition|(?:^|[ ,])(?:-T|--?(?:default-)?script|-dT|@|-R|--?just-sym|-r\b|-i\b)/;
const SEES_NO_SCRIPT = /^(?:|\.(?:o|obj|a|lib|dylib|tbd|so|\d+))$/;

export function isLinking(line: CommandLine): boolean {
  return lastFlag(line, /^(?:-c|--compile|-r)$/) === undefined;
}

function linkerText(line: CommandLine): string {
  return line.arguments
    .filter(({ words }) => /^-(?:Wl,|Xlinker$|T|z)/.test(words[0]!))
    .flatMap(({ words }) => words)
    .join(" ");
}

/** Whether the linker may give the name to something else: by `--wrap`, `--defsym`, a script or a second definition. */
export function mayRedirect(line: CommandLine, name: string): boolean {
  const firstFlagOrSource = line.arguments.findIndex(({ words, language }) => language || words[0]!.startsWith("-"));
  const inputs = line.arguments.slice(firstFlagOrSource).filter((one) => !sourcesOf(line).includes(one));
  const hasScript = inputs.some(({ words: [word] }) => !word!.startsWith("-") && !SEES_NO_SCRIPT.test(extname(word!)));
  const text = linkerText(line);
  return hasScript || REDIRECTS_ANY_NAME.test(text) || text.split(/\W+/).includes(name);
}

/** Whether the code may end in a shared library of ELF, where the program can bring its own function of that name. */
export function mayInterpose(line: CommandLine, { macros }: Unit, declarations: string): boolean {
  const isShared = isLinking(line)
    ? lastFlag(line, /^--?shared$/) !== undefined || /-B?share(?:d|able)\b/.test(linkerText(line))
    : macros.has("__PIC__") && !macros.has("__PIE__");
  const flags = flagsOf(line).flat();
  if (!isShared || !macros.has("__ELF__") || flags.includes("-fno-semantic-interposition")) return false;
  const marks = [...declarations.matchAll(/visibility_*\s*\(\s*"(\w+)"/g)].map((match) => match[1]!);
  const byFlag = flags.findLast((flag) => flag.startsWith("-fvisibility=")) ?? "default";
  return (marks.length > 0 ? marks : [byFlag]).some((mark) => mark.endsWith("default"));
}
