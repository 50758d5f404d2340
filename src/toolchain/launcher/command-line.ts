/**
 * Reads a command line of gcc or clang, as far as the launcher needs it. Words that are neither flags nor sources stay
 * where they are, so the compiler may be several words, such as `ccache gcc`.
 */
import { readFileSync } from "node:fs";
import { extname, isAbsolute } from "node:path";
import { expandResponseFiles } from "./words.js";

export interface Argument {
  /** A flag with its operand, or one word. */
  readonly words: readonly string[];
  /** Set for an input that is compiled: `c`, `c++` and so on. */
  readonly language?: string;
}

export interface CommandLine {
  readonly directory: string;
  /** The program comes first. Response files are expanded. */
  readonly arguments: readonly Argument[];
}

const TAKES_OPERAND: ReadonlySet<string> = new Set(
  `-o -x -D -U -I -L -l -u -T -e -z -A -B -F -MF -MT -MQ -MJ -include -imacros -include-pch -isystem -iquote -idirafter
   -iprefix -iwithprefix -iwithprefixbefore -isysroot -imultilib -iframework -ivfsoverlay -isystem-after -cxx-isystem
   -Xpreprocessor -Xassembler -Xlinker -Xclang -mllvm -target -arch -framework -specs -wrapper -aux-info -dumpbase
   -dumpbase-ext -dumpdir -install_name -resource-dir -working-directory -serialize-diagnostics --param --sysroot
   --config --output --language --include --imacros --include-directory --define-macro --undefine-macro
   --serialize-diagnostics`.split(/\s+/),
);

const EXTENSIONS: Readonly<Record<string, string>> = {
  c: ".c",
  "c++": ".cc .cp .cxx .cpp .CPP .c++ .C .ii .cppm .ixx",
  "objective-c": ".m .mi .mm .M .mii",
  header: ".h .hh .H .hp .hxx .hpp .HPP .h++ .tcc",
  "preprocessed C": ".i",
  assembler: ".s .S .sx",
  fortran: ".f .for .ftn .F .FOR .fpp .f90 .f95 .f03 .f08 .F90 .F95 .F03 .F08",
  cuda: ".cu",
};

function languageOf(path: string): string | undefined {
  return Object.keys(EXTENSIONS).find((language) => EXTENSIONS[language]!.split(" ").includes(extname(path)));
}

/** The operand of `-o a`, `-oa`, `--output a` or `--output=a`. */
export function operandOf({ words: [flag, operand] }: Argument, short: string, long?: string): string | undefined {
  if (flag === short || flag === long) return operand;
  if (long !== undefined && flag!.startsWith(`${long}=`)) return flag!.slice(long.length + 1);
  return flag!.startsWith(short) && operand === undefined ? flag!.slice(short.length) : undefined;
}

export function readCommandLine(command: readonly string[], directory: string): CommandLine {
  const words = expandResponseFiles(command.slice(1), directory);
  const list: Argument[] = [{ words: command.slice(0, 1) }];
  let forced = "none";
  for (let at = 0; at < words.length; at++) {
    const word = words[at]!;
    if (word.startsWith("-") && word !== "-") {
      const flag = { words: TAKES_OPERAND.has(word) ? words.slice(at++, at + 1) : [word] };
      forced = operandOf(flag, "-x", "--language") ?? forced;
      list.push(flag);
    } else list.push({ words: [word], language: forced === "none" ? languageOf(word) : forced });
  }
  return { directory, arguments: list };
}

/** Not through `resolve`, which would take `link/..` for the folder that holds the link. */
export function readInput({ directory }: CommandLine, name: string): Buffer {
  return readFileSync(isAbsolute(name) ? name : `${directory}/${name}`);
}

export function sourcesOf(line: CommandLine): Argument[] {
  return line.arguments.filter(({ language }) => language !== undefined);
}

export function operandsOf(line: CommandLine, short: string, long?: string): string[] {
  return line.arguments.flatMap((argument) => operandOf(argument, short, long) ?? []);
}

export function outputOf(line: CommandLine): string | undefined {
  return operandsOf(line, "-o", "--output").at(-1);
}

/** The last flag that matches, as the last one wins. */
export function lastFlag(line: CommandLine, pattern: RegExp): string | undefined {
  return line.arguments.findLast(({ words }) => pattern.test(words[0]!))?.words[0];
}

const DESCRIBES_SOURCE =
  /^(?:-M(?:M?D|[PGV]|[FTQJ].*)|--write-(?:user-)?dependencies|--?serialize-diagnostics|-aux-info|-fdiagnostics-format=.*|-H)$/s;

/** Without the flags for depfiles and stored diagnostics, which only the run on the original may write. */
export function withoutSideFiles(line: CommandLine): Argument[] {
  let dropsNext = false;
  return line.arguments.flatMap((argument) => {
    const [flag, operand] = argument.words;
    if (flag!.startsWith("-Wp,")) {
      const rest = flag!.replace(/,-M(?:M?D|[FTQ]),[^,]*|,-M[^,]*/g, "");
      return rest === "-Wp" ? [] : [{ words: [rest] }];
    }
    if (flag !== "-Xpreprocessor" && flag !== "-Xclang") return DESCRIBES_SOURCE.test(flag!) ? [] : [argument];
    const drops = dropsNext || /^-M|^-dependency-file$/.test(operand ?? "");
    dropsNext = !dropsNext && /^(?:-M(?:M?D|[FTQ])|-dependency-file)$/.test(operand ?? "");
    return drops ? [] : [argument];
  });
}

export function wordsOf(list: readonly Argument[]): string[] {
  return list.flatMap(({ words }) => words);
}
