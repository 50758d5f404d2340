/** Builds a program under a variant. Each distinct command runs once, so variants and programs share their files. */
import { createHash } from "node:crypto";
import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { execute } from "./command.js";
import type { Program } from "./programs.js";
import type { Variant } from "./variants.js";

export type Purpose = "time" | "check";

export interface BuildSettings {
  readonly folder: string;
  readonly includeDirectories: readonly string[];
  readonly defines: Readonly<Record<Purpose, readonly string[]>>;
  readonly compilerFlags: readonly string[];
  readonly optimizerFlags: readonly string[];
}

const LOOPWRIGHT = [
  process.execPath,
  "--import",
  pathToFileURL(createRequire(import.meta.url).resolve("tsx")).href,
  join(import.meta.dirname, "../src/cli/main.ts"),
];

export const SPEED_FLAGS = ["-O3", "-march=native"];

export function applies(variant: Variant, program: Program): boolean {
  if (variant.role === "library") return program.hasLibraryForm;
  // Pluto finds no regions by itself.
  return variant.rewriter !== "polycc" || /#\s*pragma\s+scop/.test(readFileSync(program.source, "latin1"));
}

export class Builder {
  private readonly made = new Map<string, string>();
  private attempts = 0;

  constructor(private readonly settings: BuildSettings) {}

  executable(program: Program, variant: Variant, purpose: Purpose): string {
    const compiler = [variant.compiler, ...SPEED_FLAGS, ...variant.flags, ...this.settings.compilerFlags];
    if (purpose === "check") compiler.push("-ffp-contract=off");
    const objects = [...this.rewritten(program, variant), ...program.linked].map((source) =>
      this.make("unit.o", [...compiler, ...this.preprocessorFlags(program, purpose), "-c", source]),
    );
    return this.make("program", [...compiler, ...objects, ...variant.libraries, "-lm"]);
  }

  /** The same text serves both purposes, so that the code that is checked is the code that is timed. */
  private rewritten(program: Program, { rewriter, optimizerFlags = [], hasHost }: Variant): string[] {
    if (!rewriter) return [program.source];
    if (rewriter === "polycc") {
      // The script leaves files beside its input and in its working directory, and splits its arguments at spaces.
      const copy = (folder: string): void => copyFileSync(program.source, join(folder, "input.c"));
      const command = ["polycc", "input.c", "--tile", "--parallel", ...optimizerFlags];
      const output = this.make("output.c", command, program.source, copy);
      // Pluto spells this as Intel's compiler does. Without it, gcc leaves most jammed loops scalar.
      writeFileSync(output, readFileSync(output, "latin1").replaceAll("#pragma ivdep", "#pragma GCC ivdep"), "latin1");
      return [output];
    }
    const flags = [...this.preprocessorFlags(program, "time"), ...optimizerFlags, ...this.settings.optimizerFlags];
    const command = [...LOOPWRIGHT, "optimize", program.source, ...flags];
    if (!hasHost) return [this.make(basename(program.source), command)];
    const host = join(this.settings.folder, `${createHash("sha256").update(command.join()).digest("hex")}.c`);
    return [this.make("loops.ll", [...command, "--host", host]), host];
  }

  private preprocessorFlags(program: Program, purpose: Purpose): string[] {
    const folders = [dirname(program.source), ...program.includeDirectories, ...this.settings.includeDirectories];
    const defines = [...program.defines, ...this.settings.defines[purpose]];
    return [...folders.flatMap((folder) => ["-I", folder]), ...defines.flatMap((define) => ["-D", define])];
  }

  /** Runs `command -o FILE`; with `prepare`, inside the file's own new folder. */
  private make(name: string, command: readonly string[], input = "", prepare?: (folder: string) => void): string {
    const key = JSON.stringify([command, input]);
    const known = this.made.get(key);
    if (known) return known;
    const folder = join(this.settings.folder, String(this.attempts++));
    mkdirSync(folder, { recursive: true });
    prepare?.(folder);
    const output = join(folder, name);
    execute([...command, "-o", prepare ? name : output], prepare && { folder });
    this.made.set(key, output);
    return output;
  }
}
