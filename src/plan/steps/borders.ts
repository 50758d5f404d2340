/** Splits off the iterations of the lanes' loop in which a window is cut. */
import { bulkOf, splitBorders } from "../../transform/window.js";
import { defineStep } from "../step.js";

export const bordersStep = defineStep(
  "borders",
  {},
  {
    candidates: (nest, site) => (bulkOf(nest, site) ? [{}] : []),
    isAllowed: (_, { reorders, codeSize }) => reorders && codeSize === "any",
    apply: (_, nest, site, { inner }) => splitBorders(nest, site, inner),
  },
);
