/** Splits text into arguments, as gcc reads a response file and as a shell reads a plain command. */
import { readFileSync, statSync } from "node:fs";
import { resolve } from "node:path";

const WORD = /(?:[^\s'"\\]|\\[^]|'(?:[^'\\]|\\[^])*'|"(?:[^"\\]|\\[^])*")+/g;
const SHELL_WORD = /(?:[^\s'"\\]|\\[^]|'[^']*'|"(?:[^"\\]|\\[^])*")+/g;
const MAX_RESPONSE_FILES = 200;

/** A backslash escapes any character, also between quotes. */
function responseWords(text: string): string[] {
  const unescape = (part: string): string => part.replace(/\\([^])/g, "$1");
  const part = /\\([^])|'((?:[^'\\]|\\[^])*)'|"((?:[^"\\]|\\[^])*)"/g;
  return (text.match(WORD) ?? []).map((word) =>
    word.replace(
      part,
      (_, escaped?: string, single?: string, double?: string) => escaped ?? unescape(single ?? double!),
    ),
  );
}

/** Quotes and backslashes only: nothing is expanded. */
export function shellWords(text: string): string[] {
  const part = /\\([^])|'([^']*)'|"((?:[^"\\]|\\[^])*)"/g;
  return (text.match(SHELL_WORD) ?? []).map((word) =>
    word.replace(
      part,
      (_, escaped?: string, single?: string, double?: string) =>
        escaped ?? single ?? double!.replace(/\\(["\\$`])/g, "$1"),
    ),
  );
}

/** An `@name` stays where it names no regular file: a pipe can be read only once, and that is the compiler's turn. */
export function expandResponseFiles(args: readonly string[], directory: string): string[] {
  let left = MAX_RESPONSE_FILES;
  const expand = (word: string): string[] => {
    if (!word.startsWith("@") || left-- <= 0) return [word];
    try {
      const path = resolve(directory, word.slice(1));
      if (!statSync(path).isFile()) return [word];
      return responseWords(new TextDecoder().decode(readFileSync(path))).flatMap(expand);
    } catch {
      return [word];
    }
  };
  return args.flatMap(expand);
}
