/** Moves the statements beside the one inner loop into it, to where its counter equals `member`. */
import { isReorderable } from "../../analysis/dependences.js";
import { aroundInnerLoop, embed } from "../../transform/embed.js";
import { defineStep, MEMBER } from "../step.js";

export const embedStep = defineStep(
  "embed",
  { member: MEMBER },
  {
    candidates(nest, { open, setting }) {
      const commutes = open.some(
        (dependence) =>
          dependence.source.statement !== dependence.target.statement && isReorderable(dependence, setting.scop),
      );
      return commutes && nest.members.length > 1 && aroundInnerLoop(nest)
        ? nest.members.map((_, member) => ({ member }))
        : [];
    },
    isAllowed: (_, { reorders }) => reorders,
    apply: ({ member }, nest, site, { inner }) => embed(member, nest, site, inner),
  },
);
