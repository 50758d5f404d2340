/** Leaves a loop with dependences to the pass that computes its terms in vectors. Short loops inside it are unrolled. */
import { bandOf } from "../../ir/schedule-tree.js";
import { orderedLanesOf } from "../../machine/ordered-lanes.js";
import { lockstepCycles, orderedCycles } from "../../machine/own-vectors.js";
import { hasBand } from "../../transform/site.js";
import { leftToPass, unrolledIterationOf } from "../iteration.js";
import { extentOf, shareOf } from "../site.js";
import { defineStep } from "../step.js";
import { MAX_COPIES, unrolledUpTo } from "./unroll-inner.js";

const LEAST_INSTANCES = { plain: 128 };

export const orderedLanesStep = defineStep(
  "ordered-lanes",
  {},
  {
    isLeaf: true,
    candidates: (nest, { setting, open }) =>
      nest.members.length === 1 && setting.model.ownVectors && !setting.order.isParallel(open, nest.members[0]!)
        ? [{}]
        : [],
    isAllowed: (_, { vectors, jams, codeSize }) => vectors && jams && codeSize === "any",
    apply(_, nest, site, { isDraft }) {
      const { model, statements } = site.setting;
      const { scop, target } = model;
      const iteration = model.ownVectors ? unrolledIterationOf(nest, site) : undefined;
      const found = iteration && orderedLanesOf({ nodes: iteration.body, counter: iteration.counter }, scop, target);
      if (!found || extentOf(nest.members[0]!, nest, site) < 2 * found.lanes) return undefined;
      const kept = hasBand(nest.body)
        ? unrolledUpTo(MAX_COPIES, nest, site, isDraft, true)
        : { tree: bandOf(nest.members, nest.body), notes: [] };
      if (!kept) return undefined;
      const outer = nest.statements.filter((id) => statements.get(id)!.iterators.at(-1)!.name === iteration.counter);
      const priceOf = (id: string): number =>
        outer.includes(id)
          ? orderedCycles(found, target) / outer.length
          : lockstepCycles(statements.get(id)!.body, found.lanes, target);
      return {
        tree: leftToPass(kept.tree, found.lanes, site),
        notes: kept.notes,
        prices: new Map(nest.statements.map((id) => [id, priceOf(id)])),
        leastInstances: shareOf(nest, site) >= 1 ? LEAST_INSTANCES : undefined,
      };
    },
  },
);
