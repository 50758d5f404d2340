/**
 * The inside of a register tile's cache tile: its strips, its full tiles, and its packed operands.
 *
 *     for i, j, k                      for j by 16, i by 4
 *       c[i][j] += a[i][k] * b[k][j]   →   for k  c[i..i+3][j..j+15] += packed_a[k][0..3] * packed_b[k][0..15]
 */
import { endsOf } from "../ir/borders.js";
import { expressionKey, type Expression } from "../ir/expression.js";
import {
  bandOf,
  restrictTo,
  type BufferDimension,
  type Case,
  type Member,
  type Pack,
  type ScheduleTree,
} from "../ir/schedule-tree.js";
import { affineKey, atLeast, atMost, mentions, minus, plus, type Affine } from "../polyhedral/affine.js";
import { isFeasible } from "../polyhedral/convex.js";
import { mayPad, reusedOperands } from "./accumulation.js";
import { fullTilesOf, paddedTileOf, withoutOwnBounds, type FullTile, type Strip } from "./isolate.js";
import { tileOf } from "./members.js";
import { among } from "./order.js";
import { dimensionIn, mayPack, packedArrayOf, pairsWhere } from "./pack.js";
import { outerMembers, siteInside, type Nest, type Site } from "./site.js";

export interface Side extends Strip {
  readonly tile: Member;
  /** The tile's number, where a wavefront leaves it no loop of its own. */
  readonly tileNumber?: Affine;
}

export interface Kernel {
  readonly lanes: Side;
  readonly rows: Side | undefined;
  readonly depth: Member | undefined;
  readonly reductions: readonly Member[];
  readonly lanesPerVector: number;
  /** The operands that may be packed. Packing the rows pays only where they are packed for a whole tile. */
  readonly packs: "none" | "lanes" | "all";
  /** Whether the range of an inner accumulating loop depends on the point. */
  readonly isCut: boolean;
  readonly isDraft: boolean;
}

/** A pack, and the number of loops around it. */
interface PlacedPack {
  readonly level: number;
  readonly pack: Omit<Pack, "child">;
}

/** Whether the lanes of one vector are independent, for instances in the full tile at one point of all other loops. */
function hasIndependentLanes(full: FullTile, lanes: Member, site: Site): boolean {
  const { order } = site.setting;
  const loops = outerMembers(site);
  return order.carried(among(site.open, full.statements), lanes).every((dependence) => {
    const pairs = pairsWhere(dependence, loops, loops, full.condition, site);
    const distance = order.distance(dependence, lanes);
    return !isFeasible([...pairs, atLeast(distance, 1)]) && !isFeasible([...pairs, atMost(distance, -1)]);
  });
}

/** Each operand is packed at the outermost place where nothing that it reads is still to be written. */
function packsOf(
  kernel: Kernel,
  full: FullTile,
  label: string,
  loops: readonly Member[],
  nest: Nest,
  site: Site,
): PlacedPack[] {
  const { lanes, rows, depth, reductions } = kernel;
  if (!rows || !depth || kernel.packs === "none") return [];
  const windowIn = (id: string): BufferDimension[] =>
    reductions.slice(1).map((member) => {
      const [first, last] = endsOf(member, site.setting.statements.get(id)!)!;
      return { position: minus(member.counter, first), size: plus(minus(last, first), 1) };
    });
  const after = (...some: Member[]): number =>
    1 + loops.findLastIndex((loop) => some.some(({ counter }) => counter === loop.counter));
  const sides = [
    {
      own: lanes,
      across: rows,
      levels: [...(kernel.packs === "all" ? [after(lanes.tile, depth)] : []), after(lanes.strip)],
    },
    {
      own: rows,
      across: lanes,
      levels: kernel.packs === "all" ? [after(rows.tile, depth, ...(rows.tileNumber ? [lanes.tile] : []))] : [],
    },
  ];
  const inner = siteInside(site, ...loops);
  // Statements that run alike and read the same value share its buffer.
  const buffers = new Map<string, string>();
  const bufferOf = (statement: string, value: Expression, level: number): string => {
    const schedules = [...outerMembers(inner), lanes.point, rows.point].map(({ schedule }) =>
      affineKey(schedule.get(statement)!),
    );
    const window = windowIn(statement).flatMap(({ position, size }) => [position, size].map(affineKey));
    const key = `${level} ${expressionKey(value)} ${schedules.join()} ${window.join()}`;
    if (!buffers.has(key)) buffers.set(key, `${packedArrayOf(value)}_packed#${site.setting.label()}`);
    return buffers.get(key)!;
  };
  return full.statements.flatMap((statement) =>
    sides.flatMap(({ own, across, levels }) =>
      reusedOperands(site.setting.statements.get(statement)!, own.point, across.point, reductions).flatMap(
        (value: Expression): PlacedPack[] => {
          const level = levels.find(
            (count) =>
              kernel.isDraft ||
              mayPack(statement, value, full, nest, siteInside(site, ...loops.slice(0, count)), inner),
          );
          if (level === undefined) return [];
          const isBeforeThreads = loops.slice(level).some(({ mark }) => mark?.kind === "parallel");
          const strips = level < after(own.strip) ? [dimensionIn(own.tile, own.strip, own.tileNumber)] : [];
          // One spare row keeps the strips, which are filled side by side, out of each other's cache sets.
          const { position, size } = dimensionIn(depth, reductions[0]!);
          const pack: PlacedPack["pack"] = {
            kind: "promote",
            role: "pack",
            buffer: bufferOf(statement, value, level),
            statement,
            value,
            within: label,
            copying: isBeforeThreads ? { kind: "parallel", balance: "even", reductions: [] } : undefined,
            dimensions: [
              ...strips,
              { position, size: plus(size, strips.length) },
              ...windowIn(statement),
              dimensionIn(own.strip, own.point),
            ],
          };
          return [{ level, pack }];
        },
      ),
    ),
  );
}

/**
 * A walk straight down the result's columns uses a line or two of each row, and where the rows are a power of two
 * long, these all fall into a few cache sets. So this many strips side by side are finished before the next rows.
 */
const GROUP = 4;

/** The tree of `tiles`, the loops that remain outside the strips, and all inside them. */
export function microKernel(
  kernel: Kernel,
  tiles: readonly Member[],
  nest: Nest,
  site: Site,
): ScheduleTree | undefined {
  const { lanes, rows, packs, isDraft } = kernel;
  const size = GROUP * lanes.strip.tile!;
  const grouped =
    rows && packs === "all" && !isDraft && size < lanes.tile.tile!
      ? stripLoops(
          kernel,
          tiles,
          [tileOf(lanes.point, size, "group", outerMembers(site)), rows.strip, lanes.strip],
          nest,
          site,
        )
      : undefined;
  return grouped ?? stripLoops(kernel, tiles, [lanes.strip, ...(rows ? [rows.strip] : [])], nest, site);
}

function stripLoops(
  kernel: Kernel,
  tiles: readonly Member[],
  stripOrder: readonly Member[],
  nest: Nest,
  site: Site,
): ScheduleTree | undefined {
  const { lanes, rows, reductions, isDraft } = kernel;
  const { order, statements, label: newLabel } = site.setting;
  const loops = [...tiles, ...stripOrder, ...reductions];
  const inner = siteInside(site, ...loops);
  const atLanes = rows ? siteInside(inner, rows.point) : inner;
  const strips = rows ? [rows, lanes] : [lanes];
  const innermost = reductions.at(-1)!.counter;
  const chosen = (
    candidates: readonly FullTile[],
    padded: boolean,
  ): { full: FullTile; label: string; padded: boolean; packs: PlacedPack[] }[] =>
    candidates
      .map((full) => (isDraft ? full : withoutOwnBounds(full, reductions.slice(1), nest, inner)))
      .filter((full) => isDraft || hasIndependentLanes(full, lanes.point, atLanes))
      .map((full) => {
        const label = newLabel();
        return { full, label, padded, packs: packsOf(kernel, full, label, loops, nest, site) };
      });

  const [only, other] = nest.heavy;
  const paddedTile = (): FullTile | undefined =>
    isDraft ? { statements: [only!], condition: [] } : paddedTileOf(only!, nest, strips, inner, reductions);
  const open =
    other || kernel.isCut || site.setting.scop.readsFlags || kernel.packs !== "all" ? undefined : paddedTile();
  const padded = chosen(open ? [open] : [], true).filter(
    ({ packs }) =>
      packs.length > 0 &&
      mayPad(
        statements.get(only!)!,
        packs.map(({ pack }) => pack.value),
      ),
  );
  const choices = padded.length > 0 ? padded : chosen(fullTilesOf(nest, strips, inner, innermost, isDraft), false);
  // A strip that is packed by itself must serve all rows.
  const isRepacked = ({ level }: PlacedPack): boolean => rows !== undefined && level > loops.indexOf(rows.strip);
  if (choices.length === 0 || choices.some(({ packs }) => packs.some(isRepacked))) return undefined;

  // The choice stands right inside the last loop that its conditions name, so that accumulators outlive the others.
  const isNamed = ({ counter }: Member): boolean =>
    choices.some(({ full }) => full.condition.some(({ expression }) => mentions(expression, counter)));
  const lastNamed = isDraft && kernel.isCut ? loops.length - 1 : loops.findLastIndex(isNamed);
  const cut = Math.max(lastNamed + 1, loops.length - reductions.length + 1);
  const vector: Member = {
    ...lanes.point,
    mark: { kind: "vector", count: lanes.strip.tile!, lanes: kernel.lanesPerVector, strip: lanes.strip.counter },
  };
  const unrolled: Member[] = rows
    ? [{ ...rows.point, mark: { kind: "unroll", count: rows.strip.tile!, strip: rows.strip.counter } }]
    : [];
  const cases = choices.map(({ full, label, padded: isPadded }): Case => ({
    label,
    condition: full.condition,
    padded: isPadded,
    child: bandOf([...loops.slice(cut), ...unrolled, vector], restrictTo(nest.body, new Set(full.statements))!),
  }));
  const remainder: Member = order.isParallel(atLanes.open, lanes.point)
    ? { ...lanes.point, mark: { kind: "simd" } }
    : lanes.point;
  let tree: ScheduleTree = {
    kind: "choice",
    cases,
    otherwise: bandOf([...loops.slice(cut), ...(rows ? [rows.point] : []), remainder], nest.body),
  };
  for (let level = cut; level >= 0; level--) {
    for (const placed of choices.flatMap(({ packs }) => packs))
      if (placed.level === level) tree = { ...placed.pack, child: tree };
    if (level > 0) tree = bandOf([loops[level - 1]!], tree);
  }
  return tree;
}
