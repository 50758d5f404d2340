/** The nest's first loop stays, and the rest is a nest of its own. Without threads this always applies. */
import { Type } from "@sinclair/typebox";
import { keepLoop } from "../../transform/keep-loop.js";
import { reductionsOf } from "../../transform/parallelize.js";
import { extentOf, isLarge, mayStartThreads } from "../site.js";
import { defineStep } from "../step.js";

export const loopStep = defineStep(
  "loop",
  { threads: Type.Boolean() },
  {
    candidates(nest, site) {
      const first = nest.members[0]!;
      if (!mayStartThreads(site) || !reductionsOf(first, nest, site)) return [{ threads: false }];
      const isSure = isLarge(nest, site) && extentOf(first, nest, site) >= 8 * site.setting.model.target.cores;
      return (isSure ? [true] : [false, true]).map((threads) => ({ threads }));
    },
    isAllowed: () => true,
    apply: ({ threads }, nest, site, { inner }) => keepLoop(threads, nest, site, inner),
  },
);
