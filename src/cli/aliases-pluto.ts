/** The flags of Pluto's `polycc` as ours, and its file of tile sizes. docs/polly-and-pluto.md is checked against them. */
import { UsageError } from "./failure.js";
import { readRegularFile } from "./files.js";

/** `--parallel` is our own flag too. */
export const PLUTO_SWITCHES: Readonly<Record<string, readonly string[]>> = {
  tile: ["--tiling"],
  notile: ["--no-tiling"],
  parallel: ["--parallel"],
  parallelize: ["--parallel"],
  noparallel: ["--no-parallel"],
  nofuse: ["--fusion=none"],
  maxfuse: ["--fusion=greedy"],
  smartfuse: ["--fusion=smart"],
  "second-level-tile": ["--second-level-tiling"],
  "nosecond-level-tile": ["--no-second-level-tiling"],
  l2tile: ["--second-level-tiling"],
  "diamond-tile": ["--diamond-tiling"],
  "nodiamond-tile": ["--no-diamond-tiling"],
  unrolljam: ["--register-tiling"],
  nounrolljam: ["--no-register-tiling"],
  prevector: ["--prevectorize"],
  noprevector: ["--no-prevectorize"],
  innerpar: ["--outer-coincidence"],
  identity: ["--no-reschedule"],
  time: ["--statistics"],
  intratileopt: [],
  iss: [],
  scalpriv: [],
  nolastwriter: [],
  readscop: [],
  pet: [],
  isldep: [],
  islsolve: [],
  glpk: [],
  indent: [],
  silent: [],
};

export const PLUTO_VALUES: Readonly<Record<string, string>> = {
  ufactor: "--register-tile-size",
  "coeff-bound": "--max-coefficient",
};

export const PLUTO_WITHOUT_EQUIVALENT: readonly string[] = (
  "bee candldep cloogf cloogl cloogsh clusterscc codegen-context cyclesize debug delayedcut dfp fast-lin-ind-check " +
  "flic forceparallel ft full-diamond-tile gurobi hybridfuse ilp isldepaccesswise isldepcoalesce isldepstmtwise " +
  "lastwriter lp lpcolor lt moredebug multipar nocloogbacktrack nodepbound nointratileopt per-cc-obj pipsolve rar " +
  "typedfuse"
).split(" ");

const FILE = "tile.sizes";
const MOST_NUMBERS = 16;
const DEFAULT_SIZE = 32;
const DEFAULT_RATIO = 8;

/** None where there is no such file. */
function readSizes(): number[] {
  const text = new TextDecoder().decode(readRegularFile(FILE));
  const sizes = text.split(/\r\n?|\n/).flatMap((line, at) =>
    (line.replace(/#.*/, "").match(/\S+/g) ?? []).map((word) => {
      if (!/^[1-9]\d{0,8}$/.test(word)) throw new UsageError(`${FILE}:${at + 1}: expected a positive integer`);
      return Number(word);
    }),
  );
  if (sizes.length > MOST_NUMBERS) throw new UsageError(`${FILE} has more than ${MOST_NUMBERS} numbers`);
  return sizes;
}

/** Pluto leaves a loop whole by giving it a huge size. */
function listed(sizes: readonly number[]): string {
  return sizes.map((size) => Math.min(size, 65536)).join();
}

/** Pluto's second level is a larger tile around the first, and ours a smaller one inside it, so the two swap. */
export function tileSizeFlags(hasSecondLevel: boolean): string[] {
  const numbers = readSizes();
  if (!hasSecondLevel) return numbers.length > 0 ? [`--tile-sizes=${listed(numbers)}`] : [];
  const count = numbers.length % 2 === 0 ? numbers.length / 2 : numbers.length;
  const inner = count > 0 ? numbers.slice(0, count) : [DEFAULT_SIZE];
  return [
    `--tile-sizes=${listed(inner.map((size, at) => size * (numbers[count + at] ?? DEFAULT_RATIO)))}`,
    `--second-level-tile-sizes=${listed(inner)}`,
    `--second-level-tile-size=${listed(inner.slice(-1))}`,
  ];
}
