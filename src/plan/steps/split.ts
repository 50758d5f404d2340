/** Splits the first loop at the one iteration that is in the way. */
import { split } from "../../transform/split.js";
import { defineStep } from "../step.js";

export const splitStep = defineStep(
  "split",
  {},
  {
    candidates: (nest, site) => (site.setting.order.isParallel(site.open, nest.members[0]!) ? [] : [{}]),
    isAllowed: (_, { reorders }) => reorders,
    apply: (_, nest, site, { inner }) => split(nest, site, inner),
  },
);
