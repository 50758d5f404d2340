/** Polly's options as ours. docs/polly-and-pluto.md is checked against this table. */
import { UsageError } from "./failure.js";

type Translation = (value: string | undefined, name: string) => readonly string[];

const TRUTH: Readonly<Record<string, boolean>> = { 1: true, true: true, yes: true, 0: false, false: false, no: false };

function toggle(on: readonly string[], off: readonly string[]): Translation {
  return (value = "true", name) => {
    if (!Object.hasOwn(TRUTH, value.toLowerCase())) throw new UsageError(`${name} takes true or false, not ${value}`);
    return TRUTH[value.toLowerCase()] ? on : off;
  };
}

function flag(ours: string): Translation {
  return toggle([`--${ours}`], [`--no-${ours}`]);
}

/** Where Polly reads 0 as "no limit" or "automatic", `zero` says the same. */
function valued(ours: string, zero?: readonly string[]): Translation {
  return (value, name) => {
    if (value === undefined) throw new UsageError(`${name} needs a value, as in ${name}=VALUE`);
    return value === "0" && zero ? zero : [`--${ours}=${value}`];
  };
}

function chosen(choices: Readonly<Record<string, readonly string[]>>): Translation {
  return (value = "", name) => {
    if (!Object.hasOwn(choices, value)) throw new UsageError(`${name} takes ${Object.keys(choices).join(", ")}`);
    return choices[value]!;
  };
}

const whatWeAlwaysDo: Translation = (value, name) => {
  if (toggle([], ["off"])(value, name).length > 0) throw new UsageError(`${name}=${value} has no equivalent`);
  return [];
};

const budget = valued("work-budget", ["--work-budget=1000000000000"]);

export const POLLY_OPTIONS: Readonly<Record<string, Translation>> = {
  polly: whatWeAlwaysDo,
  "polly-opt-optimize-only": valued("optimize-for"),
  "polly-opt-simplify-deps": flag("simplify-dependences"),
  "polly-opt-max-coefficient": valued("max-coefficient"),
  "polly-opt-max-constant-term": valued("max-constant"),
  "polly-opt-maximize-bands": flag("maximize-bands"),
  "polly-opt-outer-coincidence": flag("outer-coincidence"),
  "polly-loopfusion-greedy": toggle(["--fusion=greedy"], ["--fusion=model"]),
  "polly-opt-fusion": chosen({ min: ["--fusion=none"], max: ["--fusion=greedy"] }),
  "polly-schedule-computeout": budget,
  "polly-dependences-computeout": budget,
  "polly-analysis-computeout": budget,
  "polly-reschedule": flag("reschedule"),
  "polly-postopts": flag("post-optimizations"),
  "polly-optimizer": chosen({ isl: [], none: ["--no-reschedule", "--no-post-optimizations"] }),
  "polly-pragma-based-opts": flag("pragmas"),
  "polly-tiling": flag("tiling"),
  "polly-default-tile-size": valued("tile-size"),
  "polly-tile-sizes": valued("tile-sizes"),
  "polly-2nd-level-tiling": flag("second-level-tiling"),
  "polly-2nd-level-default-tile-size": valued("second-level-tile-size"),
  "polly-2nd-level-tile-sizes": valued("second-level-tile-sizes"),
  "polly-register-tiling": flag("register-tiling"),
  "polly-register-tiling-default-tile-size": valued("register-tile-size"),
  "polly-register-tile-sizes": valued("register-tile-sizes"),
  "polly-vectorizer": chosen({ none: ["--no-prevectorize"], stripmine: ["--prevectorize"] }),
  "polly-prevect-width": valued("prevector-width"),
  "polly-pattern-matching-based-opts": flag("product-kernel"),
  "polly-matmul-opt": flag("product-kernel"),
  "polly-tc-opt": whatWeAlwaysDo,
  "polly-parallel": flag("parallel"),
  "polly-parallel-force": toggle(["--parallel", "--force"], []),
  "polly-process-unprofitable": toggle(["--force"], []),
  "polly-omp-backend": chosen({ GNU: ["--runtime=gomp"], LLVM: ["--runtime=kmp"] }),
  "polly-num-threads": valued("threads", []),
  "polly-scheduling": valued("schedule"),
  "polly-scheduling-chunksize": valued("chunk-size"),
  "polly-optimized-scops": toggle(["--trees"], []),
  "polly-export": toggle(["--emit=jscop"], []),
  "polly-invariant-load-hoisting": whatWeAlwaysDo,
  "polly-use-runtime-alias-checks": whatWeAlwaysDo,
  "polly-delinearize": whatWeAlwaysDo,
  "polly-detect-reductions": whatWeAlwaysDo,
  "polly-allow-nonaffine": whatWeAlwaysDo,
  "polly-allow-nonaffine-branches": whatWeAlwaysDo,
  "polly-allow-nonaffine-loops": whatWeAlwaysDo,
};

/** Polly gives the loops past the end of a list its default size. Ours would repeat the last size, or take none. */
export function defaultSizeFlags(names: readonly string[]): string[] {
  return [
    ...(names.includes("polly-tile-sizes") ? ["--tile-size=32"] : []),
    ...(names.includes("polly-register-tile-sizes") ? ["--register-tile-size=2"] : []),
  ];
}

/** `name` has no leading dashes. Throws `UsageError`. */
export function fromPolly(name: string, value: string | undefined): readonly string[] {
  if (!Object.hasOwn(POLLY_OPTIONS, name)) throw new UsageError(`Polly's option -${name} has no equivalent`);
  return POLLY_OPTIONS[name]!(value, `-${name}`);
}
