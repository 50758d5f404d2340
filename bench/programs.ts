/** The programs to time: our own suites, or C files from the command line. */
import { readdirSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { LAUNCHER_VARIANTS } from "./variants.js";

export interface Program {
  readonly name: string;
  readonly suite: string;
  /** The file that each optimizer sees. */
  readonly source: string;
  /** Compiled as they are, and linked with it. */
  readonly linked: readonly string[];
  readonly includeDirectories: readonly string[];
  readonly defines: readonly string[];
  readonly arguments: readonly string[];
  /** Whether it calls OpenBLAS under `-DUSE_CBLAS`. */
  readonly hasLibraryForm: boolean;
  /** The variants to run where the command line names none, if not all. */
  readonly usualVariants?: readonly string[];
}

export const HARNESS = join(import.meta.dirname, "harness");

function ownProgram(suite: string, path: string): Program {
  const program = namedProgram(join(import.meta.dirname, path), [join(HARNESS, "bench.c")]);
  return { ...program, suite, includeDirectories: [HARNESS] };
}

export function namedProgram(path: string, linked: readonly string[]): Program {
  return {
    name: basename(path, ".c"),
    suite: "programs",
    source: resolve(path),
    linked: linked.map((file) => resolve(file)),
    includeDirectories: [],
    defines: [],
    arguments: [],
    hasLibraryForm: false,
  };
}

function products(): Program[] {
  return ["double", "float"].flatMap((type) =>
    ["2000", "2048", "1999"].flatMap((size) =>
      ["nn", "nt", "tn", "tt"].map((form) => ({
        ...ownProgram("products", "products/product.c"),
        name: `${type}-${form}-${size}`,
        defines: type === "float" ? ["SINGLE"] : [],
        arguments: [form, size],
        hasLibraryForm: true,
        // The plain loops take up to a minute each.
        usualVariants: ["openblas", "ours-gcc", "ours-clang"],
      })),
    ),
  );
}

function suiteIn(folder: string, usualVariants?: readonly string[]): Program[] {
  const files = readdirSync(join(import.meta.dirname, folder)).sort();
  return files.map((file) => ({ ...ownProgram(folder, join(folder, file)), usualVariants }));
}

export function ownPrograms(): Program[] {
  return [
    ...suiteIn("kernels"),
    ...suiteIn("slow-downs", LAUNCHER_VARIANTS),
    ...suiteIn("hot-loops", LAUNCHER_VARIANTS),
    ...suiteIn("pipelines", ["gcc", "halide-written", "halide-automatic", "ours-gcc", "ours-1-thread"]),
    ...suiteIn("motion", ["gcc", "ours-gcc", "ours-no-hoist", "ours-no-merge", "ours-no-slicing"]),
    ...products(),
    ownProgram("small", "products/small-product.c"),
  ];
}

/** Each word is a C file, a suite, or the start of the names of our own programs. No word means all of ours. */
export function selectPrograms(words: readonly string[], linked: readonly string[]): Program[] {
  const own = ownPrograms();
  if (words.length === 0) return own;
  const selected = words.flatMap((word) => {
    if (word.endsWith(".c")) return [namedProgram(word, linked)];
    const matches = own.filter((program) => program.suite === word || program.name.startsWith(word));
    if (matches.length === 0) throw new Error(`"${word}" is no C file, suite or kernel; --list shows the names`);
    return matches;
  });
  return [...new Set(selected)];
}
