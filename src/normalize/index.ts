/**
 * The normalizations, in the order in which they run. Each takes a Scop to one that leaves the same values in all live
 * arrays, and gives the Scop itself where it has nothing to do.
 */
import type { ReductionOptions } from "../analysis/reductions.js";
import type { Scop } from "../ir/scop.js";
import { attempt, withBudget } from "../polyhedral/budget.js";
import { expandTemporaries } from "./expand-temporaries.js";
import { forwardDefinitions } from "./forward-definitions.js";
import { gatherSums } from "./gather-sums.js";
import { convertBranches } from "./if-conversion.js";
import { joinBlocks } from "./join-blocks.js";
import { joinStatements } from "./join-statements.js";
import { reroll } from "./reroll.js";
import { reuseDestinations } from "./reuse-destinations.js";
import { shiftWindows } from "./shift-windows.js";
import { splitBorders, type BorderOptions } from "./split-borders.js";
import { undoJamming } from "./undo-jamming.js";

/**
 * How much may change, each including those before it: the statements' bodies, which statements there are, the domain
 * that a statement's name stands for, and the loops' variables.
 */
const FREEDOMS = ["nothing", "bodies", "statements", "domains", "variables"] as const;

export type Freedom = (typeof FREEDOMS)[number];

export type NormalizationSettings = ReductionOptions & BorderOptions;

export interface Normalization {
  readonly run: (scop: Scop, settings: NormalizationSettings) => Scop;
  readonly changes: Freedom;
  /** The part of the work budget that it may spend. Where that is too little, it is left out. */
  readonly share: number;
}

export const NORMALIZATIONS: readonly Normalization[] = [
  { run: joinStatements, changes: "statements", share: 1 / 6 },
  { run: reroll, changes: "variables", share: 1 / 6 },
  { run: convertBranches, changes: "bodies", share: 1 / 2 },
  { run: shiftWindows, changes: "variables", share: 1 / 6 },
  { run: joinBlocks, changes: "variables", share: 1 / 6 },
  { run: expandTemporaries, changes: "bodies", share: 2 / 3 },
  { run: forwardDefinitions, changes: "statements", share: 1 / 2 },
  { run: undoJamming, changes: "variables", share: 1 / 3 },
  { run: reuseDestinations, changes: "statements", share: 1 / 2 },
  // Again, since the scalars that are gone may have stood between the loops.
  { run: joinBlocks, changes: "variables", share: 1 / 6 },
  { run: gatherSums, changes: "variables", share: 1 / 6 },
  { run: splitBorders, changes: "domains", share: 1 / 3 },
];

/** All together spend at most `budget`. */
export function normalize(source: Scop, freedom: Freedom, settings: NormalizationSettings, budget: number): Scop {
  const allowed = NORMALIZATIONS.filter(({ changes }) => FREEDOMS.indexOf(changes) <= FREEDOMS.indexOf(freedom));
  const step = (scop: Scop, { run, share }: Normalization): Scop =>
    attempt(budget * share, () => run(scop, settings)) ?? scop;
  return withBudget(budget, () => allowed.reduce(step, source));
}
