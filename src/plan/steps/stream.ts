/** The loop in which the stages of a pipeline advance together, whole or in overlapped strips, and the loops around it. */
import { Type } from "@sinclair/typebox";
import { membersOf, type Member } from "../../ir/schedule-tree.js";
import { keepLoop } from "../../transform/keep-loop.js";
import type { Nest } from "../../transform/site.js";
import { stream, warmUpOf } from "../../transform/stream.js";
import { extentOf, isGuessed, isLarge, mayStartThreads, type PlanSite } from "../site.js";
import { defineStep, SIZE } from "../step.js";

const ROWS = { least: 16, most: 256 };
/** The stages of one dimension pass their strips through the first cache. */
const STRIP_SHARE = 1 / 8;
/** Rings need no filling, and cost less than the memory that they replace. */
const LEAST = { plain: 60_000, buffered: 60_000 };

function isFused({ counter }: Member, { setting }: PlanSite): boolean {
  return setting.fusedLoops?.has(counter) ?? false;
}

function hasRows({ members }: Nest, { setting }: PlanSite): boolean {
  return setting.fusedLoops!.get(members[0]!.counter)!;
}

/** Short strips repeat more, and long ones leave threads idle at the end. The two losses are equal at the root. */
function sizeFor(nest: Nest, site: PlanSite, warmUp: number): number {
  const { cores, caches } = site.setting.model.target;
  const powerNear = (size: number): number => 2 ** Math.round(Math.log2(size));
  if (!hasRows(nest, site)) return powerNear(Math.max((caches[0] * STRIP_SHARE) / 4, 16 * warmUp));
  const best = Math.sqrt((warmUp * extentOf(nest.members[0]!, nest, site)) / cores);
  return powerNear(Math.min(ROWS.most, Math.max(ROWS.least, best)));
}

export const streamStep = defineStep(
  "stream",
  { strip: SIZE, threads: Type.Boolean() },
  {
    candidates(nest, site) {
      if (!site.setting.fusedLoops || ![...nest.members, ...membersOf(nest.body)].some((one) => isFused(one, site)))
        return [];
      const choices = mayStartThreads(site) ? [false, true] : [false];
      // A loop around the stages may well be over three colours, or one.
      if (!isFused(nest.members[0]!, site))
        return (isGuessed(nest.members[0]!, nest, site) ? [false] : choices).map((threads) => ({ strip: 0, threads }));
      const steps = choices.length > 1 || !hasRows(nest, site) ? warmUpOf(nest, site) : undefined;
      if (!steps) return [{ strip: 0, threads: false }];
      const strip = sizeFor(nest, site, Math.max(0, ...steps.values()));
      const isSure = choices.length > 1 && isLarge(nest, site) && extentOf(nest.members[0]!, nest, site) >= 4 * strip;
      return (isSure ? [true] : choices).map((threads) => ({
        strip: threads || !hasRows(nest, site) ? strip : 0,
        threads,
      }));
    },
    isAllowed: ({ threads }, options) => options.reorders && (options.threads || !threads),
    apply({ strip, threads }, nest, site, { inner }) {
      if (!isFused(nest.members[0]!, site)) return keepLoop(threads, nest, site, inner);
      const streamed = stream({ strip, threads, hasRows: hasRows(nest, site) }, nest, site, inner);
      return streamed && { ...streamed, leastInstances: LEAST };
    },
    isUnbeatable: () => true,
    shrunk: (choice) => ({ ...choice, strip: Math.min(choice.strip, 4) }),
  },
);
