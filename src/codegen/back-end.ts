/** What each back end gives: c/index.ts, llvm/index.ts and opencl/index.ts have one each. */
import type { LoopProgram } from "../ir/loop-ast.js";
import type { PlacedProbe } from "../ir/probe.js";
import type { Region, SourceModel } from "../ir/region.js";
import type { Span } from "../ir/source.js";
import type { Threading } from "../ir/threading.js";
import type { Target } from "../machine/target.js";

/** Asks for a probe around each of the regions, outer ones first. The rest is as in a request's `recording`. */
export interface ProbeOrder {
  readonly regions: readonly Region[];
  readonly folder: string;
  readonly key: string;
  readonly build: string;
}

/** Values of a Scop's parameters that are plain C expressions, each 1 or more. */
export type ConstantSizes = ReadonlyMap<string, number>;

export interface BackEndOptions {
  /** Where a region's program does not run, or it has none, its own text runs in a copy for each of these. */
  readonly constantVersions?: ReadonlyMap<Region, readonly ConstantSizes[]>;
  readonly probes?: ProbeOrder;
  readonly path: string;
  readonly threading: Threading;
  readonly target: Target;
  /** The target's. With it, code with vectors that the build cannot use well is not run; `--force` leaves it out. */
  readonly vectorBytes?: number;
}

/** Lines of the output that run instances of one statement. They count from 1 and ignore `#line` marks. */
export interface Mapping {
  readonly firstLine: number;
  readonly lastLine: number;
  readonly statement: string;
  readonly span: Span;
}

export interface Printed {
  readonly code: string;
  /** The C file that guards and calls the code, where that is in another language. */
  readonly host?: string;
  /** Of the code. */
  readonly sourceMap?: readonly Mapping[];
  readonly probes?: ReadonlyMap<Region, PlacedProbe>;
}

export interface BackEnd {
  /** The user's file, with each program in the place of its region. */
  splice(
    text: string,
    model: SourceModel,
    programs: ReadonlyMap<Region, LoopProgram>,
    options: BackEndOptions,
  ): Printed;
  /** One function for each program, for Scops that have no source text. */
  printFunctions(programs: readonly LoopProgram[], options: BackEndOptions): Printed;
}
