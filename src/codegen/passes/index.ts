/** The passes on the loop AST, in their order. Each takes a correct program and gives one. */
import type { HeapBuffer, Lowered, Node } from "../../ir/loop-ast.js";
import type { Scop } from "../../ir/scop.js";
import { carryValues } from "./carry.js";
import { pairProducts } from "./dsp/index.js";
import { fenceProducts } from "./fence-products.js";
import { linearize } from "./linearize.js";
import { runInLockstep } from "./lockstep.js";
import { placeLoopHints } from "./loop-hints.js";
import { mergeTeams } from "./merge-teams.js";
import { mergeConditions } from "./motion/conditions.js";
import { hoistUniformWork } from "./motion/hoist.js";
import { sliceChains } from "./motion/slicing.js";
import type { Counts, Pass, PassContext, PassSettings } from "./pass.js";
import { keepInRegisters } from "./registers.js";
import { scaleTiles } from "./scale-tiles.js";
import { searchInVectors } from "./search.js";
import { lowerSelections } from "./selections.js";
import { shareGuards } from "./share-guards.js";
import { shareRepeats } from "./share-repeats.js";
import { splitReductions } from "./split-reductions.js";
import { spreadBins } from "./spread-bins.js";
import { transposeLoads } from "./transpose-loads.js";
import { unroll } from "./unroll.js";
import { unswitch } from "./unswitch.js";
import { vectorize } from "./vectorize/index.js";
import { vectorizeStrips } from "./vectorize/strips.js";

export const PASSES: readonly Pass[] = [
  { run: vectorize },
  { run: unroll },
  { run: searchInVectors },
  { run: runInLockstep },
  { run: unswitch, needs: "ownVectors" },
  { run: vectorizeStrips, needs: "ownVectors" },
  { run: placeLoopHints },
  { run: carryValues, needs: "isGuarded" },
  { run: keepInRegisters, needs: "isGuarded" },
  { run: transposeLoads, needs: "isGuarded" },
  { run: splitReductions, needs: "reassociation" },
  // From here on, a subscript need not be affine where the source's was.
  { run: linearize },
  { run: spreadBins, needs: "ownVectors" },
  { run: scaleTiles },
  { run: mergeTeams, needs: "mergeTeams" },
  { run: pairProducts, needs: "pairing" },
  { run: shareGuards, needs: "isOnDevice" },
  { run: hoistUniformWork, needs: "hoist" },
  { run: mergeConditions, needs: "mergeConditions" },
  { run: sliceChains, needs: "slicing" },
  { run: shareRepeats, needs: "isGuarded" },
  { run: lowerSelections, needs: "isGuarded" },
  { run: fenceProducts, needs: "isGuarded" },
];

export interface Generated {
  readonly body: readonly Node[];
  readonly buffers: readonly HeapBuffer[];
  readonly notes: readonly string[];
  readonly counts: Counts;
}

export function runPasses(
  scop: Scop,
  { body, buffers, shapes }: Lowered,
  settings: PassSettings,
  passes: readonly Pass[] = PASSES,
): Generated {
  let names = 0;
  const context: PassContext = {
    ...settings,
    scop,
    shapes,
    heap: new Set(buffers.map(({ name }) => name)),
    fresh: (hint) => `${hint}#pass${names++}`,
    notes: new Set(),
    counts: { pairs: 0, hoisted: 0, mergedConditions: 0, slicedChains: 0 },
  };
  const final = passes.reduce(
    (nodes, { run, needs }) => (!needs || settings[needs] ? run(nodes, context) : nodes),
    body,
  );
  return { body: final, buffers, notes: [...context.notes], counts: context.counts };
}
