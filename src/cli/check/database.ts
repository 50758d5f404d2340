/** Reads compile_commands.json, in the format that clang's tools define. */
import { Type } from "@sinclair/typebox";
import { dirname, resolve } from "node:path";
import { readCommandLine, sourcesOf, type Argument, type CommandLine } from "../../toolchain/launcher/command-line.js";
import { shellWords } from "../../toolchain/launcher/words.js";
import { checkAgainst, RequestError } from "../../api/validation.js";
import { readSource } from "../files.js";
import { parseJsonFile } from "../json-file.js";

export interface Compilation {
  /** Absolute. */
  readonly file: string;
  readonly line: CommandLine;
  /** Absent where the command does not compile the file. */
  readonly source?: Argument;
}

const DatabaseSchema = Type.Array(
  Type.Object({
    directory: Type.String(),
    file: Type.String({ minLength: 1 }),
    arguments: Type.Optional(Type.Array(Type.String())),
    command: Type.Optional(Type.String()),
  }),
);

export async function readDatabase(path: string): Promise<Compilation[]> {
  return parseJsonFile(await readSource(path, path), path, (value) =>
    checkAgainst(DatabaseSchema, value, "").map((entry, at) => {
      const command = entry.arguments ?? shellWords(entry.command ?? "");
      if (!command[0]) throw new RequestError(`/${at}`, "expected arguments or command");
      const directory = resolve(dirname(path), entry.directory);
      const [file, line] = [resolve(directory, entry.file), readCommandLine(command, directory)];
      return { file, line, source: sourcesOf(line).find(({ words }) => resolve(directory, words[0]!) === file) };
    }),
  );
}
