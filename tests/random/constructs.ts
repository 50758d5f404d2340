/** The constructs that random programs must hold, and what the optimizer must have done for one to count as tried. */
import { generateOptions } from "./generate.js";
import { printProgram } from "./print.js";
import type { Program } from "./program.js";
import type { Outcome } from "./trial.js";

/** The first pattern is for a line with the family and the options, followed by C text; the second is for the report. */
type Construct = readonly [text: RegExp, note?: RegExp];

const VECTORS = /vectors of \d+ lanes|register tile|run together as vectors/;

export const CONSTRUCTS: Readonly<Record<string, Construct>> = {
  "omp parallel for": [/omp parallel for/],
  "omp for, in parallel or alone": [/omp for/],
  "loop hints": [/pragma ivdep/],
  "sums across rows": [/^(rowSums|matrixVector)/, /transposed/],
  "grouped 8-bit sums": [/^quantized/, /paired/],
  "groups of 32 and 64": [/^quantized[^]*\+= g/, /groups of 32/],
  "calls through pointers": [/squash(es\[.*\])?\(/],
  "const functions": [/folded\(/],
  "pure functions": [/weighted\(/],
  "bit builtins": [/__builtin_(?!expect)/],
  __builtin_expect: [/__builtin_expect/],
  "loops that end by data": [/^earlyEnds/, /run in the lanes/],
  "extremes and positions": [/^searches/, /winning iteration/],
  "nearest of many": [/^nearest/, /run in the lanes/],
  "sqrt in vectors": [/^scalarLoop[^]*sqrt/, VECTORS],
  "division by an invariant": [/^scalarLoop[^]*[/%] \((-1 - )?[A-Z]/, VECTORS],
  "subscripts such as x / 2": [/^scalarLoop[^]*\) \/ [24]\]/, VECTORS],
  "interleaved channels": [/^scalarLoop[^]*[2-9] \* j/, VECTORS],
  "fields of structs": [/\]\.other/],
  "arrays in structs": [/\]\.value\[1\]/],
  "periodic neighbours": [/^records[^]*(== 0 \?|% [nm])/],
  "index tables": [/^lookUps/],
  "indices that the guard reads": [/^(lookUps|sparseRows)/, /look at the indices/],
  "sparse rows": [/^sparseRows/],
  "histograms on threads": [/^histogram/, /its own part/],
  "histograms in turns": [/^histogram/, /take turns/],
  "invariant roots and powers": [/^uniformWork[^]*(sqrt|pow)\(/],
  "invariant tests": [/shaped\(\(int\)/, /tests that never change/],
  "long switches": [/case 7:/],
  "switches in callees": [/shaped\(/],
  "cases that run on": [/stepped\(/],
  "blocks by hand": [/^recounted[^]*\bu \+=/, /run as one/],
  "blocks of sums in a local array": [/^recounted[^]*\d \* u \+ v/, /one by one/],
  "loops unrolled by hand": [/^recounted[^]*\[[2-5] \* j( \+ \d)?\]/, /copies of the body/],
  _Complex: [/^complexSums/],
  "rows behind three pointers": [/^.*\*\*\*/],
  "partly written arrays": [/^partlyWritten/],
  "counters that wrap": [/ != -1| < [^;]*; \w+--/],
  "bodies past 100 statements": [/^longBody/],
  "C23's words": [/\(bool\)|is_low|GAIN|enum level/],
  "-fwrapv": [/^freeNest.*-fwrapv/],
  reassociation: [/^reductions.*reassociate/, /reductions are split/],
};

function matching(program: Program, body: string | undefined): string[] {
  const [signature, ...lines] = printProgram(program).definition.split("\n");
  const heading = `${program.family} ${JSON.stringify(generateOptions(program.seed))} ${signature}`;
  return Object.keys(CONSTRUCTS).filter((name) => CONSTRUCTS[name]![0].test(`${heading}\n${body ?? lines.join("\n")}`));
}

export function constructsIn(program: Program): string[] {
  return matching(program, undefined);
}

/** Those that stand in an optimized nest, whose report says what it must. */
export function constructsTried({ program, regions, nests = [] }: Outcome): string[] {
  const notes = regions.flatMap(({ transformations, guards }) => [...transformations, ...guards]).join("\n");
  const found = nests.length > 0 ? matching(program, nests.join("\n")) : [];
  return found.filter((name) => CONSTRUCTS[name]![1]?.test(notes) ?? true);
}
