/** The ways to build and run a program, and which of them this machine has. */
import { accessSync, constants, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { execute } from "./command.js";
import { whatHalideLacks, type HalideSchedule } from "./halide.js";

export interface Variant {
  readonly name: string;
  /**
   * The best peer is the fastest `peer`; a `library` is no compiler, and stands apart. `ours` compiles the output of
   * `optimize`, and `launcher` builds through `loopwright cc`. `plain` is the same build without us, where that is no
   * peer, and a `control` runs a peer's program once more.
   */
  readonly role: "peer" | "library" | "ours" | "launcher" | "plain" | "control";
  /** It must not be slower than the first of these that runs. */
  readonly baselines?: readonly string[];
  readonly compiler: string;
  readonly flags: readonly string[];
  readonly libraries: readonly string[];
  /** What rewrites the source before the compiler sees it. */
  readonly rewriter?: "loopwright" | "polycc";
  /** The script of another version of loopwright, which is the launcher in the place of today's. */
  readonly launcher?: string;
  /** For the rewriter. */
  readonly optimizerFlags?: readonly string[];
  /** The program's kernel is Halide's, with this schedule. */
  readonly halide?: HalideSchedule;
  /** The output is LLVM IR, with a host file. */
  readonly hasHost?: boolean;
  /** It runs only where the command line or a program names it. */
  readonly onRequest?: boolean;
  readonly environment?: Readonly<Record<string, string | undefined>>;
}

export function isOnPath(command: string): boolean {
  return (process.env.PATH ?? "").split(delimiter).some((folder) => {
    try {
      accessSync(join(folder, command), constants.X_OK);
      return true;
    } catch {
      return false;
    }
  });
}

const ONE_THREAD = { OMP_NUM_THREADS: "1", LOOPWRIGHT_THREADS: undefined };

/** A compiler with and without the launcher: without threads, and with -fopenmp on one thread and on all. */
function pairedBuilds(family: string, compiler: string): Variant[] {
  const common = { compiler, flags: [], libraries: [], onRequest: true };
  const withOpenMp = [
    { ...common, name: `${family}-openmp`, flags: ["-fopenmp"] },
    { ...common, name: `${family}-openmp-1-thread`, flags: ["-fopenmp"], environment: ONE_THREAD },
  ];
  return [
    { ...common, name: `${family}-control`, role: "control", baselines: [family] },
    { ...common, name: `launcher-${family}`, role: "launcher", baselines: [family] },
    ...withOpenMp.flatMap((plain): Variant[] => [
      { ...plain, role: "plain" },
      { ...plain, name: `launcher-${plain.name}`, role: "launcher", baselines: [plain.name, family] },
    ]),
  ];
}

/** Each build through the launcher once more, through that of another version. */
export function withEarlier(variants: readonly Variant[], launcher: string): Variant[] {
  return variants.flatMap((variant) =>
    variant.role === "launcher"
      ? [variant, { ...variant, name: variant.name.replace("launcher", "earlier"), launcher }]
      : [variant],
  );
}

export const LAUNCHER_VARIANTS = allVariants("", "").flatMap(({ name, role }) => (role === "launcher" ? [name] : []));

/** The chosen variants, with the plain builds and the controls that it takes to judge those of ours. */
export function withBaselines(chosen: readonly Variant[], all: readonly Variant[]): Variant[] {
  const names = chosen.flatMap(({ name, role, baselines = [] }) => {
    const peer = baselines.at(-1);
    // A plain build can take minutes where ours takes a second, so only the launcher brings its peer along.
    const isJudged = role === "launcher" || chosen.some((other) => other.name === peer);
    return isJudged ? [name, ...baselines, `${peer}-control`] : [name];
  });
  return all.filter(({ name }) => names.includes(name));
}

export function allVariants(gcc: string, clang: string): Variant[] {
  const polly = ["-mllvm", "-polly", "-mllvm", "-polly-vectorizer=stripmine"];
  const peer = { role: "peer", flags: [], libraries: [] } as const;
  const pluto = { ...peer, compiler: gcc, flags: ["-fopenmp"], rewriter: "polycc" } as const;
  const ours = { role: "ours", flags: ["-fopenmp"], libraries: [], rewriter: "loopwright" } as const;
  return [
    { ...peer, name: "gcc", compiler: gcc },
    { ...peer, name: "clang", compiler: clang },
    { ...peer, name: "polly", compiler: clang, flags: polly },
    {
      ...peer,
      name: "polly-parallel",
      compiler: clang,
      flags: [...polly, "-mllvm", "-polly-parallel"],
      libraries: ["-lgomp"],
    },
    { ...pluto, name: "pluto" },
    // Whether its 8 by 8 jam gains or loses depends on the loop.
    { ...pluto, name: "pluto-no-jam", optimizerFlags: ["--nounrolljam"] },
    {
      name: "openblas",
      role: "library",
      compiler: gcc,
      flags: ["-DUSE_CBLAS"],
      libraries: ["-lopenblas"],
      // Where these are set, they can hold OpenBLAS to the code of an older processor.
      environment: { OPENBLAS_CORETYPE: undefined, OPENBLAS_L2_SIZE: undefined },
    },
    ...(["written", "automatic"] as const).map((halide) => ({
      ...peer,
      name: `halide-${halide}`,
      compiler: gcc,
      libraries: ["-pthread", "-ldl"],
      halide,
      onRequest: true,
    })),
    { ...ours, name: "ours-gcc", compiler: gcc, baselines: ["gcc-openmp", "gcc"] },
    { ...ours, name: "ours-clang", compiler: clang, baselines: ["clang-openmp", "clang"] },
    {
      ...ours,
      name: "ours-1-thread",
      compiler: gcc,
      environment: ONE_THREAD,
      baselines: ["gcc-openmp-1-thread", "gcc"],
    },
    ...pairedBuilds("gcc", gcc),
    ...pairedBuilds("clang", clang),
    ...Object.entries({ openmp: "-fopenmp", gomp: "-lgomp", kmp: "-lomp", thrd: "-pthread" }).map(
      ([runtime, library]) => ({
        ...ours,
        name: `ours-${runtime}`,
        compiler: gcc,
        // As for `ours-gcc`, a harness with directives of its own has started the threads before the clock runs.
        flags: runtime === "thrd" ? [] : ours.flags,
        libraries: [library],
        optimizerFlags: ["--runtime", runtime],
        onRequest: true,
      }),
    ),
    {
      ...ours,
      name: "ours-llvm",
      compiler: clang,
      optimizerFlags: ["--emit", "llvm", "--runtime", "kmp"],
      hasHost: true,
      onRequest: true,
    },
    ...Object.entries({ hoist: ["--no-hoist"], merge: ["--no-merge-conditions"], slicing: ["--slicing", "none"] }).map(
      ([pass, optimizerFlags]) => ({
        ...ours,
        name: `ours-no-${pass}`,
        compiler: gcc,
        optimizerFlags,
        onRequest: true,
      }),
    ),
  ];
}

/** Why the variant can't run here, found by building an empty program with it. */
export function whatIsMissing(variant: Variant, folder: string): string | undefined {
  const tools = variant.rewriter === "polycc" ? ["polycc", variant.compiler] : [variant.compiler];
  const absent = tools.find((tool) => !tool.includes("/") && !isOnPath(tool));
  if (absent) return `${absent} is not on PATH`;
  if (variant.halide) return whatHalideLacks();
  const probe = join(folder, "probe.c");
  writeFileSync(probe, "int main(void) { return 0; }\n");
  try {
    execute([variant.compiler, "-O3", ...variant.flags, probe, ...variant.libraries, "-o", join(folder, "probe")]);
    return undefined;
  } catch {
    return `${[variant.compiler, ...variant.flags, ...variant.libraries].join(" ")} builds no program`;
  }
}
