/** The first loop becomes a vector loop, with the short loops inside it unrolled. Tuning files call this `flatten`. */
import { bandOf, statementsOf, type ScheduleTree } from "../../ir/schedule-tree.js";
import { coefficientOf, isConstant } from "../../polyhedral/affine.js";
import type { Nest, Rewrite } from "../../transform/site.js";
import { unrollInner, type Trips } from "../../transform/unroll-inner.js";
import type { PlanSite } from "../site.js";
import { defineStep } from "../step.js";

/** The most statement instances that are worth writing out. */
export const MAX_COPIES = 100;

/** Undefined where the inner loops have no fixed length, or would make more copies. */
export function unrolledUpTo(
  maxCopies: number,
  nest: Nest,
  site: PlanSite,
  isDraft: boolean,
  isOrdered: boolean = false,
): Rewrite | undefined {
  const tripsOf: Trips = ({ schedule }, id) => {
    const value = schedule.get(id)!;
    const at = site.position.get(id)!.iterators.findIndex((name) => Math.abs(coefficientOf(value, name)) === 1);
    const span = site.setting.model.extents.get(id)![at]?.span;
    return value.terms.length === 1 && span && isConstant(span) && span.constant > 0 ? span.constant : Infinity;
  };
  const copiesIn = (tree: ScheduleTree): number => {
    if (tree.kind === "sequence") return tree.children.reduce((sum, child) => sum + copiesIn(child), 0);
    if (tree.kind !== "band") return 1;
    const [id] = statementsOf(tree);
    return tree.members.reduce((product, member) => product * tripsOf(member, id!), copiesIn(tree.child));
  };
  const isShort = copiesIn(bandOf(nest.members.slice(1), nest.body)) <= maxCopies;
  return isShort ? unrollInner(tripsOf, nest, site, isDraft, isOrdered) : undefined;
}

export const unrollInnerStep = defineStep(
  "flatten",
  {},
  {
    isLeaf: true,
    candidates: () => [{}],
    isAllowed: (_, { jams, vectors, codeSize }) => jams && vectors && codeSize !== "least",
    apply: (_, nest, site, { isDraft }) => unrolledUpTo(MAX_COPIES, nest, site, isDraft),
  },
);
