/**
 * The register tiles worth comparing for a nest. Cache tiles follow Low et al., "Analytical Modeling Is Enough for
 * High-Performance BLIS": one strip of the lane operands stays in the first cache, a tile of the row operands in the
 * second, and a tile of the lane operands in the third.
 */
import { Type } from "@sinclair/typebox";
import { LARGEST_TILE } from "../../ir/directive.js";
import { expressionKey } from "../../ir/expression.js";
import type { Member } from "../../ir/schedule-tree.js";
import { between, closed, oneOf } from "../../ir/schema.js";
import { gcd } from "../../polyhedral/affine.js";
import { accumulationOf, reusedOperands, type Accumulation } from "../../transform/accumulation.js";
import { registerTile, type RegisterTiling } from "../../transform/register-tile.js";
import { outerMembers, type Nest } from "../../transform/site.js";
import { givenTileSize } from "../options.js";
import { extentOf, isGuessed, isLarge, mayStartThreads, type PlanSite } from "../site.js";
import { defineStep, MEMBER, SIZE } from "../step.js";

/** The shortest accumulating loop that repays loading a tile for it alone. */
const MIN_DEPTH = 32;
/** Fewer terms, such as three coordinates, take less time than their tile takes to be loaded and stored. */
const LEAST_PACKED_DEPTH = 4;
/** So many strips of rows repay bringing the lane operands in from the last cache. */
const TASK_STRIPS = 6;
const MAX_WINDOW = 256;
/** A window may be far larger than guessed, and the panels with it, so they get few lanes. */
const WINDOWED_LANES = 256;
/** Independent chains that keep two pipes busy. */
const CHAINS = 8;
const ROW_COUNTS = [12, 8, 6, 4, 3, 2];

function multipleOf(unit: number, size: number): number {
  return unit * Math.max(1, Math.round(size / unit));
}

/** The rows of one thread's task: few, so that tasks balance and a loop far shorter than guessed still has several. */
function rowShare(rows: Member, height: number, nest: Nest, site: PlanSite): number {
  const share = extentOf(rows, nest, site) / site.setting.model.target.cores;
  const strips = isGuessed(rows, nest, site) ? TASK_STRIPS : Math.max(TASK_STRIPS, share / height / 8);
  return Math.min(share / 2, strips * height);
}

/** The ways to pack for accumulating loops of these lengths: how many of the last stay whole, and their iterations. */
function windowsOf(extents: readonly number[]): { window: number; points: number }[] {
  return extents.flatMap((_, window) => {
    const points = extents.slice(extents.length - window).reduce((a, b) => a * b, 1);
    const isDeep = points * extents.at(-1 - window)! >= MIN_DEPTH || window === extents.length - 1;
    return isDeep && points <= MAX_WINDOW ? [{ window, points }] : [];
  });
}

/** The cells of a register tile, and how many operands each of its sides loads. */
interface Block {
  readonly row: number | undefined;
  readonly height: number;
  readonly columns: number;
  readonly laneOperands: number;
  readonly rowOperands: number;
}

/** Cache tiles before they are rounded to whole strips. */
interface CacheTiles {
  readonly threads: RegisterTiling["threads"];
  readonly rows: number;
  readonly lanes: number;
  readonly depth: number;
}

/** The block that fills the registers, with this member as its rows. */
function blockOf(row: number | undefined, roles: Accumulation, nest: Nest, site: PlanSite): Block | undefined {
  const { vectorBytes, vectorRegisters } = site.setting.model.target;
  const [lanes, rows] = [nest.members[roles.lanes]!, row === undefined ? undefined : nest.members[row]];
  const reductions = roles.reductions.map((at) => nest.members[at]!);
  const width = vectorBytes / roles.bytes;
  const count = (along: Member, across: Member | undefined): number => {
    const operands = roles.together.flatMap((statement) => reusedOperands(statement, along, across, reductions));
    return Math.max(1, new Set(operands.map(expressionKey)).size);
  };
  const [laneOperands, rowOperands] = [count(lanes, rows), rows ? count(rows, lanes) : 0];
  // With rows, the fewest loads need a tile that is not too narrow.
  const beside = roles.accumulators > 1 ? 1 : vectorRegisters > 16 ? 3 : 2;
  const alone = Math.max(1, Math.floor(CHAINS / roles.together.length), roles.accumulators === 2 ? 4 : 1);
  const vectors = Math.min(rows ? beside : alone, Math.floor(extentOf(lanes, nest, site) / width / (rows ? 1 : 2)));
  // Where the lanes are too few for a vector, the rows still overlap their chains.
  const isScalar = rows !== undefined && vectors < 1 && reductions.length > 1;
  const spare = vectorRegisters - vectors * laneOperands - 1 - Math.max(rowOperands, roles.together.length);
  const free = Math.floor((isScalar ? CHAINS : spare / vectors) / roles.accumulators);
  const height = rows ? ROW_COUNTS.find((candidate) => candidate <= Math.min(free, extentOf(rows, nest, site))) : 1;
  if ((vectors < 1 && !isScalar) || width < 2 || height === undefined) return undefined;
  return { row, height, columns: isScalar ? 1 : vectors * width, laneOperands, rowOperands };
}

/** One tiling for each way to use threads. */
function tilingsOf(block: Block, roles: Accumulation, nest: Nest, site: PlanSite): CacheTiles[] {
  const { row, height, columns, laneOperands, rowOperands } = block;
  const { vectorBytes, caches, cores } = site.setting.model.target;
  const isParallel = (at: number | undefined): boolean =>
    at !== undefined && site.setting.order.isParallel(site.open, nest.members[at]!);
  const depth =
    2 ** Math.floor(Math.log2(caches[0] / 2 / (Math.min(columns * roles.bytes, 2 * vectorBytes) * laneOperands)));
  const rows = (0.3 * caches[1]) / (depth * roles.bytes * Math.max(1, rowOperands));
  const lanes = Math.min(4096, (0.25 * caches[2]) / (depth * roles.bytes * laneOperands));
  const serial: CacheTiles = { threads: "none", rows, lanes, depth };
  if (!mayStartThreads(site)) return [serial];
  const outer: CacheTiles[] = isParallel(roles.others.find((at) => at !== row))
    ? [{ ...serial, threads: "outer" }]
    : [];
  if (row !== undefined && isParallel(row)) {
    const share = Math.min(rows, rowShare(nest.members[row]!, height, nest, site));
    return [...(isLarge(nest, site) ? [] : [serial]), ...outer, { ...serial, threads: "rows", rows: share }];
  }
  if (isParallel(roles.lanes)) {
    const share = Math.min(
      row === undefined ? 2048 : 256,
      extentOf(nest.members[roles.lanes]!, nest, site) / (3 * cores),
    );
    return [serial, ...outer, { ...serial, threads: "lanes", lanes: share }];
  }
  const wavefront: CacheTiles = { threads: "wavefront", rows: 2 * rows, lanes: 2 * rows, depth: 2 * rows };
  return [serial, ...outer, ...(row === undefined ? [] : [wavefront])];
}

/** The tiling with each way to pack, and without packing. */
function stepsOf(
  { row, height, columns }: Block,
  tiling: CacheTiles,
  roles: Accumulation,
  nest: Nest,
  site: PlanSite,
): RegisterTiling[] {
  const { threads } = tiling;
  const { options } = site.setting;
  const enclosing = (at: number): number | undefined =>
    outerMembers(site).find(({ tiling }) => tiling?.level === "tile" && tiling.of === nest.members[at]!.counter)?.tile;
  const given = (at: number, size: number): number =>
    givenTileSize(options, at) ?? (size > 0 && enclosing(at)! <= 2 * size ? enclosing(at)! : size);
  const unit =
    threads === "wavefront" && options.tileSizes.length === 0 ? (columns * height) / gcd(columns, height) : 1;
  const sideOf = (member: number, count: number, size: number): RegisterTiling["lanes"] => ({
    member,
    count,
    tile: multipleOf(count, given(member, multipleOf(unit, size))),
  });
  const depth = multipleOf(unit, tiling.depth);
  const plain: RegisterTiling = {
    lanes: sideOf(roles.lanes, columns, tiling.lanes),
    rows: row === undefined ? undefined : sideOf(row, height, tiling.rows),
    depth: roles.reductions.length > 1 ? 0 : given(roles.reductions[0]!, row === undefined ? 0 : depth),
    threads,
    pack: false,
  };
  const extents = roles.reductions.map((at) => extentOf(nest.members[at]!, nest, site));
  const isKnown = roles.reductions.every((at) => !isGuessed(nest.members[at]!, nest, site));
  const isShallow = isKnown && extents.reduce((a, b) => a * b, 1) < LEAST_PACKED_DEPTH;
  if (row === undefined || columns === 1 || isShallow) return [plain];
  const sides = roles.others.length > 1 && threads !== "wavefront" ? (["rows", "lanes"] as const) : [];
  const packed = windowsOf(extents).flatMap(({ window, points }) => {
    const size = window === 0 ? depth : Math.max(2, 2 ** Math.round(Math.log2(depth / points)));
    const windowed = window > 0 && {
      window,
      lanes: sideOf(roles.lanes, columns, Math.min(tiling.lanes, WINDOWED_LANES)),
    };
    const step = { ...plain, ...windowed, pack: true, depth: given(roles.reductions.at(-1 - window)!, size) };
    return [...sides.filter((side) => side !== threads).map((reuses) => ({ ...step, reuses })), step];
  });
  return [...packed, plain];
}

const tile = between(1, LARGEST_TILE);

export const registersStep = defineStep(
  "registers",
  {
    lanes: closed({ member: MEMBER, count: between(1, 512), tile }),
    rows: Type.Optional(closed({ member: MEMBER, count: between(1, 32), tile })),
    depth: SIZE,
    window: Type.Optional(MEMBER),
    reuses: Type.Optional(oneOf(["rows", "lanes"])),
    threads: oneOf(["none", "outer", "rows", "lanes", "wavefront"]),
    pack: Type.Boolean(),
  },
  {
    isLeaf: true,
    candidates(nest, site) {
      const roles = accumulationOf(nest, site);
      if (!roles) return [];
      return [...roles.others.slice(-3), undefined]
        .flatMap((row) => blockOf(row, roles, nest, site) ?? [])
        .flatMap((block) =>
          tilingsOf(block, roles, nest, site).flatMap((tiling) => stepsOf(block, tiling, roles, nest, site)),
        );
    },
    // Nothing is known to beat a packed matrix product.
    isUnbeatable: (ranked, { members }) => members.length === 3 && ranked.some(({ rows, pack }) => rows && pack),
    isAllowed: ({ lanes }, { jams, vectors, tiles, productKernels, subtiles, codeSize }) =>
      jams && vectors && tiles && productKernels && !subtiles && (codeSize === "any" || lanes.count === 1),
    problemOf: ({ lanes, rows }) =>
      [lanes, rows].some((side) => side && side.tile % side.count !== 0)
        ? "each tile must be a multiple of its count"
        : undefined,
    shrunk(step, mostLanes) {
      const small = (side: typeof step.lanes, count: number): typeof side => ({
        ...side,
        count,
        tile: Math.min(side.tile, 2 * count),
      });
      const rows = step.rows && small(step.rows, Math.min(step.rows.count, 2));
      return {
        ...step,
        lanes: small(step.lanes, Math.min(step.lanes.count, mostLanes)),
        rows,
        depth: Math.min(step.depth, 3),
      };
    },
    apply: (tiling, nest, site, { isDraft }) => registerTile(tiling, nest, site, isDraft),
  },
);
