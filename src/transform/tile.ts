/**
 * Tiles a perfect nest for the caches (Irigoin and Triolet), picks its innermost loop, and shares its tiles among threads.
 *
 *     for i, j  S(i, j)     →     parallel for i_tile;  for j_tile;  for i, j in the tile  S(i, j)
 */
import { bandOf, type Member } from "../ir/schedule-tree.js";
import { innermostLoops } from "./innermost.js";
import { straightened, tiledNote, tileOf } from "./members.js";
import { parallelize } from "./parallelize.js";
import { prescribedStrips, type Sizes, type Strips } from "./prescribed-strips.js";
import { orderNotes, outerMembers, siteInside, type Inner, type Nest, type Rewrite, type Site } from "./site.js";
import { otherSideOf, wavefrontOf } from "./wavefront.js";

/** Members are named by their place in the nest. */
interface Tiles {
  /** 0 leaves a loop whole. */
  readonly sizes: readonly number[];
  readonly threads: "none" | "outer" | "wavefront" | "diamond";
  readonly subtiles?: Sizes;
}

export interface Tiling extends Tiles {
  readonly innermost: number;
  /** With `lanes`, the iterations that run together fill vectors of that many. */
  readonly jam?: { readonly member: number; readonly count: number; readonly lanes?: number };
  readonly strips?: Strips;
}

/** Both sides of a diamond are this many times the size for its loop over space. */
const DIAMOND_SIDE = 2;

interface Loops {
  readonly loops: readonly Member[];
  readonly notes: readonly string[];
}

/** The loops over the outer tiles, with a sentence on their threads. */
function firstLevel({ sizes, threads }: Tiles, nest: Nest, site: Site): Loops | undefined {
  const { order } = site.setting;
  const tiled = nest.members.flatMap((member, at) =>
    sizes[at]! > 1 ? [{ member, tile: tileOf(member, sizes[at]!, "tile", outerMembers(site)) }] : [],
  );
  if (tiled.some(({ member }) => !order.allows(site.open, member))) return undefined;
  const loops = tiled.map(({ tile }) => tile);
  const [first, second] = tiled;
  if (threads === "none" || (threads === "outer" && !first)) return { loops, notes: [] };
  if (threads === "outer") {
    const { member, tile } = tiled.find(({ member }) => order.isParallel(site.open, member)) ?? first!;
    const shared = parallelize(tile, member, nest, site);
    return shared && { loops: [shared.member, ...loops.filter((loop) => loop !== tile)], notes: shared.notes };
  }
  if (!first || !second) return undefined;
  if (threads === "wavefront") {
    return {
      loops: [...wavefrontOf(first.tile, second.tile, site), ...loops.slice(2)],
      notes: ["tiles run on threads in wavefronts"],
    };
  }
  const side = otherSideOf(first.member, second.member, nest, site);
  if (!side) return undefined;
  const [back, forth] = [side, second.member].map((member) =>
    tileOf(member, second.tile.tile! * DIAMOND_SIDE, "tile", outerMembers(site)),
  );
  return {
    loops: [...wavefrontOf(back!, forth!, site), ...loops.slice(2)],
    notes: ["tiles are diamonds, and run on threads"],
  };
}

/** The loops over the tiles, and over the smaller ones inside each where the user asks for those. */
function tileLoops(tiles: Tiles, nest: Nest, site: Site): Loops | undefined {
  const outer = firstLevel(tiles, nest, site);
  if (!outer) return undefined;
  const { subtiles, threads } = tiles;
  const inner = nest.members.flatMap((member, at) => {
    const size = subtiles ? (subtiles.listed[at] ?? subtiles.others) : 1;
    return size > 1 && size < tiles.sizes[at]! ? [tileOf(member, size, "subtile", outerMembers(site))] : [];
  });
  const names = nest.members.filter((_, at) => tiles.sizes[at]! > 1).map(site.setting.nameOf);
  const sizes = tiles.sizes.filter((size) => size > 1);
  const shape = sizes.map((size, at) => (threads === "diamond" && at < 2 ? DIAMOND_SIDE * sizes[1]! : size));
  const notes = [
    ...(names.length > 0 ? [tiledNote(names, shape)] : []),
    ...(inner.length > 0 ? [`each tile is tiled by ${inner.map(({ tile }) => tile).join(" x ")}`] : []),
    ...outer.notes,
  ];
  return { loops: [...outer.loops, ...inner], notes };
}

/** Tiles alone: the loops over the points of a tile are left to `inner`. */
export function tileAround(tiles: Tiles, nest: Nest, site: Site, inner: Inner): Rewrite | undefined {
  const { loops = [], notes = [] } = tileLoops(tiles, nest, site) ?? {};
  if (loops.length === 0) return undefined;
  return { tree: bandOf(loops, inner(bandOf(nest.members, nest.body), siteInside(site, ...loops))), notes };
}

/** The loops over the points of a tile, in this order. With `sharesFirst`, the first runs on threads. */
function pointLoops(
  { jam }: Tiling,
  sequence: readonly Member[],
  sharesFirst: boolean,
  nest: Nest,
  site: Site,
  isDraft: boolean,
): Rewrite | undefined {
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
      const shared = parallelize(loop, member, nest, current);
      if (!shared) return undefined;
      loop = shared.member;
      notes.push(...shared.notes);
    }
    loops.push(loop);
    current = siteInside(current, loop);
  }
  const rows = point && { point, strip: loops.at(-1)!, lanes: jam.lanes };
  const part = innermostLoops(sequence.at(-1)!, rows, nest, current, isDraft);
  return part && { tree: bandOf(loops, part.tree), notes: [...notes, ...part.notes] };
}

export function tile(tiling: Tiling, nest: Nest, site: Site, isDraft: boolean): Rewrite | undefined {
  const { members } = nest;
  const tiles = tileLoops(tiling, nest, site);
  const inner = members[tiling.innermost];
  if (!tiles || !inner) return undefined;
  const { loops } = tiles;
  const inTile = siteInside(site, ...loops);
  const point = tiling.jam && members[tiling.jam.member];
  const sequence = [
    ...members.filter((member) => member !== inner && member !== point),
    ...(point ? [point] : []),
    inner,
  ];
  const sharesFirst = tiling.threads === "outer" && loops.length === 0;
  const part =
    (tiling.strips && prescribedStrips(tiling.strips, inner, sharesFirst, nest, inTile, isDraft)) ??
    pointLoops(tiling, sequence, sharesFirst, nest, inTile, isDraft);
  if (!part) return undefined;
  return {
    tree: bandOf(loops, part.tree),
    notes: [...orderNotes(sequence, nest, site), ...tiles.notes, ...part.notes],
  };
}
