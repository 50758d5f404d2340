/** Tiles, interchanges and jams a perfect nest. */
import { Type, type Static, type TObject } from "@sinclair/typebox";
import { expressionsOf } from "../../ir/action.js";
import { nodesOf } from "../../ir/expression.js";
import type { Member } from "../../ir/schedule-tree.js";
import { between, closed, oneOf } from "../../ir/schema.js";
import { leadingIterator } from "../../machine/position.js";
import { mentions } from "../../polyhedral/affine.js";
import { accumulationOf, widestBytes } from "../../transform/accumulation.js";
import { reductionsOf } from "../../transform/parallelize.js";
import { hasBand, type Nest } from "../../transform/site.js";
import { tile } from "../../transform/tile.js";
import { givenTileSize, prescribesSizes } from "../options.js";
import { extentOf, isLarge, mayStartThreads, shareOf, type PlanSite } from "../site.js";
import { defineStep, MAX_LOOPS, MEMBER, SIZE } from "../step.js";

const FIELDS = {
  sizes: Type.Array(SIZE, { maxItems: MAX_LOOPS }),
  threads: oneOf(["none", "outer", "wavefront", "diamond"]),
  innermost: MEMBER,
  jam: Type.Optional(closed({ member: MEMBER, count: between(2, 64), lanes: Type.Optional(between(2, 64)) })),
};

type Choice = Static<TObject<typeof FIELDS>>;

const MAX_DEPTH = 5;
/** Jamming is tried on this many of the best tilings for each innermost loop. */
const JAMMED_TILINGS = 2;
const ACROSS_ROWS = { plain: 512, buffered: 512 };

/** Whether the member moves along the rows of some array. */
function walksRows(member: Member, nest: Nest, site: PlanSite): boolean {
  return nest.heavy.some((id) => {
    const box = site.position.get(id)!;
    const iterator = box.iterators[leadingIterator(box, member.schedule.get(id)!)];
    return expressionsOf(site.setting.model.statements.get(id)!.body)
      .flatMap((root) => nodesOf(root))
      .some((node) => {
        const last = node.kind === "element" ? node.subscripts.at(-1) : undefined;
        return iterator !== undefined && last?.kind === "index" && mentions(last.value, iterator);
      });
  });
}

/** The source's innermost loop, and those that walk along rows. */
function innermostCandidates(nest: Nest, site: PlanSite): number[] {
  return nest.members.flatMap((member, at) =>
    at === nest.members.length - 1 || walksRows(member, nest, site) ? [at] : [],
  );
}

/** The user's sizes, for those loops of the nest that may be tiled. */
export function givenSizes({ members }: Nest, { setting: { options, order }, open }: PlanSite): number[] | undefined {
  if (options.tileSizes.length === 0 || members.length < 2) return undefined;
  return members.map((member, at) => (order.allows(open, member) ? givenTileSize(options, at)! : 0));
}

/** Tile sizes worth comparing. The innermost loop stays long, unless short ones make a transposition cheap. */
function tilings(nest: Nest, site: PlanSite, innermost: number): number[][] {
  const { members } = nest;
  const { model, order } = site.setting;
  const isFree = members.map((member) => order.allows(site.open, member));
  const extents = members.map((member) => extentOf(member, nest, site));
  const sized = (first: number, middle: number, inner: number): number[] =>
    members
      .map((_, at) => (at === innermost ? inner : at === 0 ? first : middle))
      .map((size, at) => (isFree[at] && size * 1.5 < extents[at]! ? size : 0));
  const share = Math.max(64, 2 ** Math.floor(Math.log2(extents[innermost]! / (2 * model.target.cores))));
  const shapes = [sized(0, 0, 0), sized(0, 0, Math.min(share, 2048)), sized(32, 32, 32), sized(64, 64, 512)];
  if (!order.isParallel(site.open, members[0]!)) {
    shapes.push(
      sized(64, 64, 2048),
      sized(32, 32, 512),
      sized(16, 32, 256),
      sized(32, 32, 128),
      sized(16, 16, 1024),
      sized(8, 16, 512),
      sized(8, 8, 512),
      sized(4, 16, 0),
    );
  }
  return [...new Map(shapes.map((sizes) => [sizes.join(), sizes])).values()];
}

/** The ways to share a nest among threads in which these loops, or those over their tiles, come first. */
export function threadingsOf(leading: readonly Member[], nest: Nest, site: PlanSite): Choice["threads"][] {
  if (!mayStartThreads(site)) return ["none"];
  if (leading.some((member) => site.setting.order.isParallel(site.open, member)))
    return isLarge(nest, site) ? ["outer"] : ["none", "outer"];
  // Where the user prescribes no loops, the loop step offers the parallel reductions.
  if (prescribesSizes(site.setting.options) && reductionsOf(leading[0]!, nest, site)) return ["none", "outer"];
  return leading.length > 1 ? ["none", "wavefront", "diamond"] : ["none"];
}

/** The tilings without jamming. */
function candidates(nest: Nest, site: PlanSite): Choice[] {
  const { members } = nest;
  if (members.length < (site.setting.options.strips ? 1 : 2) || members.length > MAX_DEPTH) return [];
  const given = givenSizes(nest, site);
  return (hasBand(nest.body) ? [members.length - 1] : innermostCandidates(nest, site)).flatMap((innermost) =>
    (given ? [given] : tilings(nest, site, innermost)).flatMap((sizes) => {
      const tiled = members.filter((_, at) => sizes[at]! > 1);
      const leading = tiled.length > 0 ? tiled : [members[innermost === 0 ? 1 : 0] ?? members[0]!];
      return threadingsOf(leading, nest, site).map((threads) => ({ sizes, threads, innermost }));
    }),
  );
}

/** The same tiling with several iterations of an outer loop at once. */
function jamsOf(step: Choice, nest: Nest, site: PlanSite): Choice[] {
  if (hasBand(nest.body) || shareOf(nest, site) < 0.01) return [];
  const rows = [...nest.members.keys()].filter((at) => at !== step.innermost).slice(-2);
  // A walk down the columns waits for a new page in each iteration, however many columns it takes along.
  const isByColumns = !walksRows(nest.members[step.innermost]!, nest, site);
  if (isByColumns && nest.members.some((member) => walksRows(member, nest, site))) return [];
  const { model, order } = site.setting;
  const statements = nest.heavy.map((id) => model.statements.get(id)!);
  const isVector = order.isParallel(site.open, nest.members[step.innermost]!);
  // Copies of a branch on the data defeat its prediction, and copies of a `while` don't overlap.
  const kinds = statements.flatMap(({ body }) => body.map(({ kind }) => kind));
  if (kinds.includes("while") || (kinds.includes("if") && !isVector)) return [];
  const bytes = widestBytes(statements);
  const lanes = bytes && bytes >= 4 && !isVector ? model.target.vectorBytes / bytes : 0;
  const shapes = [
    { count: 4 },
    { count: 8 },
    ...[8, 16].filter((count) => lanes > 1 && count >= lanes && count <= 4 * lanes).map((count) => ({ count, lanes })),
  ];
  return rows.flatMap((member) =>
    shapes
      .filter(({ count }) => count <= (step.sizes[member] || extentOf(nest.members[member]!, nest, site)))
      .map((shape) => ({ ...step, jam: { member, ...shape } })),
  );
}

/** Whether the region's main work is sums along rows, each in a lane. That pays from the first strips on. */
function sumsAcrossRows({ jam, innermost }: Choice, nest: Nest, site: PlanSite): boolean {
  const roles = jam?.lanes && nest.members.length === 2 ? accumulationOf(nest, site) : undefined;
  return roles?.reductions[0] === innermost && shareOf(nest, site) >= 1;
}

export const tileStep = defineStep("tile", FIELDS, {
  isLeaf: true,
  candidates,
  refinements: (ranked, nest, site, isThorough) =>
    ranked
      .filter(
        (step) =>
          isThorough || ranked.filter(({ innermost }) => innermost === step.innermost).indexOf(step) < JAMMED_TILINGS,
      )
      .flatMap((step) => jamsOf(step, nest, site)),
  isAllowed: ({ sizes, threads, jam }, { reorders, tiles, diamonds, jams, vectors, codeSize }) =>
    reorders &&
    ((tiles && codeSize === "any") || sizes.every((size) => size <= 1)) &&
    (diamonds || threads !== "diamond") &&
    (!jam || (jams && codeSize !== "least" && (vectors || !jam.lanes))),
  problemOf({ jam, innermost }) {
    if (!jam) return undefined;
    const { member, count, lanes = 1 } = jam;
    if (member === innermost) return "the jammed loop cannot be the innermost one";
    return Number.isInteger(Math.log2(lanes)) && count % lanes === 0
      ? undefined
      : "lanes must be a power of two that divides count";
  },
  shrunk: (step) => ({
    ...step,
    sizes: step.sizes.map((size, at) => Math.min(size, at === step.jam?.member ? 2 * step.jam.count : 3 + (at % 3))),
  }),
  apply(step, nest, site, { isDraft }) {
    const { subtiles, strips } = site.setting.options;
    const tiled = tile({ ...step, subtiles, strips }, nest, site, isDraft);
    return tiled && !isDraft && sumsAcrossRows(step, nest, site) ? { ...tiled, leastInstances: ACROSS_ROWS } : tiled;
  },
});
