/** Leaves an innermost loop that looks for an extreme or a last match to the pass that does so in vectors. */
import { lanesFor, leastTripsFor, probesOf, searchesIn } from "../../ir/searches.js";
import { searchCycles } from "../../machine/own-vectors.js";
import { reductionLanesOf } from "../../machine/reductions.js";
import { keepLoop } from "../../transform/keep-loop.js";
import { iterationOf, leftToPass } from "../iteration.js";
import { extentOf, shareOf } from "../site.js";
import { defineStep } from "../step.js";

const LEAST_INSTANCES = { plain: 128 };
/** The walk to a winner ends in two branches that no processor foresees. A source with choices is faster up to here. */
const LEAST_TRIPS_FOR_POSITION = 128;
const IN_ORDER_CYCLES = 2;

export const searchStep = defineStep(
  "search",
  {},
  {
    candidates: (nest) => (nest.members.length === 1 ? [{}] : []),
    isAllowed: (_, { vectors, codeSize }) => vectors && codeSize === "any",
    apply(_, nest, site, { inner }) {
      const { scop, target } = site.setting.model;
      const iteration = iterationOf(nest, site);
      const searches = iteration && searchesIn(iteration.body, iteration.counter, scop);
      // Where a bare minimum or maximum may be reordered, it needs no second look for the winner.
      if (!searches || reductionLanesOf({ nodes: iteration.body, counter: iteration.counter }, site.setting.model))
        return undefined;
      const lanes = lanesFor(searches, iteration.counter, target.vectorBytes);
      const trips = extentOf(nest.members[0]!, nest, site);
      if (lanes < 4) return undefined;
      // Among other loops, a short one is still worth the pass's choices in place of branches.
      if (trips < leastTripsFor(lanes)) {
        if (shareOf(nest, site) >= 1) return undefined;
        const prices = new Map(nest.statements.map((id) => [id, IN_ORDER_CYCLES / nest.statements.length]));
        return { tree: leftToPass(keepLoop(false, nest, site, inner)!.tree, 1, site), notes: [], prices };
      }
      const price = searchCycles(searches.map(probesOf), lanes, trips, target) / nest.statements.length;
      const isAll = shareOf(nest, site) >= 1;
      const keepsPosition = searches.some(({ ranking, stores }) => ranking && stores.length > 1);
      const least = Math.max(leastTripsFor(lanes), isAll && keepsPosition ? LEAST_TRIPS_FOR_POSITION : 0);
      return {
        tree: leftToPass(keepLoop(false, nest, site, inner)!.tree, least, site),
        notes: [],
        prices: new Map(nest.statements.map((id) => [id, price])),
        leastInstances: isAll ? LEAST_INSTANCES : undefined,
      };
    },
  },
);
