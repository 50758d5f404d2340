/** Tiles a perfect nest for the caches, picks its innermost loop, and shares its tiles among threads. */
import { bandOf, type Member } from "../ir/schedule-tree.js";
import { innermostLoops, type Part } from "./innermost.js";
import { listed, nameOf, straightened, tileOf } from "./members.js";
import { prescribedStrips } from "./prescribed-strips.js";
import type { TileStep } from "../plan/recipe.js";
import { outerMembers, siteInside, threaded, type Nest, type Plan, type Site } from "./site.js";
import { otherSideOf, wavefrontOf } from "./wavefront.js";
import { prescribesStrips } from "../plan/wishes.js";

/** Both sides of a diamond are this many times the size for its loop over space. */
const DIAMOND_SIDE = 2;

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
