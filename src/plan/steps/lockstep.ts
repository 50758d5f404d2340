/** Leaves independent iterations with a loop that ends by data to the pass that runs them as lanes. */
import { Type } from "@sinclair/typebox";
import { dependsOn, nodesOf } from "../../ir/expression.js";
import { maySpeculate } from "../../ir/floating-point.js";
import { hasWhile, predicated, repeatedIn, widestIn } from "../../ir/predication.js";
import { isUnitStrideIn } from "../../ir/searches.js";
import { lockstepCycles } from "../../machine/own-vectors.js";
import { keepLoop } from "../../transform/keep-loop.js";
import { iterationOf, leftToPass } from "../iteration.js";
import { extentOf, shareOf } from "../site.js";
import { defineStep } from "../step.js";
import { loopStep } from "./loop.js";

const LEAST_INSTANCES = { plain: 128 };

export const lockstepStep = defineStep(
  "lockstep",
  { threads: Type.Boolean() },
  {
    candidates: (nest, site) =>
      nest.members.length === 1 && nest.statements.some((id) => hasWhile(site.setting.statements.get(id)!.body))
        ? loopStep.candidates(nest, site)
        : [],
    isAllowed: (_, { vectors, codeSize }) => vectors && codeSize === "any",
    apply({ threads }, nest, site, { inner }) {
      const { model, order, statements } = site.setting;
      const { scop, target } = model;
      const iteration = iterationOf(nest, site);
      if (!iteration || !order.isParallel(site.open, nest.members[0]!)) return undefined;
      const { counter, body } = iteration;
      let names = 0;
      const flagged = hasWhile(body) && predicated(body, (hint) => `${hint}#${names++}`);
      if (!flagged || !nest.statements.every((id) => maySpeculate(statements.get(id)!.body, scop))) return undefined;
      const gathers = repeatedIn(flagged)
        .flatMap((root) => nodesOf(root))
        .some(
          (node) =>
            node.kind === "element" &&
            dependsOn(node, counter) &&
            (node.type.bits < 32 || !isUnitStrideIn(scop, counter, node)),
        );
      const lanes = (8 * target.vectorBytes) / widestIn(body);
      if (gathers || lanes < 4 || extentOf(nest.members[0]!, nest, site) < 2 * lanes) return undefined;
      const kept = keepLoop(threads, nest, site, inner);
      return (
        kept && {
          tree: leftToPass(kept.tree, 2 * lanes, site),
          notes: kept.notes,
          prices: new Map(nest.statements.map((id) => [id, lockstepCycles(statements.get(id)!.body, lanes, target)])),
          leastInstances: shareOf(nest, site) >= 1 ? LEAST_INSTANCES : undefined,
        }
      );
    },
  },
);
