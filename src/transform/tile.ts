/** Tiles a perfect nest for the caches, picks its innermost loop, and shares its tiles among threads. */
import { expressionsOf } from "../ir/action.js";
import { nodesOf } from "../ir/expression.js";
import { bandOf, type Member } from "../ir/schedule-tree.js";
import { mentions } from "../polyhedral/affine.js";
import { leadingIterator } from "../target/position.js";
import { widestBytes } from "./accumulation.js";
import { innermostLoops, type Part } from "./innermost.js";
import { listed, nameOf, straightened, tileOf } from "./members.js";
import { prescribedStrips } from "./prescribed-strips.js";
import type { Step } from "./recipe.js";
import {
  extentOf,
  hasBand,
  isLarge,
  mayStartThreads,
  outerMembers,
  shareOf,
  siteInside,
  threaded,
  type Nest,
  type Plan,
  type Site,
} from "./site.js";
import { otherSideOf, wavefrontOf } from "./wavefront.js";
import { prescribesStrips } from "./wishes.js";

type TileStep = Extract<Step, { kind: "tile" }>;

const MAX_DEPTH = 5;
/** Both sides of a diamond are this many times the size for its loop over space. */
const DIAMOND_SIDE = 2;

/** Whether the member moves along the rows of some array. */
function walksRows(member: Member, nest: Nest, site: Site): boolean {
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
function innermostCandidates(nest: Nest, site: Site): number[] {
  return nest.members.flatMap((member, at) =>
    at === nest.members.length - 1 || walksRows(member, nest, site) ? [at] : [],
  );
}

/** Tile sizes worth comparing. The innermost loop stays long, unless short ones make a transposition cheap. */
function tilings(nest: Nest, site: Site, innermost: number): (readonly number[])[] {
  const { members } = nest;
  const { tileSizes, model, order } = site.setting;
  const isFree = members.map((member) => order.allows(site.open, member));
  if (tileSizes.length > 0 && members.length > 1)
    return [members.map((_, at) => (isFree[at] ? (tileSizes[at] ?? tileSizes.at(-1)!) : 0))];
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

/** The tilings without jamming. */
export function tileSteps(nest: Nest, site: Site): Step[] {
  const { members } = nest;
  const { order, wishes } = site.setting;
  if (members.length < (prescribesStrips(wishes) ? 1 : 2) || members.length > MAX_DEPTH) return [];
  const steps: TileStep[] = [];
  for (const innermost of hasBand(nest.body) ? [members.length - 1] : innermostCandidates(nest, site)) {
    for (const sizes of tilings(nest, site, innermost)) {
      const tiled = members.filter((_, at) => sizes[at]! > 1);
      const leading = tiled.length > 0 ? tiled : [members[innermost === 0 ? 1 : 0] ?? members[0]!];
      const threadings: TileStep["threads"][] = ["none"];
      if (mayStartThreads(site) && leading.some((member) => order.isParallel(site.open, member)))
        threadings.push("outer");
      else if (mayStartThreads(site) && tiled.length > 1) threadings.push("wavefront", "diamond");
      if (threadings.includes("outer") && isLarge(nest, site)) threadings.shift();
      for (const threads of threadings) steps.push({ kind: "tile", sizes, threads, innermost });
    }
  }
  return steps;
}

/** The same tiling with several iterations of an outer loop at once. */
export function jamSteps(step: Step, nest: Nest, site: Site): Step[] {
  if (step.kind !== "tile" || hasBand(nest.body) || shareOf(nest, site) < 0.01) return [];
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

/** The loops over tiles, with a sentence on their threads. */
function tileLoops(
  { sizes, threads }: TileStep,
  nest: Nest,
  site: Site,
): { loops: Member[]; notes: string[] } | undefined {
  const { order } = site.setting;
  const tiled = nest.members.flatMap((member, at) =>
    sizes[at]! > 1 ? [{ member, tile: tileOf(member, sizes[at]!, "tile", outerMembers(site)) }] : [],
  );
  if (tiled.some(({ member }) => !order.allows(site.open, member))) return undefined;
  const loops = tiled.map(({ tile }) => tile);
  const [first, second] = tiled;
  if (threads === "none" || (threads === "outer" && !first)) return { loops, notes: [] };
  if (threads === "outer") {
    const shared = tiled.find(({ member }) => order.isParallel(site.open, member));
    const notes = shared ? [`the tiles of loop ${nameOf(shared.member)} run on threads`] : [];
    return (
      shared && { loops: [threaded(shared.tile, nest, site), ...loops.filter((loop) => loop !== shared.tile)], notes }
    );
  }
  if (!first || !second) return undefined;
  if (threads === "wavefront") {
    return {
      loops: [...wavefrontOf(first.tile, second.tile, nest, site), ...loops.slice(2)],
      notes: ["tiles run on threads in wavefronts"],
    };
  }
  const side = otherSideOf(first.member, second.member, nest, site);
  if (!side) return undefined;
  const [back, forth] = [side, second.member].map((member) =>
    tileOf(member, second.tile.tile! * DIAMOND_SIDE, "tile", outerMembers(site)),
  );
  return {
    loops: [...wavefrontOf(back!, forth!, nest, site), ...loops.slice(2)],
    notes: ["tiles are diamonds, and run on threads"],
  };
}

/** The loops over the smaller tiles inside each tile, where the user asks for them. */
function subtileLoops({ sizes }: TileStep, nest: Nest, site: Site): { loops: Member[]; notes: string[] } {
  const { subtiles } = site.setting.wishes;
  const loops = nest.members.flatMap((member, at) => {
    const size = subtiles ? (subtiles.listed[at] ?? subtiles.others) : 1;
    return size > 1 && size < sizes[at]! ? [tileOf(member, size, "subtile", outerMembers(site))] : [];
  });
  return {
    loops,
    notes: loops.length > 0 ? [`each tile is tiled by ${loops.map(({ tile }) => tile).join(" x ")}`] : [],
  };
}

/** The loops over the points of a tile, in this order. With `sharesFirst`, the first runs on threads. */
function pointLoops(
  { jam }: TileStep,
  sequence: readonly Member[],
  sharesFirst: boolean,
  nest: Nest,
  site: Site,
  isDraft: boolean,
): Part | undefined {
  const { order } = site.setting;
  const point = jam && nest.members[jam.member];
  const loops: Member[] = [];
  const notes: string[] = [];
  let current = site;
  for (const member of sequence.slice(0, -1)) {
    if (!order.allows(current.open, member)) return undefined;
    let loop =
      member === point
        ? tileOf(member, jam!.count, "strip", outerMembers(current))
        : straightened(member, outerMembers(current), nest.statements);
    if (sharesFirst && loops.length === 0) {
      if (!order.isParallel(current.open, member)) return undefined;
      loop = threaded(loop, nest, current);
      notes.push(`loop ${nameOf(member)} runs on threads`);
    }
    loops.push(loop);
    current = siteInside(current, loop);
  }
  const rows = point && { point, strip: loops.at(-1)!, lanes: jam.lanes };
  const part = innermostLoops(sequence.at(-1)!, rows, nest, current, isDraft);
  return part && { tree: bandOf(loops, part.tree), notes: [...notes, ...part.notes] };
}

export function tile(step: TileStep, nest: Nest, site: Site, isDraft: boolean): Plan | undefined {
  const { members } = nest;
  const tiles = tileLoops(step, nest, site);
  const inner = members[step.innermost];
  if (!tiles || !inner) return undefined;
  const subtiles = subtileLoops(step, nest, site);
  const loops = [...tiles.loops, ...subtiles.loops];
  const inTile = siteInside(site, ...loops);
  const point = step.jam && members[step.jam.member];
  const sequence = [
    ...members.filter((member) => member !== inner && member !== point),
    ...(point ? [point] : []),
    inner,
  ];
  const sharesFirst = step.threads === "outer" && loops.length === 0;
  const part =
    (prescribesStrips(site.setting.wishes) ? prescribedStrips(inner, sharesFirst, nest, inTile, isDraft) : undefined) ??
    pointLoops(step, sequence, sharesFirst, nest, inTile, isDraft);
  if (!part) return undefined;

  const tiled = members.filter((_, at) => step.sizes[at]! > 1);
  const sizes = step.sizes.filter((size) => size > 1);
  const shape = sizes
    .map((size, at) => (step.threads === "diamond" && at < 2 ? DIAMOND_SIDE * sizes[1]! : size))
    .join(" x ");
  const notes = [
    ...(sequence.some((member, at) => member !== members[at])
      ? [`the loop order is ${sequence.map(nameOf).join(", ")}`]
      : []),
    ...(tiled.length > 0 ? [`${listed(tiled.map(nameOf))} ${tiled.length > 1 ? "are" : "is"} tiled by ${shape}`] : []),
    ...subtiles.notes,
    ...tiles.notes,
    ...part.notes,
  ];
  return { tree: bandOf(loops, part.tree), steps: [], notes };
}
