/** Splits off the iterations of the lanes' loop in which a window is cut. */
import { splitBorders, wholeWindowsOf } from "../../transform/window.js";
import { defineStep } from "../step.js";

export const bordersStep = defineStep(
  "borders",
  {},
  {
    candidates: (nest, site) => (wholeWindowsOf(nest, site) ? [{}] : []),
    isAllowed: (_, { reorders, codeSize }) => reorders && codeSize === "any",
    apply: (_, nest, site, { inner }) => splitBorders(nest, site, inner),
  },
);
