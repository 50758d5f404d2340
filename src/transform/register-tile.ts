/**
 * Register tiles (Goto and van de Geijn, "Anatomy of High-Performance Matrix Multiplication"), for any nest in which
 * some loops accumulate into a cell that others move. A block of cells stays in vector registers while the
 * accumulating loops run in their own order, so the bits stay. The loops, from the outside:
 *
 *     others, lanes tile, depth tile, [pack lane operands], rows tile, [pack row operands],
 *     group of lanes strips, rows strip, lanes strip, reductions, rows (unrolled), lanes (vectors)
 *
 *     for i, j, k  c[i][j] += a[i][k] * b[k][j]   →   for tiles, strips, k  c[i..i+5][j..j+15] += …, in registers
 *
 * Where the nest writes its own operands, all three tile loops come before the packing. Where one side's operands are
 * the same for some of the others, as a filter's weights are for all rows of an image, these come after its packing.
 */
import { endsOf } from "../ir/borders.js";
import { dependsOn } from "../ir/expression.js";
import { bandOf, subtreesOf, type Member, type ScheduleTree } from "../ir/schedule-tree.js";
import type { Statement } from "../ir/scop.js";
import { minus } from "../polyhedral/affine.js";
import { accumulationOf, iteratorOf, reusedOperands } from "./accumulation.js";
import { listed, threaded, tiledNote, tileOf } from "./members.js";
import { microKernel, type Kernel, type Side } from "./micro-kernel.js";
import { packedArrayOf } from "./pack.js";
import { arrayNameOf, outerMembers, siteInside, type Nest, type Rewrite, type Site } from "./site.js";
import { operandFlows, trailingTiles } from "./trailing-update.js";
import { frontCounter, wavefrontOf } from "./wavefront.js";
import { cutsOf } from "./window.js";

/** One side of the block: a member by its place in the nest, the length of its strips, and that of its cache tiles. */
interface Dimension {
  readonly member: number;
  readonly count: number;
  readonly tile: number;
}

export interface RegisterTiling {
  readonly lanes: Dimension;
  readonly rows?: Dimension;
  /** The tile size of the accumulating loop; 0 leaves it whole. */
  readonly depth: number;
  /** So many of the last accumulating loops stay whole inside the one that `depth` tiles. */
  readonly window?: number;
  /** The operands of this side are packed outside the loops that they don't depend on. */
  readonly reuses?: "rows" | "lanes";
  readonly threads: "none" | "outer" | "rows" | "lanes" | "wavefront";
  readonly pack: boolean;
}

/** The tiled members must be permutable inside the others, and the reductions keep their order. */
function isLegal({ lanes, rows, depth, reductions }: Kernel, others: readonly Member[], site: Site): boolean {
  const { order } = site.setting;
  let { open } = site;
  const passes = (member: Member): boolean => {
    const isAllowed = order.allows(open, member);
    open = order.inside(open, member);
    return isAllowed;
  };
  const tiled = [lanes.point, rows?.point, depth && reductions[0]];
  return (
    others.every(passes) && tiled.every((member) => !member || order.allows(open, member)) && reductions.every(passes)
  );
}

/** The loops among `others` that are independent, and in which the operands of one side stay the same. */
function repeatingLoops(
  own: Side,
  across: Side,
  { reductions }: Kernel,
  others: readonly Member[],
  nest: Nest,
  site: Site,
): Member[] {
  const { order } = site.setting;
  const statements = nest.heavy.map((id) => site.setting.statements.get(id)!);
  const moves = (member: Member, statement: Statement): boolean => {
    const operands = reusedOperands(statement, own.point, across.point, reductions);
    return operands.length === 0 || operands.some((operand) => dependsOn(operand, iteratorOf(member, statement)));
  };
  return others.filter(
    (member) => order.isParallel(site.open, member) && !statements.some((statement) => moves(member, statement)),
  );
}

function describe({ lanes, rows, depth, reductions }: Kernel, tree: ScheduleTree, site: Site): string[] {
  const { nameOf } = site.setting;
  const tiled = [rows, lanes, depth && { point: reductions[0]!, tile: depth }].flatMap((side) => side ?? []);
  const packs = subtreesOf(tree).flatMap((node) =>
    node.kind === "promote" && node.role === "pack" ? [arrayNameOf(packedArrayOf(node.value), site)] : [],
  );
  const packed = [...new Set(packs)];
  const shape = `${rows ? `${rows.strip.tile} x ` : ""}${lanes.strip.tile}`;
  const vectors = lanes.strip.tile! > 1 ? `, in vectors along ${nameOf(lanes.point)},` : "";
  return [
    tiledNote(
      tiled.map(({ point }) => nameOf(point)),
      tiled.map(({ tile }) => tile.tile!),
    ),
    `a register tile of ${shape} cells${vectors} accumulates over ${listed(reductions.map(nameOf))}`,
    ...(packed.length > 0 ? [`${listed(packed)} ${packed.length > 1 ? "are" : "is"} packed`] : []),
  ];
}

export function registerTile(tiling: RegisterTiling, nest: Nest, site: Site, isDraft: boolean): Rewrite | undefined {
  const roles = accumulationOf(nest, site);
  if (roles?.lanes !== tiling.lanes.member || (tiling.rows && !roles.others.includes(tiling.rows.member)))
    return undefined;
  const { order, statements, vectorBytes = 0, nameOf } = site.setting;
  const { members } = nest;
  const sideOf = ({ member, count, tile }: Dimension): Side => ({
    point: members[member]!,
    strip: tileOf(members[member]!, count, "strip", outerMembers(site)),
    tile: tileOf(members[member]!, tile, "tile", outerMembers(site)),
  });
  // Only one accumulating loop can be tiled; those before it then stand outside the tiles.
  const outerCount = tiling.depth > 1 ? roles.reductions.length - 1 - (tiling.window ?? 0) : 0;
  if (outerCount < 0) return undefined;
  const reductions = roles.reductions.slice(outerCount).map((at) => members[at]!);
  const others = [
    ...roles.others.filter((at) => at !== tiling.rows?.member),
    ...roles.reductions.slice(0, outerCount),
  ].map((at) => members[at]!);
  const lanes = sideOf(tiling.lanes);
  const tileNumber = tiling.threads === "wavefront" ? minus(frontCounter(site), lanes.tile.counter) : undefined;
  const window = reductions.slice(1);
  const isBoxed = window.every((member) => nest.heavy.every((id) => endsOf(member, statements.get(id)!)));
  const points = [tiling.lanes, tiling.rows].flatMap((side) => (side && side.count > 1 ? members[side.member]! : []));
  const kernel: Kernel = {
    lanes,
    rows: tiling.rows && { ...sideOf(tiling.rows), tileNumber },
    depth: tiling.depth > 1 ? tileOf(reductions[0]!, tiling.depth, "tile", outerMembers(site)) : undefined,
    reductions,
    lanesPerVector: tiling.lanes.count === 1 ? 1 : vectorBytes / roles.bytes,
    packs: tiling.pack && isBoxed ? "all" : "none",
    isCut: window.length > 0 && cutsOf(points, window, nest, site).length > 0,
    isDraft,
  };
  const { rows, depth } = kernel;
  const isWhole =
    tiling.lanes.count % kernel.lanesPerVector === 0 &&
    [tiling.lanes, tiling.rows].every((side) => !side || side.tile % side.count === 0);
  if (!isWhole || !isLegal(kernel, others, site)) return undefined;

  const flows = tiling.pack ? operandFlows(kernel, nest, site) : [];
  const [reused, other] = tiling.reuses === "rows" ? [rows, lanes] : [lanes, rows];
  const repeating = tiling.reuses && reused && other ? repeatingLoops(reused, other, kernel, others, nest, site) : [];
  if (tiling.reuses && (repeating.length === 0 || flows.length > 0 || tiling.threads === "wavefront")) return undefined;
  const leading = repeating[0] ?? others[0];
  const outside = siteInside(site, ...others);
  const shared = {
    none: undefined,
    wavefront: undefined,
    outer: leading && { point: leading, tile: leading },
    rows,
    lanes,
  }[tiling.threads];
  if (shared && !order.isParallel(tiling.threads === "outer" ? site.open : outside.open, shared.point))
    return undefined;
  const tiles =
    tiling.threads === "wavefront" && rows
      ? [...wavefrontOf(rows.tile, lanes.tile, outside), depth]
      : flows.length > 0
        ? [lanes.tile, rows?.tile, depth]
        : [reused?.tile, depth, ...repeating, other?.tile];
  const loops: Member[] = [];
  for (const loop of [...others.filter((member) => !repeating.includes(member)), ...tiles]) {
    if (loop) loops.push(loop === shared?.tile ? threaded(loop) : loop);
  }

  const inTile = siteInside(site, ...loops);
  const trailing = flows.length > 0 && !isDraft ? trailingTiles(kernel, flows, nest, inTile) : undefined;
  const rest = trailing && microKernel({ ...kernel, packs: "lanes" }, [], nest, inTile);
  const tree =
    trailing && rest
      ? bandOf(loops, { kind: "choice", cases: [trailing], otherwise: rest })
      : microKernel(kernel, loops, nest, site);
  const threads = shared
    ? [`loop ${nameOf(shared.point)} runs on threads`]
    : tiling.threads === "wavefront"
      ? ["tiles run on threads in wavefronts"]
      : [];
  return tree && { tree, notes: [...describe(kernel, tree, site), ...threads] };
}
