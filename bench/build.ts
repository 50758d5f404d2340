/** Builds a program under a variant. What a command has made is kept, and made again only when an input has changed. */
import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { digestOf, madeOnce } from "./cache.js";
import { execute } from "./command.js";
import { halideObjects, REPLACEABLE } from "./halide.js";
import type { Program } from "./programs.js";
import type { Variant } from "./variants.js";

export type Purpose = "time" | "check";

export interface BuildSettings {
  readonly folder: string;
  /** The command's script, at a path that changes with its sources. */
  readonly loopwright: string;
  readonly includeDirectories: readonly string[];
  readonly defines: Readonly<Record<Purpose, readonly string[]>>;
  readonly compilerFlags: readonly string[];
  readonly optimizerFlags: readonly string[];
}

export const SPEED_FLAGS = ["-O3", "-march=native"];

export function applies(variant: Variant, program: Program): boolean {
  if (variant.role === "library") return program.hasLibraryForm;
  if (variant.halide) return program.suite === "pipelines";
  const has = (pattern: RegExp, file: string): boolean => pattern.test(readFileSync(file, "latin1"));
  // Without directives, -fopenmp and the number of threads change nothing in a plain build.
  if (variant.role === "plain") return [program.source, ...program.linked].some((file) => has(/\bomp\b/, file));
  // Pluto finds no regions by itself.
  return variant.rewriter !== "polycc" || has(/#\s*pragma\s+scop/, program.source);
}

export class Builder {
  private readonly digests = new Map<string, string>();

  constructor(private readonly settings: BuildSettings) {}

  executable(program: Program, variant: Variant, purpose: Purpose): string {
    const { compilerFlags, optimizerFlags } = this.settings;
    const loopwright = variant.launcher ?? this.settings.loopwright;
    const compiler = [variant.compiler, ...SPEED_FLAGS, ...variant.flags, ...compilerFlags];
    if (purpose === "check") compiler.push("-ffp-contract=off");
    if (variant.halide) compiler.push(...REPLACEABLE);
    const flags = this.preprocessorFlags(program, purpose);
    const inputsOf = (source: string): string[] => [
      this.digestOfCompiler(variant),
      this.digestOfSource(variant, flags, source),
      ...(variant.launcher ? [digestOf(readFileSync(variant.launcher, "latin1"))] : []),
    ];
    const compile = (command: readonly string[], source: string, origin = source): string =>
      this.make("unit.o", [...command, ...flags, "-c", source], inputsOf(origin));
    const launcher = variant.role === "launcher" ? [process.execPath, loopwright, "cc", ...optimizerFlags] : [];
    const objects = [
      ...this.rewritten(program, variant).map((source) => compile([...launcher, ...compiler], source, program.source)),
      ...program.linked.map((source) => compile(compiler, source)),
      ...(variant.halide ? halideObjects(this.settings.folder, program.name, variant.halide, purpose === "check") : []),
    ];
    return this.make("program", [...compiler, ...objects, ...variant.libraries, "-lm"], []);
  }

  /** What `compute` gave for these inputs, now or in an earlier run. */
  remembered(inputs: unknown, compute: () => string): string {
    const made = madeOnce(this.settings.folder, inputs, (folder) => writeFileSync(join(folder, "value"), compute()));
    return readFileSync(join(made, "value"), "utf8");
  }

  /** The same text serves both purposes, so that the code that is checked is the code that is timed. */
  private rewritten(program: Program, variant: Variant): string[] {
    const { rewriter, optimizerFlags = [], hasHost } = variant;
    if (!rewriter) return [program.source];
    const flags = this.preprocessorFlags(program, "time");
    const inputs = [this.digestOfSource(variant, flags, program.source)];
    if (rewriter === "polycc") {
      const command = ["polycc", "input.c", "--tile", "--parallel", ...optimizerFlags, "-o", "output.c"];
      const made = madeOnce(this.settings.folder, [command, inputs], (folder) => {
        // The script leaves files beside its input and in its working directory, and splits its arguments at spaces.
        copyFileSync(program.source, join(folder, "input.c"));
        execute(command, { folder });
        // Pluto spells this as Intel's compiler does. Without it, gcc leaves most jammed loops scalar.
        const text = readFileSync(join(folder, "output.c"), "latin1");
        writeFileSync(join(folder, "output.c"), text.replaceAll("#pragma ivdep", "#pragma GCC ivdep"), "latin1");
      });
      return [join(made, "output.c")];
    }
    const options = [...flags, ...optimizerFlags, ...this.settings.optimizerFlags];
    const command = [process.execPath, this.settings.loopwright, "optimize", program.source, ...options];
    if (!hasHost) return [this.byContent(this.make(basename(program.source), command, inputs))];
    const made = madeOnce(this.settings.folder, [command, inputs], (folder) =>
      execute([...command, "--host", join(folder, "host.c"), "-o", join(folder, "loops.ll")]),
    );
    return [join(made, "loops.ll"), join(made, "host.c")];
  }

  private preprocessorFlags(program: Program, purpose: Purpose): string[] {
    const folders = [dirname(program.source), ...program.includeDirectories, ...this.settings.includeDirectories];
    const defines = [...program.defines, ...this.settings.defines[purpose]];
    return [...folders.flatMap((folder) => ["-I", folder]), ...defines.flatMap((define) => ["-D", define])];
  }

  /** Its macros tell its version, and what `-march=native` means here. */
  private digestOfCompiler({ compiler }: Variant): string {
    return this.digestOfOutput([compiler, ...SPEED_FLAGS, "-dM", "-E", "-x", "c", "/dev/null"], (macros) => macros);
  }

  /** With the headers that it includes, apart from the system's. */
  private digestOfSource({ compiler, flags: own }: Variant, flags: readonly string[], source: string): string {
    const command = [compiler, ...own, ...this.settings.compilerFlags, ...flags, "-MM", "-MT", "all", source];
    return this.digestOfOutput(command, (rule) => {
      const [, ...paths] = rule.replaceAll("\\\n", " ").match(/(?:\\.|\S)+/g)!;
      return paths.map((path) => readFileSync(path.replace(/\\(?=[ #])|\$(?=\$)/g, ""), "latin1"));
    });
  }

  private digestOfOutput(command: readonly string[], read: (output: string) => unknown): string {
    const key = JSON.stringify(command);
    if (!this.digests.has(key)) this.digests.set(key, digestOf(read(execute(command).stdout)));
    return this.digests.get(key)!;
  }

  /** A copy whose path stays while a change of the optimizer leaves its text alone. */
  private byContent(path: string): string {
    const [name, text] = [basename(path), readFileSync(path, "latin1")];
    return join(
      madeOnce(this.settings.folder, [name, text], (folder) => copyFileSync(path, join(folder, name))),
      name,
    );
  }

  /** Runs `command -o FILE`. The path of a file that was made stands for its inputs. */
  private make(name: string, command: readonly string[], inputs: readonly string[]): string {
    const environment = { LOOPWRIGHT_CACHE_DIR: join(this.settings.folder, "launcher") };
    const run = (folder: string): unknown => execute([...command, "-o", join(folder, name)], { environment });
    return join(madeOnce(this.settings.folder, [command, inputs], run), name);
  }
}
