/** Moves the first loop, or strips of `size` of it, into each of the loops below. */
import { Type } from "@sinclair/typebox";
import { instancesIn } from "../../machine/position.js";
import { distributedParts, sink } from "../../transform/sink.js";
import { hasBand, outerMembers } from "../../transform/site.js";
import { extentOf, mayStartThreads, type PlanSite } from "../site.js";
import { defineStep, SIZE } from "../step.js";

/** One strip for jammed rows, and two that hold whole register tiles and long vector loops. */
const STRIPS = [8, 48, 144, 384];

/** Whether the parts pass so much data to each other that keeping it in cache could matter. */
function sharesData(parts: readonly (readonly string[])[], { position, setting }: PlanSite): boolean {
  const isCut = (users: readonly string[]): boolean =>
    parts.filter((part) => users.some((id) => part.includes(id))).length > 1;
  const [first, second] = parts
    .map((part) => Math.max(...part.map((id) => instancesIn(position.get(id)!))))
    .sort((a, b) => b - a);
  return second! * 100 >= first! || [...setting.model.temporaries.values()].some(isCut);
}

/** Whether the parts share a temporary with rows for each iteration. Kept whole, it would be fresh pages in each run. */
function cutsTable(parts: readonly (readonly string[])[], site: PlanSite): boolean {
  const { temporaries, scop } = site.setting.model;
  return scop.arrays.some(
    ({ name, extents }) =>
      extents.length > outerMembers(site).length + 1 &&
      parts.filter((part) => temporaries.get(name)?.some((id) => part.includes(id))).length > 1,
  );
}

export const sinkStep = defineStep(
  "sink",
  { size: SIZE, threads: Type.Boolean() },
  {
    candidates(nest, site) {
      const { order, options } = site.setting;
      const member = nest.members[0]!;
      const parts = nest.members.length > 1 || hasBand(nest.body) ? distributedParts(nest, site) : [];
      if (parts.length < 2) return [];
      const whole = { size: 0, threads: false };
      if (!sharesData(parts, site) || outerMembers(site).some(({ tile }) => tile !== undefined)) return [whole];
      const threads = mayStartThreads(site) && order.isParallel(site.open, member);
      const [given] = options.tileSizes;
      const sizes = given ? [given] : STRIPS.filter((size) => size * 2 <= extentOf(member, nest, site));
      const strips = sizes.map((size) => ({ size, threads }));
      const isFresh = threads || outerMembers(site).length === 0;
      return isFresh && strips.length > 1 && cutsTable(parts, site) ? strips : [whole, ...strips];
    },
    // Plain distribution then loses nothing.
    isUnbeatable: (_, nest, site) => !sharesData(distributedParts(nest, site), site),
    isAllowed: ({ size }, { distributes, tiles, codeSize }) =>
      distributes && (size === 0 || (tiles && codeSize === "any")),
    shrunk: (step) => ({ ...step, size: Math.min(step.size, 5) }),
    apply: ({ size, threads }, nest, site, { inner }) => sink(size, threads, nest, site, inner),
  },
);
