import type { CInput } from "../../../../src/frontend/c/preprocess/input.js";
import { InputError } from "../../../../src/ir/source.js";
import { LP64 } from "../../../../src/ir/types.js";

export function inputOf(text: string, files: Record<string, string> = {}, rest: Partial<CInput> = {}): CInput {
  const readFile = (path: string) => (Object.hasOwn(files, path) ? files[path] : undefined);
  return { path: "main.c", text, includeDirectories: [], defines: [], readFile, dataModel: LP64, ...rest };
}

/** The refusal as the command prints it. */
export async function refusalOf(read: () => unknown): Promise<string> {
  try {
    await read();
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return `${error.place.file}:${error.place.line}:${error.place.column}: ${error.message}`;
  }
  return "accepted";
}

/** A seeded source of choices. */
export function chooser(seed: number) {
  const below = (limit: number) => {
    seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0;
    return Math.floor((seed / 2 ** 32) * limit);
  };
  return { below, pick: <Item>(items: readonly Item[]): Item => items[below(items.length)]! };
}
